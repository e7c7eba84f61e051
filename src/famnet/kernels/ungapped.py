"""The best ungapped stretch of a protein against a profile HMM, in bits: a cheap first look.

Scores are bytes, in thirds of a bit, rounded as in HMMER's first filter. Sums count up from the
lowest byte, so saturation restarts a stretch that falls below zero, and caps one at 85 bits.
A profile is cut into bands whose striped columns stay in registers for the whole protein.
"""

from functools import reduce
from typing import Any

import numba
import numpy as np

from famnet.kernels.compiling import cgutils, inline, intrinsic, kernel
from famnet.kernels.simd import INT64, Vectors, aligned_zeros, int16_lanes, pointers
from famnet.kernels.viterbi import SYMBOLS, ending_bits, entry_bits

UNIT = 3
LOWEST = -128
MOST_STRIPES = 12  # AVX2 has 16 registers


@intrinsic
def _best_in_band(  # type: ignore[no-untyped-def]
    typing, band, stripes, codes, length, edges, follows, continues
) -> Any:
    """`edges` hands each row's last column from one band to the next. Its row 0 stays LOWEST."""

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> Any:
        band, stripes, codes, length, edges, follows, continues = pointers(
            context, b, signature, arguments
        )
        v = Vectors(context, b, bits=8)
        best = v.variable(LOWEST)

        def scan(size: int) -> None:
            cells = [v.variable(LOWEST) for _ in range(size)]
            with cgutils.for_range(b, length) as loop:
                code = b.zext(b.load(b.gep(codes, [loop.index])), INT64)
                known = b.icmp_unsigned("<", code, INT64(SYMBOLS))
                row = v.row(band, b.select(known, code, INT64(SYMBOLS - 1)), size)
                *before, last = map(b.load, cells)
                entering = v.load(edges, b.mul(b.add(loop.index, INT64(1)), follows))
                v.store(last, edges, b.add(b.mul(loop.index, continues), INT64(1)))
                before.insert(0, v.shifted(last, 1, entering))
                sums = [v.saturated_sum(x, v.load(row, k)) for k, x in enumerate(before)]
                for total, cell in zip(sums, cells, strict=True):
                    b.store(total, cell)
                b.store(v.larger(b.load(best), reduce(v.larger, sums)), best)

        for size in range(1, MOST_STRIPES + 1):
            with b.if_then(b.icmp_signed("==", stripes, INT64(size))):
                scan(size)
        return v.largest_lane(b.load(best))

    size = numba.int64
    return numba.int8(band, size, codes, size, edges, size, size), emit


@inline
def _layout(columns: Any) -> tuple:
    """The bands of a profile, the stripes of each, and the lanes of a stripe."""
    lanes = 2 * int16_lanes()
    vectors = (columns + lanes - 1) // lanes
    bands = (vectors + MOST_STRIPES - 1) // MOST_STRIPES
    return bands, (vectors + bands - 1) // bands, lanes


@kernel
def packed_sizes(columns: np.ndarray) -> np.ndarray:
    """How many bytes `pack` fills for each profile, in whole cache lines."""
    bands, stripes, lanes = _layout(columns)
    return bands * SYMBOLS * stripes * lanes


@kernel
def pack(emissions: np.ndarray, out: np.ndarray) -> None:
    """From log2 odds [columns, SYMBOLS]."""
    _, stripes, lanes = _layout(len(emissions))
    out[:] = LOWEST
    for column in range(len(emissions)):
        band, place = divmod(column, stripes * lanes)
        lane, stripe = divmod(place, stripes)
        for symbol in range(SYMBOLS):
            steps = np.rint(max(emissions[column, symbol] * UNIT, LOWEST))
            out[((band * SYMBOLS + symbol) * stripes + stripe) * lanes + lane] = np.int8(steps)


@kernel
def score_pairs(profiles: tuple, sequences: tuple, pairs: tuple) -> np.ndarray:
    """As `viterbi.score_pairs`, for one hit without gaps."""
    (packed, packed_at, columns), (codes, offsets) = profiles, sequences
    families, rows, order = pairs
    bits, longest = np.empty(len(rows), np.float32), 1
    for row in rows:
        longest = max(longest, offsets[row + 1] - offsets[row])
    edges = aligned_zeros((1 + longest) * int16_lanes()).view(np.int8)
    edges[: 2 * int16_lanes()] = LOWEST
    for i in order:
        family, sequence, best = families[i], codes[offsets[rows[i]] : offsets[rows[i] + 1]], LOWEST
        bands, stripes, lanes = _layout(columns[family])
        for k in range(bands):
            band = packed[packed_at[family] + k * SYMBOLS * stripes * lanes :]
            best = max(
                best,
                _best_in_band(band, stripes, sequence, len(sequence), edges, k > 0, k + 1 < bands),
            )
        costs = entry_bits(columns[family], len(sequence)) - 1 + ending_bits(len(sequence))
        bits[i] = (best - LOWEST) / UNIT + costs
    return bits
