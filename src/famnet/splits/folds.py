"""Seeded, stratified divisions: cross-validation folds, and a model's validation proteins."""

import numpy as np
import pandas as pd

VALIDATION_SHARE, MOST_VALIDATION, FEWEST_TO_SPARE_ONE = 0.1, 1000, 3


def shuffled_by_family(families: np.ndarray, seed: int) -> np.ndarray:
    order = np.random.default_rng(seed).permutation(len(families))
    return order[np.argsort(families[order], kind="stable")]


def random_folds(proteins: pd.DataFrame, folds: int, seed: int) -> pd.DataFrame:
    """The fold in which each protein is tested. Each family is dealt out like cards."""
    fold = np.empty(len(proteins), np.int16)
    order = shuffled_by_family(pd.factorize(proteins.family, sort=True)[0], seed)
    fold[order] = np.arange(len(order)) % folds
    return pd.DataFrame({"id": proteins.id, "fold": fold})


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
