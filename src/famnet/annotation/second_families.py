"""Other families in the parts of a protein that its call leaves free."""

import numpy as np

from famnet.model.model import Model
from famnet.search.matches import HMMER
from famnet.search.scores import ProfileSearch
from famnet.sequences.packed import Packed

ROOM = 50  # residues
COVERAGE = 0.5  # of the profile: a domain that two families share is not a second family


def _aligned_nearby(
    profiles: ProfileSearch, sequences: Packed, rows: np.ndarray, matches: np.ndarray
) -> np.ndarray:
    """HMMER's time grows with all that it is given, so it gets only a match's surroundings."""
    reach = profiles.columns[matches["family"]]
    first = np.maximum(matches["start"] - reach, 0)
    windows, moved = sequences.cut(rows, first, matches["stop"] + reach), matches.copy()
    for end in "start", "stop":
        moved[end] -= first
    aligned = profiles.align(windows, np.arange(len(rows)), moved)
    for end in "start", "stop":
        aligned[end] += first
    return aligned


def second_families(
    model: Model,
    sequences: Packed,
    rows: np.ndarray,
    calls: np.ndarray,
    mode: str,
    threshold: float,
) -> dict[int, list[tuple[int, int, int]]]:
    """For those of `rows` that have any, (family, start, stop) in order along the protein.

    Each free stretch is called like a protein of its own, and so is what that call leaves free.
    """
    assert model.profiles is not None
    found: dict[int, list[tuple[int, int, int]]] = {}
    first_family = np.full(len(sequences), -1)
    first_family[rows] = calls["family"]
    low, high = np.zeros(len(rows), np.int64), sequences.lengths[rows]
    start, stop = calls["start"], calls["stop"]
    while True:
        # Each match leaves two stretches: the one before it and the one after it.
        rows, low, high = np.r_[rows, rows], np.r_[low, stop], np.r_[start, high]
        rows, low, high = (array[high - low >= ROOM] for array in (rows, low, high))
        if not len(rows):
            return {row: sorted(hits, key=lambda hit: hit[1]) for row, hits in found.items()}
        stretches = sequences.cut(rows, low, high)
        matches, confidence = model.call(stretches, mode)
        sure = confidence >= threshold
        fits = high - low >= COVERAGE * model.profiles.columns[matches["family"]]
        other = np.flatnonzero(sure & fits & (matches["family"] != first_family[rows]))
        matches[other] = _aligned_nearby(model.profiles, stretches, other, matches[other])
        start, stop = low + matches["start"], low + matches["stop"]
        for k in other:
            if matches["evidence"][k] == HMMER and matches["coverage"][k] >= COVERAGE:
                found.setdefault(int(rows[k]), []).append((matches["family"][k], start[k], stop[k]))
        rows, low, high, start, stop = (array[sure] for array in (rows, low, high, start, stop))
