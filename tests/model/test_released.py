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


@pytest.mark.parametrize("mode", ["fast", "balanced", "thorough"])
def test_a_model_of_format_1_gives_the_calls_that_it_gave(mode):
    expected = pd.read_csv(RELEASED / f"model-1.{mode}.tsv", sep="\t")
    got = famnet.load(RELEASED / "model-1").predict(
        RELEASED / "queries.faa", mode=mode, min_confidence=0
    )
    assert got.family.tolist() == expected.family.tolist()
    np.testing.assert_allclose(got.confidence, expected.confidence, atol=0.03)
    np.testing.assert_allclose(got.bits, expected.bits, atol=0.2)


@each("deepfam", "literal", "phmm", "kmer_lr", "protvec_lr", "convres", "blstm", "best_hit")
def test_so_does_each_other_method(others, method):
    expected = pd.read_csv(others / f"{method}.tsv", sep="\t")
    got = famnet.load(others / method).predict(others / "queries.faa", min_confidence=0)
    assert got.family.tolist() == expected.family.tolist()
    gaps = (got.confidence - expected.confidence).abs()  # CPUs round differently
    assert gaps.median() < 0.02 and gaps.max() < 0.1
    np.testing.assert_allclose(got.bits, expected.bits, atol=1)


def test_a_stored_dataset_is_the_one_that_its_models_were_trained_on(others):
    data = TrainingSet.of(Dataset.load(others / "dataset"), 0)
    assert data.checksum() == famnet.load(others / "phmm").info["data"]["sha256"]
    stored = pd.read_parquet(others / "dataset" / "folds" / "random.parquet")
    assert np.bincount(data.labels[folds.tested_in(stored, 0)]).tolist() == [7, 7, 6]
