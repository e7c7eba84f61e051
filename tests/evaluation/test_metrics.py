"""Metrics, intervals and tests, against scikit-learn, SciPy and their definitions."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as oracle

from famnet import FamnetError
from famnet.evaluation import metrics, resampling
from famnet.evaluation.comparison import Comparison
from famnet.evaluation.exchange import read_predictions, unique_ids
from famnet.evaluation.roc import roc

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
scored = st.lists(
    st.tuples(st.booleans(), st.sampled_from([-np.inf, 0, 1, 2, 3.5])), min_size=2, max_size=200
)


@given(scored, st.integers(1, 60))
def test_roc_equals_scikit_learns_with_ties(pairs, most):
    positive, scores = map(np.array, zip(*pairs, strict=True))
    assume(0 < positive.sum() < len(positive))
    finite, share = np.maximum(scores, -9), min(most / (~positive).sum(), 1)
    assert roc(positive, scores) == pytest.approx(oracle.roc_auc_score(positive, finite))
    # scikit-learn rescales a partial area so that chance gives a half.
    rescaled, chance = oracle.roc_auc_score(positive, finite, max_fpr=share), share**2 / 2
    area = chance + (2 * rescaled - 1) * (share - chance)
    assert roc(positive, scores, most) == pytest.approx(area / share, abs=1e-9)


def test_roc50_is_the_mean_count_of_positives_above_the_first_negatives():
    rng = np.random.default_rng(0)
    positive = rng.random(3000) < 0.02
    scores = rng.normal(size=3000) + 2 * positive
    above = [(scores[positive] > score).sum() for score in np.sort(scores[~positive])[-50:]]
    assert roc(positive, scores, 50) == pytest.approx(np.mean(above) / positive.sum())
    tied = np.array([True, False, True, False, False])
    orders = [roc(tied[list(order)], -np.arange(5.0)) for order in permutations(range(5))]
    assert roc(tied, np.zeros(5)) == pytest.approx(np.mean(orders))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 5)), min_size=1))
def test_class_scores_equal_scikit_learns(pairs):
    truth, called = map(np.array, zip(*pairs, strict=True))
    assert metrics.class_scores(metrics.class_counts(truth, called, 6).sum(0)) == pytest.approx({
        "accuracy": oracle.accuracy_score(truth, called),
        "macro_f1": oracle.f1_score(truth, called, labels=np.unique(truth), average="macro"),
        "mcc": oracle.matthews_corrcoef(truth, called),
    })  # fmt: skip


def comparison(right, units, **others):
    families = pd.DataFrame(
        {"family": ["a", "b", "c"], "group": ["x", "x", "y"], "description": ""}
    )
    tested = pd.DataFrame({"family": "a", "unit": units, "fold": 0, "outsider": False, "length": 9})
    predictions = {
        name: pd.DataFrame(
            {"predicted": np.where(mask, "a", "b"), "confidence": 1.0, "rank": mask * 1}
        )
        for name, mask in {"first": right, **others}.items()
    }
    tables = Comparison(tested, families, predictions, [], 0).tables()
    return tables["summary"].set_index(["method", "level", "metric"]), tables["families"]


def test_intervals_are_binomial_for_proteins_and_wider_for_clusters():
    right = np.repeat(np.arange(100) < 80, 10)
    for units, size in (np.arange(1000), 1000), (np.arange(1000) // 10, 100):
        accuracy = comparison(right, units)[0].loc["first", "family", "accuracy"]
        expected = np.array(stats.binom.interval(0.95, size, 0.8)) / size
        np.testing.assert_allclose([accuracy.low, accuracy.high], expected, atol=1.5 / size + 0.003)


def test_no_error_is_no_certainty():
    accuracy = comparison(np.ones(60, bool), np.arange(60) // 3)[0].loc[
        "first", "family", "accuracy"
    ]
    assert (accuracy.low, accuracy.high) == pytest.approx(
        tuple(stats.binomtest(20, 20).proportion_ci())
    )


def test_calls_roll_up_and_the_paired_test_is_mcnemars():
    first, second = np.arange(200) >= 8, np.arange(200) < 182
    summary, families = comparison(first, np.arange(200), second=second)
    assert summary.value["second", "family", "accuracy"] == 0.91
    assert summary.value["second", "group", "accuracy"] == 1
    p = summary.p.dropna().to_dict()
    assert p == {
        ("second", "family", "accuracy"): pytest.approx(stats.binomtest(8, 26).pvalue, abs=0.01)
    }
    assert families[["family", "tested", "confused"]].values.tolist() == [["a", 200, "b (8)"]]
    assert resampling.holm({"a": 0.01, "b": 0.04, "c": 0.03}) == pytest.approx(
        {"a": 0.03, "b": 0.06, "c": 0.06}
    )


def test_rejection_and_calibration():
    rng = np.random.default_rng(0)
    outsider, confidence = np.arange(4000) % 2 == 0, rng.random(4000).round(2)
    right = ~outsider & (rng.random(4000) < confidence)
    for row in metrics.rejection_curve(confidence, right, outsider)[::9].itertuples():
        accepted = confidence >= row.threshold
        assert (row.accepted, row.kept) == pytest.approx(
            (accepted[outsider].mean(), (accepted & right).sum() / 2000)
        )
    assert metrics.calibration_error(metrics.reliability(confidence / 2, right)) < 0.02
    assert metrics.calibration_error(metrics.reliability(confidence, right)) == pytest.approx(
        0.25, abs=0.02
    )


TESTED = pd.DataFrame({"id": ["p", "007", "r"], "family": ["a", "b b", "a"]})
GIVEN = "id\tfamily\tscore\np\tb b\t2.5\np\ta\t1.5\n007\tb b\t9\n"


def given_predictions(tmp_path, text, probability=False):
    (tmp_path / "mine.tsv").write_text(text, newline="")
    return read_predictions(tmp_path / "mine.tsv", TESTED, pd.Series(["a", "b b"]), probability)


@pytest.mark.parametrize(
    "text",
    [
        GIVEN,
        "\ufeffMy run\r\n\r\n"
        + GIVEN.replace("\t", ",").replace("\n", "\r\n").replace("id,", "ID,"),
        GIVEN.replace("\t", ";").replace(".", ",") + ";;\n",
        "Score\tnote\tFamily\tid\n1.5\t\ta\tp\n9e0\t\tb b\t007\n2.5\tx\tb b\tp\n\t\t\tr\n",
    ],
)
def test_other_peoples_predictions_as_they_save_them(tmp_path, text):
    table = given_predictions(tmp_path, text)
    assert table[["predicted", "confidence", "rank"]].values.tolist() == [
        ["b b", 2.5, 2],
        ["b b", 9, 1],
        ["", -np.inf, 0],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GIVEN + "q\ta\t1\n", "id 'q' is not tested in this fold"),
        (GIVEN + "r\tA\t1\n", "family 'A' is not known"),
        (GIVEN + "r\ta\thigh\n", "score of r, 'high', is no plain number"),
        ("id;family;score\np;a;1,234\nr;a;980\n", "'1,234', is no plain number"),
        ("id,family,score\np,,1\n", "no line with an id and a family"),
        ("id\tfamily\np\ta\n", "no header with the columns id, family, score"),
        (GIVEN, "outside 0 to 1"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(tmp_path, text, cause):
    with pytest.raises(FamnetError, match=cause):
        given_predictions(tmp_path, text, probability=True)


def test_exported_ids_are_unique():
    assert unique_ids(pd.Series(["a", "1", "", "1"])).tolist() == ["a", "1#1", "#2", "1#3"]
