"""Loops over packed sequences, where sequence i is `codes[offsets[i]:offsets[i + 1]]`."""

from typing import Any

import numpy as np

from famnet.kernels.compiling import inline, kernel

WORDS = 1 << 15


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


@inline
def _word(codes: np.ndarray, i: Any) -> Any:
    """The three residues from i on, as a number below WORDS."""
    return (
        np.uint64(codes[i]) << np.uint64(10)
        | np.uint64(codes[i + 1]) << np.uint64(5)
        | np.uint64(codes[i + 2])
    )


@kernel
def shared_words(
    first: tuple, second: tuple, firsts: np.ndarray, seconds: np.ndarray
) -> np.ndarray:
    """How many 3-mers of sequence `seconds[i]` occur in sequence `firsts[i]`. Sort by `firsts`."""
    marks, shared = np.full(WORDS, -1, np.int32), np.zeros(len(firsts), np.int32)
    for pair in range(len(firsts)):
        row = firsts[pair]
        if pair == 0 or row != firsts[pair - 1]:
            for i in range(first[1][row], first[1][row + 1] - 2):
                marks[_word(first[0], i)] = row
        codes, count = second[0][second[1][seconds[pair]] : second[1][seconds[pair] + 1]], 0
        for i in range(len(codes) - 2):
            count += marks[_word(codes, i)] == row
        shared[pair] = count
    return shared


@kernel
def repeats(codes: np.ndarray, offsets: np.ndarray, reach: int, shortest: int) -> np.ndarray:
    """A mask of the stretches in which most 3-mers have already occurred within `reach` residues.

    A stretch counts once such 3-mers outnumber the others by `shortest`.
    """
    seen, masked = np.full(WORDS, -reach, np.int32), np.zeros(len(codes), np.bool_)
    for row in range(len(offsets) - 1):
        lead, most, start = 0, 0, offsets[row]
        for i in range(offsets[row], offsets[row + 1] - 2):
            word = _word(codes, i)
            lead += 1 if seen[word] >= max(i - reach + 1, offsets[row]) else -1
            seen[word] = i
            if lead <= 0 or lead < most - shortest:
                lead, most, start = 0, 0, i
            elif lead > most:
                most = lead
                if lead >= shortest:
                    masked[start : i + 3], start = True, i
    return masked
