"""What the report's first lines claim."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from famnet.evaluation.comparison import Comparison
from famnet.report.headline import findings

TESTED = pd.DataFrame({"family": ["a", "b", "c"] * 100, "length": 100, "size": 9, "fold": 0})
TESTED = TESTED.assign(unit=TESTED.index, outsider=False)


def tables(**errors):
    """Each method takes its first so many members of `a` for `b`."""
    predictions = {}
    for method, count in errors.items():
        wrong = (TESTED.family == "a") & (TESTED.index < 3 * count)
        called = {"predicted": TESTED.family.mask(wrong, "b"), "confidence": 0.9, "rank": 1}
        predictions[method] = pd.DataFrame(called)
    families = pd.DataFrame({"family": ["a", "b", "c"], "description": ""})
    return Comparison(TESTED, families, predictions, [], 0).tables()


def test_a_winner_needs_a_significant_lead_and_every_split_is_covered():
    splits = {
        "cluster": tables(famnet=3, phmm=4, kmer=40),
        "random": tables(famnet=30, phmm=3, kmer=40),
        "open": tables(famnet=3),
    }
    results = SimpleNamespace(
        compared=lambda *_: [("mine", split) for split in splits],
        scores=lambda _, split: (
            splits[split]["summary"].set_index(["level", "metric", "method"]).sort_index()
        ),
        costs=lambda *_: pd.DataFrame({"speed": np.nan}, ["famnet", "phmm", "kmer"]),
        title=str,
    )
    assert findings(results) == [
        "mine, cluster folds, top-1: a tie between famnet (99.00%) and phmm (98.67%). "
        "kmer is significantly behind.",
        "mine, random folds, top-1: phmm (99.00%) is significantly ahead of every other method.",
        "mine, open folds, top-1: famnet (99.00%) is the only method.",
    ]


def test_confused_pairs_and_calibration_on_folds_with_no_outsider():
    found = tables(famnet=30, phmm=0)
    assert found["confusions"].to_numpy().tolist() == [["famnet", "a", "b", 30, 200]]
    assert found["reliability"].right.tolist() == [0.9, 1.0]
