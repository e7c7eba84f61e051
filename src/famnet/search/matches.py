"""A stretch of a protein that matches a family, as one record of a numpy array."""

from typing import Any

import numpy as np

# `start:stop` and `hmm_start:hmm_stop` count from 0. `coverage` is the share of the profile.
MATCH = np.dtype([
    ("row", "i4"), ("family", "i4"), ("profile", "i4"), ("bits", "f4"), ("evalue", "f8"),
    ("start", "i4"), ("stop", "i4"), ("hmm_start", "i4"), ("hmm_stop", "i4"), ("coverage", "f4"),
    ("evidence", "i1"),
])  # fmt: skip
NONE, NETWORK, VITERBI, HMMER, DIAMOND = range(5)
EVIDENCE_NAMES = None, "network", "viterbi", "hmmer", "diamond"


def no_matches(shape: int | tuple[int, ...]) -> np.ndarray:
    """An array of blank MATCH records."""
    return np.full(shape, np.array((0, -1, -1, -np.inf, np.nan, 0, 0, 0, 0, np.nan, NONE), MATCH))


def hmmer_match(row: int, family: int, profile: int, domain: Any) -> tuple:
    """The fields of MATCH for one of pyhmmer's domains."""
    aligned = domain.alignment
    first, last = aligned.hmm_from - 1, aligned.hmm_to
    places = aligned.target_from - 1, aligned.target_to, first, last
    return (
        row,
        family,
        profile,
        domain.score,
        domain.i_evalue,
        *places,
        (last - first) / aligned.hmm_length,
        HMMER,
    )
