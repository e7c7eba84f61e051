"""Seeded, stratified divisions: cross-validation folds, and a model's validation proteins."""

import numpy as np
import pandas as pd

from famnet.support.errors import FamnetError

VALIDATION_SHARE = 0.1
MOST_VALIDATION = 1000
FEWEST_TO_SPARE_ONE = 3
EVERY_FOLD = -1
HOLDOUT_FOLDS = 10  # the first is the tenth on which a model is monitored


def shuffled_by_family(families: np.ndarray, seed: int) -> np.ndarray:
    """Row numbers sorted by family, in random order within each."""
    order = np.random.default_rng(seed).permutation(len(families))
    return order[np.argsort(families[order], kind="stable")]


def random_folds(proteins: pd.DataFrame, folds: int, seed: int) -> pd.DataFrame:
    """The fold in which each protein is tested. Each family is dealt out like cards.

    As in the DeepFam paper, proteins that are never trained on join every test fold.
    """
    fold = np.full(len(proteins), EVERY_FOLD, np.int16)
    order = shuffled_by_family(pd.factorize(proteins.family, sort=True)[0], seed)
    if "test_only" in proteins:
        order = order[~proteins.test_only.to_numpy()[order]]
    fold[order] = np.arange(len(order)) % folds
    return pd.DataFrame({"id": proteins.id, "fold": fold})


def open_folds(proteins: pd.DataFrame, folds: int, seed: int) -> pd.DataFrame:
    """Random folds, each of which also tests whole families that it is not trained on."""
    labels, names = pd.factorize(proteins.family, sort=True)
    if len(names) < 2:
        raise FamnetError("the open split leaves families out, so it needs two or more")
    left_out = np.random.default_rng(seed).permutation(len(names)) % folds
    return random_folds(proteins, folds, seed).assign(left_out=left_out[labels].astype(np.int16))


def cluster_folds(
    proteins: pd.DataFrame, clusters: np.ndarray, folds: int, seed: int
) -> pd.DataFrame:
    """Whole clusters, largest first, each go to the fold that has the least of their families."""
    labels = pd.factorize(proteins.family, sort=True)[0]
    numbers = np.unique(clusters, return_inverse=True)[1]
    sizes = np.bincount(numbers)
    if len(sizes) < folds:
        raise FamnetError(f"{folds} folds need as many clusters, and there are {len(sizes)}")
    members = np.split(labels[np.argsort(numbers, kind="stable")], sizes.cumsum()[:-1])
    shares, totals = np.zeros((labels.max() + 1, folds)), np.zeros(folds)
    weights, fold = 1 / np.bincount(labels), np.empty(len(sizes), np.int16)
    for cluster in shuffled_by_family(-sizes, seed):
        families = members[cluster]
        fold[cluster] = emptiest = np.lexsort((totals, shares[families].sum(0)))[0]
        np.add.at(shares[:, emptiest], families, weights[families])
        totals[emptiest] += len(families)
    return pd.DataFrame({"id": proteins.id, "fold": fold[numbers], "cluster": clusters})


def outsiders_in(folds: pd.DataFrame, fold: int) -> np.ndarray:
    """A mask of the proteins whose whole family is left out of a fold's training."""
    return np.asarray(folds.get("left_out", np.full(len(folds), -1)) == fold)


def tested_in(folds: pd.DataFrame, fold: int) -> np.ndarray:
    """A mask of a fold's test proteins."""
    return folds.fold.isin([fold, EVERY_FOLD]).to_numpy() | outsiders_in(folds, fold)


def validation_proteins(labels: np.ndarray, eligible: np.ndarray, seed: int) -> np.ndarray:
    """A mask of up to a tenth of the proteins: at most 1,000, or one per family if that is more.

    They are spread over the families in proportion to the square root of their size.
    """
    sizes = np.bincount(labels)
    spare = np.minimum(np.bincount(labels, eligible).astype(int), sizes // FEWEST_TO_SPARE_ONE)
    wanted = min(VALIDATION_SHARE * len(labels), max(MOST_VALIDATION, len(sizes)))
    shares = np.cumsum(np.sqrt(sizes) * (spare > 0))
    edges = np.floor(shares * wanted / max(shares[-1], 1) + 0.5)
    quotas = np.minimum(np.diff(edges, prepend=0), spare)

    order = shuffled_by_family(labels, seed)
    order = order[eligible[order]]
    rank = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    held_out = np.zeros(len(labels), bool)
    held_out[order[rank < quotas[labels[order]]]] = True
    return held_out
