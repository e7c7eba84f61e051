"""The Viterbi score of a protein against a profile HMM: local, multi-hit, in bits.

Columns are striped across vector lanes (column = lane * stripes + stripe). Runs of deletions
are the one dependency within a row: they are followed along each lane, then carried across
lanes. Any cell can be entered afresh after the best hit so far, so all cells that matter lie
within about 50 bits of that hit. Scores are kept relative to it, and int16 holds any protein's.
"""

from typing import Any

import numba
import numpy as np

from famnet.kernels.compiling import cgutils, inline, intrinsic, kernel
from famnet.kernels.simd import INT64, LOWEST, Vectors, aligned_zeros, int16_lanes, pointers

UNIT = 256  # steps per bit
REBASE = 32 * UNIT
MM, MI, MD, IM, II, DM, DD = range(7)  # HMMER's order of transitions
CARRIED = 7  # from a deletion that enters the lane to the next match
MOVES = 8
LEAPS = 5  # of 1, 2, 4, 8 and 16 lanes
SYMBOLS = 24
DRIFT = 0.1  # bits per residue below which a stretch is not part of a hit


@intrinsic
def _row(_: Any, profile: Any, code: Any, stripes: Any, state: Any, begin: Any) -> Any:
    """Advance by one residue, giving the row's best match score.

    `state` has match, insert and delete for each stripe, then the deletions entering each lane.
    """

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> Any:
        profile, code, stripes, state, begin = pointers(context, b, signature, arguments)
        v = Vectors(context, b)
        add, larger = v.saturated_sum, v.larger
        emissions = v.row(profile, b.mul(code, stripes), 1)
        moves = v.row(profile, stripes, SYMBOLS)
        leaps, carry_slot = v.row(moves, stripes, MOVES), v.row(state, stripes, 3)
        begin, carried = v.spread(begin), v.load(carry_slot)

        def leaving(stripe: Any) -> tuple:
            cells, t = v.row(state, stripe, 3), v.row(moves, stripe, MOVES)
            match, insert, delete = (v.load(cells, k) for k in range(3))
            onward = larger(
                larger(add(match, v.load(t, MM)), add(insert, v.load(t, IM))),
                larger(add(delete, v.load(t, DM)), add(carried, v.load(t, CARRIED))),
            )
            return onward, larger(add(match, v.load(t, MI)), add(insert, v.load(t, II)))

        entering, deleting, best = (v.variable(LOWEST) for _ in range(3))
        b.store(v.shifted(leaving(b.sub(stripes, INT64(1)))[0], 1), entering)
        with cgutils.for_range(b, stripes) as loop:
            t, delete = v.row(moves, loop.index, MOVES), b.load(deleting)
            match = add(larger(b.load(entering), begin), v.load(emissions, loop.index))
            onward, insert = leaving(loop.index)
            for k, value in enumerate((match, insert, delete)):
                v.store(value, v.row(state, loop.index, 3), k)
            b.store(onward, entering)
            b.store(larger(add(match, v.load(t, MD)), add(delete, v.load(t, DD))), deleting)
            b.store(larger(b.load(best), match), best)
        carry = v.shifted(b.load(deleting), 1)
        v.store(carry, carry_slot)
        # Outside a hit, no deletion crosses a whole lane and still beats a fresh start.
        with b.if_then(v.any_above(add(v.shifted(carry, 1), v.load(leaps)), begin)):
            for power in range(v.lanes.bit_length() - 1):
                carry = larger(carry, add(v.shifted(carry, 1 << power), v.load(leaps, power)))
            v.store(carry, carry_slot)
        return v.largest_lane(b.load(best))

    return numba.int16(profile, numba.int64, numba.int64, state, numba.int16), emit


@inline
def _stripes(columns: Any) -> Any:
    return (columns + int16_lanes() - 1) // int16_lanes()


@kernel
def packed_sizes(columns: np.ndarray) -> np.ndarray:
    """How many int16 values `pack` fills for each profile, in whole cache lines."""
    return ((_stripes(columns) * (SYMBOLS + MOVES) + LEAPS) * int16_lanes() + 31) // 32 * 32


@inline
def _steps(bits: float) -> np.int16:
    return np.int16(np.rint(max(bits * UNIT, LOWEST)))


@kernel
def pack(emissions: np.ndarray, transitions: np.ndarray, out: np.ndarray) -> None:
    """From log2 odds [columns, SYMBOLS] and the log2 chances [columns, 7] of leaving a column."""
    lanes, columns = int16_lanes(), len(emissions)
    stripes = _stripes(columns)
    out[:] = LOWEST
    moves = out[SYMBOLS * stripes * lanes :]
    leaps = moves[MOVES * stripes * lanes :]
    deleted = np.zeros(lanes)
    for column in range(columns):
        lane, stripe = divmod(column, stripes)
        for symbol in range(SYMBOLS):
            out[(symbol * stripes + stripe) * lanes + lane] = _steps(emissions[column, symbol])
        column_moves = moves[stripe * MOVES * lanes + lane :]
        for move in range(7):
            column_moves[move * lanes] = _steps(transitions[column, move])
        column_moves[CARRIED * lanes] = _steps(deleted[lane] + transitions[column, DM])
        deleted[lane] += transitions[column, DD]
    for power in range(LEAPS):
        for lane in range(1 << power, lanes):
            leaps[power * lanes + lane] = _steps(deleted[lane - (1 << power) : lane].sum())


@inline
def entry_bits(columns: int, length: int) -> float:
    """The log probability of starting a hit at one residue and one column."""
    return np.log2(3 / (length + 3) * 2 / (columns * (columns + 1)))


@inline
def ending_bits(length: int) -> float:
    """As in HMMER's filters, the flanks' loops and the null model's sum to -2 nats."""
    return np.log2(3 / (length + 3) * (length + 1)) - 2 / np.log(2)


@kernel
def _score(profile: np.ndarray, columns: int, codes: np.ndarray, state: np.ndarray) -> tuple:
    stripes, length = _stripes(columns), len(codes)
    state[: (3 * stripes + 1) * int16_lanes()] = LOWEST
    entry = round(entry_bits(columns, length) * UNIT)
    base, ended, total = 0, LOWEST, 0
    gain, gain_from, most, start, stop = 0.0, 0, 0.0, 0, length
    for i in range(length):
        begin = np.int16(max(ended, 0) + entry)
        ended = max(ended, _row(profile, min(codes[i], SYMBOLS - 1), stripes, state, begin) - UNIT)
        if ended > REBASE:
            for k in range((3 * stripes + 1) * int16_lanes()):
                state[k] = max(state[k] - REBASE, LOWEST)
            base, ended = base + REBASE, ended - REBASE

        # The hit lies about where the score rises most (Kadane's algorithm).
        gain += (base + max(ended, 0) - total) / UNIT - DRIFT
        total = base + max(ended, 0)
        if gain <= 0:
            gain, gain_from = 0.0, i + 1
        elif gain > most:
            most, start, stop = gain, gain_from, i + 1
    if most > 0:  # the rise shows only once the hit has paid for its entry
        slope = min(max(most / (stop - start), 0.4), 2.0)
        start = max(0, start + int(entry / UNIT / slope))
    return (base + ended) / UNIT + ending_bits(length), start, stop


@kernel
def score_pairs(profiles: tuple, sequences: tuple, pairs: tuple) -> tuple[np.ndarray, np.ndarray]:
    """Bits of sequence `rows[i]` against `families[i]`, and the hit's rough (start, stop).

    `profiles` is (packed values, offsets, columns), `sequences` is (codes, offsets), and `pairs`
    is (families, rows, the order in which to take them).
    """
    (packed, packed_at, columns), (codes, offsets) = profiles, sequences
    families, rows, order = pairs
    bits, spans = np.empty(len(rows), np.float32), np.empty((len(rows), 2), np.int32)
    state = aligned_zeros((3 * _stripes(columns.max()) + 1) * int16_lanes())
    for i in order:
        family, sequence = families[i], codes[offsets[rows[i]] : offsets[rows[i] + 1]]
        profile = packed[packed_at[family] :]
        bits[i], spans[i, 0], spans[i, 1] = _score(profile, columns[family], sequence, state)
    return bits, spans
