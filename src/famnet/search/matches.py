"""A protein's match to a family, as one record of a numpy array."""

import numpy as np

# `start:stop` counts from 0, and is rough until HMMER has aligned.
MATCH = np.dtype([
    ("family", "i4"), ("log_p", "f4"), ("bits", "f4"), ("evalue", "f8"),
    ("start", "i4"), ("stop", "i4"), ("coverage", "f4"), ("evidence", "i1"),
])  # fmt: skip
NONE, NETWORK, VITERBI, HMMER, DIAMOND = range(5)
EVIDENCE_NAMES = None, "network", "viterbi", "hmmer", "diamond"


def no_matches(shape: int | tuple[int, ...]) -> np.ndarray:
    """An array of blank MATCH records."""
    return np.full(shape, np.array((-1, 0, -np.inf, np.nan, 0, 0, np.nan, NONE), MATCH))
