"""Intervals and tests. The unit is a cluster if clusters are known, or else a protein or task."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

RESAMPLES = 1000
FLIPS = 9999
AT_ONCE = 20
TAIL = 0.025


def unit_sums(values: sparse.csr_array, units: np.ndarray) -> sparse.csr_array:
    """Add up the rows that belong to each unit."""
    numbers = np.unique(units, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(units)), (numbers, np.arange(len(units))))) @ values


def resampled(sums: sparse.csr_array, seed: int) -> Iterator[np.ndarray]:
    """Blocks of [resample, column]: totals over units that are drawn with replacement."""
    rng, count = np.random.default_rng(seed), sums.shape[0]
    for _ in range(RESAMPLES // AT_ONCE):
        draws = [
            np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(AT_ONCE)
        ]
        yield (sums.T @ np.array(draws, float).T).T


def interval(values: np.ndarray, trials: int = 0) -> tuple[float, float]:
    """The middle 95% of resampled values. If they are all equal, that says nothing; but a share of
    none or all in a number of `trials` has Clopper and Pearson's exact bound."""
    low, high = np.quantile(values, [TAIL, 1 - TAIL])
    if np.ptp(values) > 0:
        return low, high
    if trials and low in (0, 1):
        return (TAIL ** (1 / trials), 1) if low else (0, 1 - TAIL ** (1 / trials))
    return np.nan, np.nan


def paired_p(differences: np.ndarray, seed: int) -> float:
    """Two-sided: how often would random signs give the units' differences so large a sum?

    With single proteins as units, this is McNemar's exact test.
    """
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    positives = np.random.default_rng(seed).binomial(counts, 0.5, (FLIPS, len(counts)))
    sums = (2 * positives - counts) @ sizes
    return (1 + np.count_nonzero(np.abs(sums) >= abs(differences.sum()) - 1e-9)) / (1 + FLIPS)


def holm(p: dict[str, float]) -> dict[str, float]:
    """Adjusted for testing several methods against the best."""
    names = sorted(p, key=p.__getitem__)
    adjusted = np.maximum.accumulate([p[name] * (len(p) - k) for k, name in enumerate(names)])
    return dict(zip(names, np.minimum(adjusted, 1).tolist(), strict=True))
