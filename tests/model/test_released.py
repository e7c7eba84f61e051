"""What earlier releases stored still opens, and gives what it gave."""

import tarfile

import numpy as np
import pandas as pd
import pytest
from conftest import RELEASED, each

import famnet
from famnet.datasets import folds
from famnet.datasets.dataset import Dataset
from famnet.model.training_set import TrainingSet


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    """Tiny models of made-up families, and their dataset. Large layers repeat, so they compress."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(RELEASED / "others-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def assert_same_calls(got, expected, by_profiles):
    """Profiles have a new confidence, which keeps their strong calls. Others keep theirs."""
    sure = expected.confidence >= 0.5 if by_profiles else expected.confidence >= 0
    assert sure.sum() >= 3 and got.family[sure].tolist() == expected.family[sure].tolist()
    np.testing.assert_allclose(got.bits[sure], expected.bits[sure], rtol=0.03 * by_profiles, atol=1)
    gaps = (got.confidence - expected.confidence).abs()  # CPUs round differently
    if by_profiles:
        strong = sure & (expected.bits >= 0.65 * expected.bits.max())
        assert strong.sum() >= 3 and (got.confidence[strong] >= 0.5).all()
    else:
        assert gaps.median() < 0.02 and gaps.max() < 0.1


@pytest.mark.parametrize("mode", ["fast", "balanced", "thorough"])
def test_a_model_of_format_1_gives_the_calls_that_it_gave(mode):
    expected = pd.read_csv(RELEASED / f"model-1.{mode}.tsv", sep="\t")
    got = famnet.load(RELEASED / "model-1").predict(
        RELEASED / "queries.faa", mode=mode, min_confidence=0
    )
    assert_same_calls(got, expected, mode != "fast")


def test_its_background_still_keeps_relatives_out(queries):
    """Trained on 300 residues of ValRS, with IleRS and LeuRS as background."""
    related = queries[queries.family.isin(["ValRS", "IleRS", "LeuRS"])]
    table = famnet.load(RELEASED / "background-1.tar.xz").predict(related.sequence.str[:300])
    assert (table.status == "assigned").tolist() == (related.family == "ValRS").tolist()


@each("deepfam", "literal", "phmm", "kmer_lr", "protvec_lr", "convres", "blstm", "best_hit", "esm")
def test_so_does_each_other_method(others, method):
    expected = pd.read_csv(others / f"{method}.tsv", sep="\t")
    got = famnet.load(others / method).predict(others / "queries.faa", min_confidence=0)
    assert_same_calls(got, expected, method == "phmm")


def test_a_stored_dataset_is_the_one_that_its_models_were_trained_on(others):
    data = TrainingSet.of(Dataset.load(others / "dataset"), 0)
    assert data.checksum() == famnet.load(others / "phmm").info["data"]["sha256"]
    stored = pd.read_parquet(others / "dataset" / "folds" / "random.parquet")
    assert np.bincount(data.labels[folds.tested_in(stored, 0)]).tolist() == [7, 7, 6]
