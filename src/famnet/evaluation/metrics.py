"""Scores of predictions, from counts that can be summed over proteins, clusters or resamples."""

import numpy as np
import pandas as pd
from scipy import sparse

BINS = 10


def class_counts(truth: np.ndarray, called: np.ndarray, classes: int) -> sparse.csr_array:
    """[protein, (true, called, both) × class]. The call -1, for no hit, is one more class."""
    size, rows = classes + 1, np.arange(len(truth))
    columns = np.r_[truth, size + called % size, 2 * size + truth]
    values = np.r_[np.ones(2 * len(rows)), truth == called]
    return sparse.csr_array((values, (np.tile(rows, 3), columns)), shape=(len(rows), 3 * size))


def class_scores(totals: np.ndarray) -> dict[str, np.ndarray]:
    """From sums of `class_counts`. Macro F1 is the mean over the classes that are tested."""
    true, called, both = np.split(totals, 3, -1)
    proteins, right = true.sum(-1), both.sum(-1)
    f1 = 2 * both / np.maximum(true + called, 1)
    spreads = [proteins**2 - (counts**2).sum(-1) for counts in (true, called)]
    covariance = right * proteins - (true * called).sum(-1)
    return {
        "accuracy": right / np.maximum(proteins, 1),
        "macro_f1": f1.sum(-1) / np.maximum((true > 0).sum(-1), 1),
        "mcc": covariance / np.maximum(np.sqrt(spreads[0] * spreads[1]), 1),
    }


def reliability(confidence: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    """By bins of confidence: its mean, the share that is right, and the number of proteins."""
    table = pd.DataFrame({"confidence": confidence, "right": right}, dtype=float)
    bins = table.groupby(np.minimum(confidence * BINS, BINS - 1).astype(int))
    return bins.mean().assign(proteins=bins.size())


def calibration_error(bins: pd.DataFrame) -> float:
    """The mean gap between confidence and accuracy, over the bins of `reliability`."""
    return float(np.average((bins.confidence - bins.right).abs(), weights=bins.proteins))


def rejection_curve(
    confidence: np.ndarray, right: np.ndarray, outsider: np.ndarray
) -> pd.DataFrame:
    """At each threshold, falling: the outsiders accepted, and the members accepted and right.

    A protein with no call has the confidence -inf, and is never accepted.
    """
    thresholds, ranks = np.unique(-confidence, return_inverse=True)
    accepted, kept = (np.bincount(ranks, mask).cumsum() for mask in (outsider, right))
    shares = {"accepted": accepted / outsider.sum(), "kept": kept / (~outsider).sum()}
    return pd.DataFrame({"threshold": -thresholds, **shares})[np.isfinite(thresholds)]
