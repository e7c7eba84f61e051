"""Loops over packed sequences, where sequence i is `codes[offsets[i]:offsets[i + 1]]`."""

import numpy as np

from famnet.kernels.compiling import kernel


@kernel
def gather(codes: np.ndarray, starts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Copy the stretches that begin at `starts` to their places at `offsets`."""
    out = np.empty(offsets[-1], np.uint8)
    for i in range(len(starts)):
        source, target = codes[starts[i] :], out[offsets[i] : offsets[i + 1]]
        for k in range(len(target)):
            target[k] = source[k]
    return out


@kernel
def entropies(codes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The entropy of each sequence's composition, in bits."""
    bits, counts = np.zeros(len(offsets) - 1), np.empty(256, np.int32)
    for i in range(len(bits)):
        counts[:] = 0
        for code in codes[offsets[i] : offsets[i + 1]]:
            counts[code] += 1
        for count in counts[:32]:
            if count:
                share = count / (offsets[i + 1] - offsets[i])
                bits[i] -= share * np.log2(share)
    return bits


@kernel
def hashes(codes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each sequence."""
    values = np.empty(len(offsets) - 1, np.uint64)
    for i in range(len(values)):
        value = np.uint64(0xCBF29CE484222325)  # FNV-1a
        for code in codes[offsets[i] : offsets[i + 1]]:
            value = (value ^ np.uint64(code)) * np.uint64(0x100000001B3)
        values[i] = value
    return values
