"""Scoring proteins against a library's profiles."""

from collections.abc import Iterator
from threading import Lock
from typing import Any

import numpy as np

from famnet.hmm.library import Library
from famnet.kernels import ungapped, viterbi
from famnet.search.hmmer import UNFILTERED, Search
from famnet.search.matches import HMMER, VITERBI, no_matches
from famnet.sequences.packed import Packed, offsets_of

BIAS_PRIOR_BITS = 8  # as in HMMER, a biased composition is taken to be 256 times less likely
LONE_HIT_BITS = -2.3  # up to this ungapped score, a second hit cannot add to the first
ROUNDING_BITS = 1.0  # HMMER's filter also rounds the costs of entering and leaving, by up to 0.5
SCREENED_PAIRS = 100_000  # at a time


class _PackedProfiles:
    """Room for every profile in the form that one kernel reads."""

    def __init__(self, kernel: Any, dtype: type, columns: np.ndarray) -> None:
        self._kernel, self._columns = kernel, columns
        self._offsets = offsets_of(kernel.packed_sizes(columns))
        spare: np.ndarray = np.empty(
            self._offsets[-1] + 64, dtype
        )  # untouched pages take no memory
        self._values = spare[-spare.ctypes.data % 64 // spare.itemsize :]

    def pack(self, family: int, *log_odds: np.ndarray) -> None:
        self._kernel.pack(*log_odds, self._values[slice(*self._offsets[family : family + 2])])

    def score(self, sequences: Packed, rows: np.ndarray, families: np.ndarray) -> Any:
        order = np.argsort(families)  # a profile stays in the cache for all of its pairs
        profiles = self._values, self._offsets, self._columns
        pairs = families.astype(np.int64), rows.astype(np.int64), order
        return self._kernel.score_pairs(profiles, (sequences.codes, sequences.offsets), pairs)


class ProfileSearch:
    """Scores proteins against a library. A profile is packed when it is first needed."""

    def __init__(self, library: Library) -> None:
        self.library, self.columns = library, library.columns
        self._optimised: dict[int, Any] = {}
        self._viterbi = _PackedProfiles(viterbi, np.int16, self.columns)
        self._ungapped = _PackedProfiles(ungapped, np.int8, self.columns)
        # The location and slope of chance scores: of an ungapped stretch, and of a Viterbi path.
        self._gumbel = np.full((len(self), 2, 2), np.nan)
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self.columns)

    def _unpack(self, families: np.ndarray) -> None:
        with self._lock:
            for family in np.unique(families[np.isnan(self._gumbel[:, 0, 0])[families]]):
                hmm = self.library.hmm(family)
                if self.columns[family] != hmm.M:  # the kernels trust this size
                    raise ValueError(f"profile {hmm.name} does not match the model's index")
                emissions, transitions = self.library.log_odds(hmm)
                self._viterbi.pack(family, emissions, transitions)
                self._ungapped.pack(family, emissions)
                fitted = np.asarray(hmm.evalue_parameters.as_vector())  # `m_mu` fails in 0.12
                self._gumbel[family] = fitted[:4].reshape(2, 2)

    def ungapped(self, sequences: Packed, rows: np.ndarray, families: np.ndarray) -> np.ndarray:
        """The bits of the best ungapped stretch of sequence `rows[i]` against `families[i, k]`."""
        self._unpack(families)
        pairs = np.repeat(rows, families.shape[1]), families.ravel()
        return self._ungapped.score(sequences, *pairs).reshape(families.shape)

    def score(self, sequences: Packed, rows: np.ndarray, matches: np.ndarray) -> np.ndarray:
        """`matches[i]` with the Viterbi score of sequence `rows[i]`, not yet corrected."""
        self._unpack(matches["family"])
        scored = matches.copy()
        scored["bits"], spans = self._viterbi.score(sequences, rows, matches["family"])
        (scored["start"], scored["stop"]), scored["evidence"] = spans.T, VITERBI
        return scored

    def correct(self, sequences: Packed, rows: np.ndarray, matches: np.ndarray) -> np.ndarray:
        """Take off what composition alone scores, as the reversed protein shows; add e-values."""
        backward = sequences.take(rows).backward()
        reversed_bits = self.score(backward, np.arange(len(rows)), matches)["bits"]
        corrected = matches.copy()
        corrected["bits"] -= np.logaddexp2(0, reversed_bits - BIAS_PRIOR_BITS)
        location, slope = self._gumbel[matches["family"], 1].T
        exceeding = np.exp(np.minimum(-slope * (corrected["bits"] - location), 50))
        corrected["evalue"] = -np.expm1(-exceeding) * len(self)
        return corrected

    def _hits(self, search: Search, family: int, rows: np.ndarray) -> dict[int, tuple]:
        if family not in self._optimised:
            self._optimised[family] = (
                self.library.hmm(family).to_profile(self.library.background).to_optimized()
            )
        return search.hits(family, self._optimised[family], rows)

    def align(self, sequences: Packed, rows: np.ndarray, matches: np.ndarray) -> np.ndarray:
        """`matches` with HMMER's scores and coordinates, wherever HMMER finds a domain."""
        aligned, wanted = matches.copy(), matches["evidence"] != HMMER
        search = Search(sequences.take(rows), len(self), **UNFILTERED)
        for family in np.unique(matches["family"][wanted]):
            places = np.flatnonzero(wanted & (matches["family"] == family))
            for place, match in self._hits(search, family, places).items():
                aligned[place] = match
        aligned["log_p"] = matches["log_p"]
        return aligned

    def _passing(self, sequences: Packed, p_value: float) -> Iterator[tuple[int, np.ndarray]]:
        """Each family, with every row that HMMER's first filter could let through."""
        rows, step = np.arange(len(sequences)), 1 + SCREENED_PAIRS // max(len(sequences), 1)
        for families in np.split(np.arange(len(self)), range(step, len(self), step)):
            bits = self.ungapped(sequences, rows, np.tile(families, (len(rows), 1)))
            location, slope = self._gumbel[families, 0].T
            with np.errstate(divide="ignore"):  # a p-value of 1 lets everything through
                needed = location - np.log(-np.log1p(-p_value)) / slope
            passing = bits >= np.minimum(needed, LONE_HIT_BITS) - ROUNDING_BITS
            for k in np.flatnonzero(passing.any(0)):
                yield families[k], rows[passing[:, k]]

    def search(self, sequences: Packed, **filters: Any) -> np.ndarray:
        """What HMMER finds with every profile: [sequence, its hits by falling score]."""
        search = Search(sequences, len(self), **filters)
        found: list[list[tuple]] = [[] for _ in range(len(sequences))]
        for family, rows in self._passing(sequences, search.first_filter):
            for row, match in self._hits(search, family, rows).items():
                found[row].append(match)
        matches = no_matches((len(found), max([1, *map(len, found)])))
        for row, hits in enumerate(found):
            matches[row, : len(hits)] = sorted(hits, key=lambda match: -match[2])
        return matches
