"""Ruling out the (profile, protein) pairs that cannot reach a cut-off, in three steps.

1. An ungapped match must pass HMMER's first filter.
2. A gapped match near it must come close to passing HMMER's second filter.
3. The Forward score must come close to the cut-off, and to passing HMMER's third filter.

A higher cut-off raises the first two bars, by margins that were set on E. coli and Swiss-Prot.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from famnet.hmm.library import Library
from famnet.kernels.columns import BYTE_UNIT, LOWEST_BYTE, SEGMENT, entry_bits, flank_bits
from famnet.kernels.forward import forward_scores
from famnet.kernels.gapped import score_windows, windows_of
from famnet.kernels.striped import ODDS
from famnet.kernels.ungapped import find_seeds, informative_spans, pack_bands
from famnet.sequences.packed import Packed, numbered_copies

# What is added to a filter's bar, in bits, at each cut-off.
UNGAPPED_RAISE = (18, 20, 50, 100), (0, 0.34, 0.34, 2)
GAPPED_RAISE = (13, 20, 27, 50, 100, 300), (-1.5, -0.5, 0.3, 1, 5, 10)
LONE_HIT_BITS = -1.6  # below this, further hits cannot add to a filter's score
F3_SLACK = 1.5  # bits
FORWARD_SLACK = 3.0  # bits; HMMER's score can exceed the Forward score when domains are summed
FORWARD_SLACK_SHARE = 0.05
WINDOW_SLACK = 64  # residues more than the profile has columns
TALLEST_WINDOW = 256
# With a high cut-off, only the best SAMPLED columns in each period are screened.
SAMPLED = 48
BITS_PER_PERIOD_COLUMN = 3
LONGEST_PERIOD = 288
SHORTEST_PROTEIN_COST = 12  # in byte units; it goes into the profiles' bars, to keep them positive
LOOSEST_F1 = 0.1  # with more, the screens would rule out too little to pay
BLOCK_COLUMNS = 50_000


class Filters(NamedTuple):
    """The p-values that HMMER's three filters ask for."""

    F1: float = 0.02
    F2: float = 1e-3
    F3: float = 1e-5


def gumbel_bits(fit: np.ndarray, p_value: float) -> np.ndarray:
    """The MSV or Viterbi score that chance reaches with this probability."""
    return fit[:, 0] - np.log(-np.log1p(-min(p_value, 1 - 1e-9))) / fit[:, 1]


def forward_bits(library: Library, p_value: float) -> np.ndarray:
    """The Forward score that chance reaches with this probability."""
    location, slope = library.index["forward"].T
    return location - np.log(max(p_value, 1e-300)) / slope if p_value < 1 else location - np.inf


def lowest_forward(score: Any) -> Any:
    """The lowest Forward score of a pair to which HMMER gives `score`."""
    return np.minimum(score, score * (1 - FORWARD_SLACK_SHARE)) - FORWARD_SLACK


class Targets:
    """Proteins, cut into the segments that seeds point to."""

    def __init__(self, sequences: Packed) -> None:
        self.sequences, lengths = sequences, np.maximum(sequences.lengths, 1)
        self.rows, numbers = numbered_copies(-(-sequences.lengths // SEGMENT))
        self.bounds = np.c_[sequences.offsets[self.rows], sequences.offsets[self.rows + 1]]
        self.starts = self.bounds[:, 0] + SEGMENT * numbers
        self.flanks = flank_bits.py_func(lengths)
        # HMMER's filter rounds the cost of entering and leaving, and so must we.
        move = BYTE_UNIT * np.log2(3 / (lengths + 3))
        costs = (
            np.floor(2 * (move - np.rint(move)) - BYTE_UNIT * self.flanks) - SHORTEST_PROTEIN_COST
        )
        stops = np.minimum(self.starts + SEGMENT, self.bounds[:, 1])
        self.segments = np.c_[self.starts, stops, numbers == 0, costs[self.rows].astype(np.int64)]


class Pairs(NamedTuple):
    """Profile and protein numbers, sorted by profile, with the last screen's score."""

    profiles: np.ndarray
    rows: np.ndarray
    bits: np.ndarray

    def where(self, mask: np.ndarray) -> "Pairs":
        """Some of the pairs."""
        return Pairs(*(array[mask] for array in self))

    @classmethod
    def join(cls, parts: Iterable["Pairs"]) -> "Pairs":
        """One after another."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def by_profile(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each profile with its proteins."""
        numbers, firsts = np.unique(self.profiles, return_index=True)
        return zip(numbers.tolist(), np.split(self.rows, firsts[1:]), strict=False)


class Screen:
    """Screens proteins against a library, a block of profiles at a time. Threads may share it.

    `cutoffs` are in bits; a profile whose cut-off is infinite is left out. With no `filters`,
    nothing is ruled out. There are at least `min_blocks` blocks, if the library is large enough.
    A `min_period` above SAMPLED reads only a part of each profile, whatever its cut-off.
    """

    def __init__(
        self,
        library: Library,
        cutoffs: Any,
        filters: Filters | None,
        min_blocks: int = 1,
        min_period: int = SAMPLED,
    ) -> None:
        self.library, index = library, library.index
        cutoffs = np.broadcast_to(np.asarray(cutoffs, float), len(library))
        wanted = cutoffs < np.inf
        usable = filters is not None and filters.F1 <= LOOSEST_F1
        self._screened = wanted & usable & np.isfinite(index["msv"][:, 0])
        self._unscreened = wanted & ~self._screened
        first, second, third = filters or Filters()
        self._entry = entry_bits.py_func(library.lengths)

        bits = np.minimum(gumbel_bits(index["msv"], first), LONE_HIT_BITS) + np.interp(
            cutoffs, *UNGAPPED_RAISE
        )
        steps = np.floor(BYTE_UNIT * np.nan_to_num(bits)) - np.rint(BYTE_UNIT * self._entry)
        self._seed_bars = np.clip(
            steps + SHORTEST_PROTEIN_COST + LOWEST_BYTE, LOWEST_BYTE, 0
        ).astype(np.int8)
        self._gapped_bars = gumbel_bits(index["viterbi"], max(second, Filters().F2)) + np.interp(
            cutoffs, *GAPPED_RAISE
        )
        self._forward_bars = np.maximum(
            forward_bits(library, third) - F3_SLACK, lowest_forward(cutoffs)
        )
        self._heights = np.minimum(library.lengths + WINDOW_SLACK, TALLEST_WINDOW)
        self._periods = (
            np.clip(cutoffs / BITS_PER_PERIOD_COLUMN, min_period, LONGEST_PERIOD).astype(np.int64)
            * self._screened
        )

        total = library.offsets[-1]
        count = max(total // BLOCK_COLUMNS, min(min_blocks, total // 1000), 1)
        edges = np.unique(np.searchsorted(library.offsets, np.linspace(0, total, count + 1)))
        self.blocks = [range(start, stop) for start, stop in pairwise(edges)]
        self._bands: dict[range, tuple] = {}

    def aligned_pairs(self, block: range, targets: Targets) -> Pairs:
        """The pairs that pass the first two screens, with the gapped score of a window."""
        library, codes = self.library, targets.sequences.codes
        if block not in self._bands:
            spans = informative_spans(
                library.columns, library.offsets, self._periods, block.start, block.stop, SAMPLED
            )
            self._bands[block] = pack_bands(library.columns, spans, self._seed_bars)
        seeds = np.sort(find_seeds(*self._bands[block], codes, targets.segments))
        windows = windows_of(seeds, targets.starts, targets.bounds, self._heights)
        scores = score_windows(library.columns, library.offsets, codes, windows)
        profiles, rows = windows[:, 0].astype(np.int64), targets.rows[windows[:, 1]]
        bits = scores / BYTE_UNIT + self._entry[profiles] + targets.flanks[rows]
        pairs = Pairs(profiles, rows, bits).where(bits >= self._gapped_bars[profiles])
        firsts = np.flatnonzero(np.diff(pairs.profiles << 32 | pairs.rows, prepend=-1))
        return pairs.where(firsts)._replace(bits=np.maximum.reduceat(pairs.bits, firsts))

    def candidates(self, block: range, targets: Targets, scored: bool = False) -> Pairs:
        """The pairs that pass all screens. With `scored`, each has its Forward score."""
        library, sequences = self.library, targets.sequences
        pairs = self.aligned_pairs(block, targets)
        # The sum over all alignments is at least the best one.
        open_ = scored | (pairs.bits < self._forward_bars[pairs.profiles])
        arrays = (library.columns, library.offsets), (sequences.codes, sequences.offsets)
        pairs.bits[open_] = forward_scores(*arrays, pairs.where(open_)[:2], ODDS)
        pairs = pairs.where(pairs.bits >= self._forward_bars[pairs.profiles])
        library.release(block)

        others = block.start + np.flatnonzero(self._unscreened[block.start : block.stop])
        rows = np.flatnonzero(sequences.lengths)
        everything = Pairs(
            others.repeat(len(rows)),
            np.tile(rows, len(others)),
            np.full(len(others) * len(rows), np.inf),
        )
        pairs = Pairs.join([pairs, everything])
        return pairs.where(np.argsort(pairs.profiles, kind="stable"))
