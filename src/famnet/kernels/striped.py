"""One row of the Viterbi algorithm in int16 scores, or of the Forward algorithm in floats.

Columns are striped across vector lanes (column = lane * stripes + stripe). Runs of deletions are
the one dependency within a row: they are followed along each lane, then carried across lanes.
"""

from typing import Any

import numba
import numpy as np

from famnet.kernels.columns import DD, DM, II, IM, MD, MI, MM, STOP, SYMBOLS, UNIT
from famnet.kernels.compiling import cgutils, inline, intrinsic, kernel
from famnet.kernels.simd import INT64, LOWEST, Probabilities, Vectors, int16_lanes, pointers

CARRIED = 7  # the move from a deletion that enters the lane to the next match
MOVES = 8
LEAPS = 5  # of 1, 2, 4, 8 and 16 lanes
STATES = 3  # match, insert and delete

# What `pack` stores for each int16 score, counted from the lowest.
SCORES = np.arange(LOWEST, -LOWEST).astype(np.int16)
# Tiny numbers become zero, since their products would be slow to compute.
ODDS = (2 ** (np.minimum(SCORES, 20 * UNIT) / UNIT) * (SCORES > -30 * UNIT)).astype(np.float32)


@intrinsic
def advance(typing, profile, code, stripes, before, after, begin) -> Any:  # type: ignore[no-untyped-def]
    """Compute the row `after`, which may be `before`, and give its best match or their sum.

    A row has STATES vectors for each stripe, then the deletions that enter each lane.
    """

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> Any:
        profile, code, stripes, before, after, begin = pointers(context, b, signature, arguments)
        v = (Vectors if signature.return_type == numba.int16 else Probabilities)(context, b)
        add, larger = v.saturated_sum, v.larger
        emissions = v.row(profile, b.mul(code, stripes), 1)
        moves = v.row(profile, stripes, SYMBOLS)
        leaps, carry_slot = v.row(moves, stripes, MOVES), v.row(after, stripes, STATES)
        begin, carried = v.spread(begin), v.load(v.row(before, stripes, STATES))

        def move(stripe: Any, value: Any, slot: int) -> Any:
            return add(value, v.load(v.row(moves, stripe, MOVES), slot - MM))

        def leaving(stripe: Any) -> tuple:
            match, insert, delete = (v.load(v.row(before, stripe, STATES), k) for k in range(3))
            onward = larger(
                larger(move(stripe, match, MM), move(stripe, insert, IM)),
                larger(move(stripe, delete, DM), move(stripe, carried, MM + CARRIED)),
            )
            return onward, larger(move(stripe, match, MI), move(stripe, insert, II))

        entering, deleting, best = (v.variable(v.lowest) for _ in range(3))
        b.store(v.shifted(leaving(b.sub(stripes, INT64(1)))[0], 1), entering)
        with cgutils.for_range(b, stripes) as loop:
            stripe, delete = loop.index, b.load(deleting)
            match = add(larger(b.load(entering), begin), v.load(emissions, stripe))
            onward, insert = leaving(stripe)
            deleted = larger(move(stripe, delete, DD), move(stripe, match, MD))
            for k, value in enumerate((match, insert, delete)):
                v.store(value, v.row(after, stripe, STATES), k)
            b.store(onward, entering)
            b.store(deleted, deleting)
            b.store(larger(b.load(best), match), best)
        carry = v.shifted(b.load(deleting), 1)
        v.store(carry, carry_slot)
        # Outside a hit, no deletion crosses a whole lane and still beats a fresh start.
        with b.if_then(v.any_above(add(v.shifted(carry, 1), v.load(leaps)), begin)):
            for power in range(v.lanes.bit_length() - 1):
                carry = larger(carry, add(v.shifted(carry, 1 << power), v.load(leaps, power)))
            v.store(carry, carry_slot)
        return v.largest_lane(b.load(best))

    return profile.dtype(profile, numba.int64, numba.int64, before, after, profile.dtype), emit


@inline
def shape_of(columns: Any, values: np.ndarray) -> tuple:
    """The lanes and stripes of a profile whose numbers are of the type of `values`."""
    lanes = 2 * int16_lanes() // values.itemsize
    return lanes, (columns + lanes - 1) // lanes


@inline
def packed_size(columns: Any, values: np.ndarray) -> int:
    """How many numbers `pack` writes."""
    lanes, stripes = shape_of(columns, values)
    return (stripes * (SYMBOLS + MOVES) + LEAPS) * lanes


@kernel
def pack(profile: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    """Stripe a profile's columns. `values` is SCORES for Viterbi, and ODDS for Forward."""
    lanes, stripes = shape_of(len(profile), values)
    out[: packed_size(len(profile), values)] = values[0]
    moves = out[SYMBOLS * stripes * lanes :]
    leaps, deleted = moves[MOVES * stripes * lanes :], np.zeros(lanes + 1, np.int64)
    for lane in range(lanes):
        run = 0
        for stripe in range(min(stripes, len(profile) - lane * stripes)):
            column, emissions = profile[lane * stripes + stripe], out[stripe * lanes + lane :]
            for symbol in range(STOP):
                emissions[np.uint64(symbol * stripes * lanes)] = values[
                    np.uint16(column[symbol] - LOWEST)
                ]
            column_moves = moves[stripe * MOVES * lanes + lane :]
            for move in range(CARRIED):
                column_moves[move * lanes] = values[np.uint16(column[MM + move] - LOWEST)]
            column_moves[CARRIED * lanes] = values[max(run + column[DM] - LOWEST, 0)]
            run += column[DD]
        deleted[lane + 1] = deleted[lane] + run
    for power in range(LEAPS):
        for lane in range(1 << power, lanes):
            leaps[power * lanes + lane] = values[
                max(deleted[lane] - deleted[lane - (1 << power)] - LOWEST, 0)
            ]
