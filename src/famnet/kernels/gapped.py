"""The second screen: the best gapped alignment in a window around each seed, in bytes.

One profile runs over a window in each lane, so runs of deletions need no special handling.
As in the first screen, scores count up from the lowest byte.
"""

from functools import reduce
from typing import Any

import numba
import numpy as np

from famnet.kernels.columns import (
    DD,
    DM,
    II,
    IM,
    LOWEST_BYTE,
    MD,
    MI,
    MM,
    SEGMENT,
    SLOTS,
    STOP,
    UNIT,
    as_byte,
)
from famnet.kernels.compiling import cgutils, inline, intrinsic, kernel
from famnet.kernels.simd import INT64, ByteTables, aligned_array, int16_lanes, pointers

ROWS = 4  # residues in one pass over a profile
STRIDE = 48  # bytes for a column: its 32 scores, then 4 transitions that are each stored 4 times


@intrinsic
def _rows(typing, table, columns, residues, state, best) -> Any:  # type: ignore[no-untyped-def]
    """Advance by ROWS residues. `state` has the last row's best and insert score of each column."""

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> None:
        table, columns, residues, state, best = pointers(context, b, signature, arguments)
        v = ByteTables(context, b)
        add, larger = v.saturated_sum, v.larger
        codes, top = [v.load(residues, r) for r in range(ROWS)], v.variable(LOWEST_BYTE)
        diagonal, deleted = ([v.variable(LOWEST_BYTE) for _ in range(ROWS)] for _ in range(2))
        with cgutils.for_range(b, columns) as loop:
            column = b.gep(table, [b.mul(loop.index, INT64(STRIDE))])
            cell = v.row(state, loop.index, 2)
            scores, matches = v.table(column), []
            open_insert, more_insert, open_delete, more_delete = (
                v.repeated(column, SLOTS + 4 * k, 4) for k in range(4)
            )
            above, insert = v.load(cell, 0), v.load(cell, 1)
            for r in range(ROWS):
                match = add(b.load(diagonal[r]), v.look_up(scores, codes[r]))
                delete = b.load(deleted[r])
                b.store(above, diagonal[r])
                above = larger(larger(match, insert), delete)
                insert = larger(add(match, open_insert), add(insert, more_insert))
                b.store(larger(add(match, open_delete), add(delete, more_delete)), deleted[r])
                matches.append(match)
            b.store(larger(b.load(top), reduce(larger, matches)), top)
            v.store(above, cell, 0)
            v.store(insert, cell, 1)
        v.store(larger(v.load(best), b.load(top)), best)

    return numba.void(table, numba.int64, residues, state, best), emit


@inline
def _pack(profile: np.ndarray, table: np.ndarray) -> None:
    """Each state's score includes its move into the next match, which saves three additions."""
    words = table.view(np.uint32)
    for k in range(len(profile)):
        column, out = profile[k], table[k * STRIDE :]
        onward = max(np.int32(column[MM]), np.int32(-8 * UNIT))
        following = np.int32(profile[min(k + 1, len(profile) - 1), DM])
        for slot in range(SLOTS):
            out[slot] = as_byte(np.float32(column[slot]) + np.float32(onward))
        moves = (
            column[MI] - onward + column[IM], np.int64(column[II]),
            column[MD] - onward + following, column[DD] - np.int64(column[DM]) + following,
        )  # fmt: skip
        for move in range(4):
            words[(k * STRIDE + SLOTS) // 4 + move] = np.uint8(as_byte(moves[move])) * 0x01010101


@kernel
def windows_of(
    seeds: np.ndarray, starts: np.ndarray, bounds: np.ndarray, heights: np.ndarray
) -> np.ndarray:
    """(profile, segment, start, stop) for the sorted `seeds`. Seeds close together share a window.

    Segment k begins at `starts[k]`, in a protein that spans `bounds[k]`.
    """
    windows, count = np.empty((len(seeds), 4), np.int32), 0
    last_profile, last_end, covered = -1, -1, -1
    for seed in seeds:
        profile, segment = seed >> 32, seed & 0xFFFFFFFF
        begin, end, height = bounds[segment, 0], bounds[segment, 1], heights[profile]
        if profile == last_profile and end == last_end and starts[segment] <= covered:
            continue
        start = max(min(starts[segment] + (SEGMENT - height) // 2, end - height), begin)
        stop = min(start + height, end)
        windows[count, 0] = profile
        windows[count, 1] = segment
        windows[count, 2] = start
        windows[count, 3] = stop
        count, last_profile, last_end = count + 1, profile, end
        covered = end if stop == end else stop - 2 * SEGMENT
    return windows[:count]


@kernel
def score_windows(
    columns: np.ndarray, offsets: np.ndarray, codes: np.ndarray, windows: np.ndarray
) -> np.ndarray:
    """The best score in each window, from 0 to 255. A profile's windows must be adjacent."""
    lanes, longest, height = 2 * int16_lanes(), 0, 0
    for k in range(len(windows)):
        longest = max(longest, offsets[windows[k, 0] + 1] - offsets[windows[k, 0]])
        height = max(height, windows[k, 3] - windows[k, 2])
    table, best = aligned_array(longest * STRIDE, np.int8), aligned_array(lanes, np.int8)
    state = aligned_array(2 * longest * lanes, np.int8)
    residues = aligned_array((height + ROWS) * lanes, np.uint8)
    scores, first, packed = np.empty(len(windows), np.int16), 0, -1
    while first < len(windows):
        number, count, height = windows[first, 0], 0, 0
        profile = columns[offsets[number] : offsets[number + 1]]
        if number != packed:
            _pack(profile, table)
        residues[:] = STOP
        while (
            count < lanes and first + count < len(windows) and windows[first + count, 0] == number
        ):
            window = codes[windows[first + count, 2] : windows[first + count, 3]]
            lane = residues[count:]
            for k in range(np.uint64(len(window))):
                lane[k * np.uint64(lanes)] = window[k]
            count, height = count + 1, max(height, len(window))
        state[: 2 * len(profile) * lanes], best[:] = LOWEST_BYTE, LOWEST_BYTE
        for row in range(0, height, ROWS):
            _rows(table, len(profile), residues[row * lanes :], state, best)
        for k in range(count):
            scores[first + k] = best[k] - LOWEST_BYTE
        first, packed = first + count, number
    return scores
