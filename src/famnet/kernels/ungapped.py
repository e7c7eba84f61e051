"""The first screen: where does a protein have a strong ungapped match to one of many profiles?

The profiles' columns are laid end to end and cut into bands. A band's scores fit in the L1 cache
and its cells in the registers, so every protein passes over it at one load for each vector.
Column c of a band is in stripe c % stripes, and in the lane c // stripes from the top.

Scores are bytes that count up from the lowest, so saturation restarts a match that falls below
zero. A match can run on from one profile into the next, which only lets more through.
"""

from functools import reduce
from typing import Any

import numba
import numpy as np
from llvmlite import ir

from famnet.kernels.columns import LOWEST_BYTE, SLOTS, STOP, SYMBOLS, as_byte
from famnet.kernels.compiling import cgutils, inline, intrinsic, kernel
from famnet.kernels.simd import (
    INT32,
    INT64,
    Vectors,
    aligned_array,
    int16_lanes,
    pointers,
    registers,
)

HALVES = 2  # each half of a lane's columns has a best score and an owner
FEW_STRIPES = 4  # for a library too small to fill a band


def _most_stripes(context: Any) -> int:
    return 24 if registers(context)[1] == 32 else 12


@intrinsic
def _full_stripes(_: Any) -> Any:
    return numba.int64(), lambda context, *_: INT64(_most_stripes(context))


@intrinsic
def _scan_band(typing, band, stripes, codes, segments, count, edges, masks) -> Any:  # type: ignore[no-untyped-def]
    """For each segment and half, set a bit for each lane whose best score is above its bar.

    The bars follow the scores in `band`. `edges` hands each row's last column to the next band.
    """

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> None:
        band, stripes, codes, segments, count, edges, masks = pointers(
            context, b, signature, arguments
        )
        v = Vectors(context, b, bits=8)

        def scan(size: int) -> None:
            cells = [v.variable(LOWEST_BYTE) for _ in range(size)]
            best = [v.variable(LOWEST_BYTE) for _ in range(HALVES)]
            with cgutils.for_range(b, count) as segment:
                first = b.mul(segment.index, INT64(4))
                start, stop, opens, extra = (
                    b.load(b.gep(segments, [b.add(first, INT64(k))])) for k in range(4)
                )
                with b.if_then(b.trunc(opens, ir.IntType(1))):
                    for cell in cells:
                        b.store(v.constant(LOWEST_BYTE), cell)
                with cgutils.for_range(b, stop, start) as loop:
                    row = v.row(band, b.zext(b.load(b.gep(codes, [loop.index])), INT64), size)
                    *before, last = map(b.load, cells)
                    edge = b.gep(edges, [loop.index])
                    before.insert(0, v.shifted_down(last, v.spread(b.load(edge))))
                    b.store(b.extract_element(last, INT32(0)), edge)
                    sums = [v.saturated_sum(x, v.load(row, k)) for k, x in enumerate(before)]
                    for total, cell in zip(sums, cells, strict=True):
                        b.store(total, cell)
                    for half, top in enumerate(best):
                        part = sums[half * size // HALVES : (half + 1) * size // HALVES]
                        b.store(reduce(v.larger, part, b.load(top)), top)
                for half, top in enumerate(best):
                    bar = v.saturated_sum(
                        v.load(band, SYMBOLS * size + half), v.spread(b.trunc(extra, ir.IntType(8)))
                    )
                    place = b.gep(masks, [b.add(b.mul(segment.index, INT64(HALVES)), INT64(half))])
                    b.store(b.zext(v.mask_above(b.load(top), bar), INT64), place)
                    b.store(v.constant(LOWEST_BYTE), top)

        for size in FEW_STRIPES, _most_stripes(context):
            with b.if_then(b.icmp_signed("==", stripes, INT64(size))):
                scan(size)

    return numba.void(band, numba.int64, codes, segments, numba.int64, edges, masks), emit


@intrinsic
def _lowest_bit(_: Any, mask: Any) -> Any:
    return numba.int64(mask), lambda _, b, __, arguments: b.cttz(arguments[0], cgutils.true_bit)


@kernel
def informative_spans(
    columns: np.ndarray, offsets: np.ndarray, periods: np.ndarray, first: int, last: int, width: int
) -> np.ndarray:
    """(profile, start, stop): in each period of a profile, the `width` most conserved columns.

    A profile whose period is 0 is left out.
    """
    spans = np.empty(((offsets[last] - offsets[first]) // width + last - first, 3), np.int64)
    count = 0
    for profile in range(first, last):
        begin, size = offsets[profile], offsets[profile + 1] - offsets[profile]
        if periods[profile] == 0:
            continue
        parts = (size + periods[profile] - 1) // periods[profile]
        whole = parts * width >= size
        for part in range(1 if whole else parts):
            start, stop = begin, begin + size
            if not whole:
                start = _best_stretch(
                    columns, begin + size * part // parts, begin + size * (part + 1) // parts, width
                )
                stop = start + width
            spans[count, 0], spans[count, 1], spans[count, 2] = profile, start, stop
            count += 1
    return spans[:count]


@inline
def _best_stretch(columns: np.ndarray, low: int, high: int, width: int) -> int:
    """The start of the columns whose best residues score most."""
    sums, best = np.zeros(high - low + 1, np.int64), 0
    for k in range(high - low):
        top = np.int16(0)
        for symbol in range(16):
            top = max(top, columns[low + k, symbol], columns[low + k, symbol + 4])
        sums[k + 1] = sums[k] + top
    for k in range(high - low - width + 1):
        if sums[k + width] - sums[k] > sums[best + width] - sums[best]:
            best = k
    return low + best


@kernel
def pack_bands(columns: np.ndarray, spans: np.ndarray, bars: np.ndarray) -> tuple:
    """Lay out the columns `start:stop` of each (profile, start, stop) in `spans`.

    `bars[profile]` is the score to exceed. Returns the bands, and each half lane's profile.
    """
    lanes, sizes = 2 * int16_lanes(), spans[:, 2] - spans[:, 1]
    stripes = _full_stripes() if sizes.sum() > 3 * FEW_STRIPES * lanes else FEW_STRIPES
    width = stripes // HALVES
    count = (((sizes + width - 1) // width).sum() + HALVES * lanes - 1) // (HALVES * lanes)
    size = (SYMBOLS * stripes + HALVES) * lanes
    bands = aligned_array(count * size, np.int8).reshape(count, size)
    bands[:, : -HALVES * lanes], bands[:, -HALVES * lanes :] = LOWEST_BYTE, 127
    owners = np.zeros((count, HALVES, lanes), np.int64)
    rounded = np.empty(SLOTS, np.int8)
    filled = 0
    for profile, start, stop in spans:
        for first in range(start, stop, width):
            band, half = filled // (HALVES * lanes), filled % HALVES
            lane = lanes - 1 - filled // HALVES % lanes
            owners[band, half, lane], filled = profile, filled + 1
            bands[band, (SYMBOLS * stripes + half) * lanes + lane] = bars[profile]
            for k in range(min(width, stop - first)):
                column, out = columns[first + k], bands[band, (half * width + k) * lanes + lane :]
                for slot in range(SLOTS):
                    rounded[slot] = as_byte(column[slot])
                for symbol in range(STOP):
                    out[np.uint64(symbol * stripes * lanes)] = rounded[symbol]
    return bands, owners


@kernel
def find_seeds(
    bands: np.ndarray, owners: np.ndarray, codes: np.ndarray, segments: np.ndarray
) -> np.ndarray:
    """`profile << 32 | segment` wherever a match ends above its bar. Some are repeated.

    A segment is (start, stop, whether it opens a protein, what that protein adds to each bar).
    """
    stripes = (bands.shape[1] // owners.shape[2] - HALVES) // SYMBOLS
    edges = np.full(len(codes), LOWEST_BYTE, np.int8)
    masks = np.empty((len(segments), HALVES), np.uint64)
    seeds, count = np.empty(1 << 16, np.int64), 0
    for band in range(len(bands)):
        _scan_band(bands[band], stripes, codes, segments, len(segments), edges, masks)
        flagged = np.flatnonzero(masks[:, 0] | masks[:, 1])
        most = count + len(flagged) * owners[band].size
        if most > len(seeds):
            grown = np.empty(2 * most, np.int64)  # untouched pages take no memory
            for k in range(count):
                grown[k] = seeds[k]
            seeds = grown
        for segment in flagged:
            last = -1
            for half in range(HALVES):
                mask = masks[segment, half]
                while mask:
                    profile = owners[band, half, _lowest_bit(mask)]
                    seeds[count] = profile << 32 | segment
                    count, last = count + (profile != last), profile
                    mask &= mask - np.uint64(1)
    return seeds[:count]
