"""Areas under the ROC curve. Tied scores are joined by a straight line, so order cannot matter."""

import numpy as np


def roc(positive: np.ndarray, scores: np.ndarray, negatives: int | None = None) -> float:
    """The area up to so many false positives (50 for ROC50), as a share of the most possible."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    true, false = (np.r_[0, np.bincount(ranks, mask).cumsum()] for mask in (positive, ~positive))
    limit = min(negatives or np.inf, false[-1])
    widths = np.diff(np.minimum(false, limit))
    heights = true[:-1] + np.diff(true) * widths / np.maximum(np.diff(false), 1) / 2
    return float(widths @ heights / (limit * true[-1]))
