"""The third screen: the Forward score, which is HMMER's score before its correction for bias."""

import numpy as np

from famnet.kernels.columns import entry_bits
from famnet.kernels.compiling import inline, kernel
from famnet.kernels.simd import aligned_array
from famnet.kernels.striped import STATES, advance, pack, packed_size, shape_of

RESCALED_ABOVE = 1e10


@inline
def _score(profile: np.ndarray, columns: int, codes: np.ndarray, state: np.ndarray) -> float:
    stripes, length = shape_of(columns, profile)[1], len(codes)
    loop, move = length / (length + 3), 3 / (length + 3)
    entry = move * 2.0 ** entry_bits(columns)
    before, ended, scale, begin = 1.0, 0.0, 0.0, entry
    state[:] = 0
    for code in codes:
        ending = advance(profile, code, stripes, state, state, np.float32(begin))
        # A further hit may start one row late, so that the next row need not wait for this sum.
        before *= loop
        begin = (before + ended) * entry
        ended = ended * loop + ending / 2
        if ending > RESCALED_ABOVE:
            for k in range(len(state)):
                state[k] /= ending
            before, ended, begin = before / ending, ended / ending, ended / ending * entry
            scale += np.log2(np.float64(ending))
    null = length * np.log2(length / (length + 1)) - np.log2(length + 1)
    return np.log2(ended * move + 1e-300) + scale - null


@kernel
def forward_scores(library: tuple, sequences: tuple, pairs: tuple, odds: np.ndarray) -> np.ndarray:
    """Bits of sequence `rows[i]` against `profiles[i]`, where `pairs` is (profiles, rows).

    `library` is (columns, offsets) and `sequences` is (codes, offsets). Sort the pairs by profile.
    """
    (columns, starts), (codes, offsets), (profiles, rows) = library, sequences, pairs
    longest = 1
    for number in profiles:
        longest = max(longest, starts[number + 1] - starts[number])
    packed = aligned_array(packed_size(longest, odds), np.float32)
    state, bits = aligned_array(len(packed), np.float32), np.empty(len(rows), np.float32)
    for i in range(len(rows)):
        profile = columns[starts[profiles[i]] : starts[profiles[i] + 1]]
        if i == 0 or profiles[i] != profiles[i - 1]:
            pack(profile, odds, packed)
        lanes, stripes = shape_of(len(profile), odds)
        sequence = codes[offsets[rows[i]] : offsets[rows[i] + 1]]
        bits[i] = _score(packed, len(profile), sequence, state[: (STATES * stripes + 1) * lanes])
    return bits
