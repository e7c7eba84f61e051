"""Many sequences in two flat arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from famnet.kernels import residues
from famnet.sequences.alphabet import DECODE, ENCODE, LETTERS

SYMBOLS = len(LETTERS)
REPEAT_REACH = 40  # residues
SHORTEST_REPEAT = 30
SHORTEST_REST = 50


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each sequence starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def numbered_copies(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row i `counts[i]` times, and each copy's number: for cutting sequences into pieces."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - offsets_of(counts)[rows]


@dataclass(frozen=True)
class Packed:
    """Sequence i is `codes[offsets[i]:offsets[i + 1]]`."""

    codes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, sequences: Iterable[str]) -> Self:
        """Encode cleaned, upper-case sequences."""
        codes, lengths = bytearray(), []
        for sequence in sequences:
            codes += sequence.encode().translate(ENCODE)
            lengths.append(len(sequence))
        return cls(np.frombuffer(codes, np.uint8), offsets_of(np.array(lengths, np.int64)))

    @classmethod
    def join(cls, parts: list["Packed"]) -> Self:
        """One after another."""
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.codes for part in parts]), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.codes[self.offsets[row] : self.offsets[row + 1]]

    @cached_property
    def lengths(self) -> np.ndarray:
        """The residues in each sequence."""
        return np.diff(self.offsets)

    def entropies(self) -> np.ndarray:
        """The entropy of each sequence's composition, in bits."""
        return residues.entropies(self.codes, self.offsets)

    def hashes(self) -> np.ndarray:
        """Equal sequences have equal hashes."""
        return residues.hashes(self.codes, self.offsets)

    def without_repeats(self) -> "Packed":
        """Each sequence without its masked and repetitive stretches, unless too little is left."""
        masked = residues.repeats(self.codes, self.offsets, REPEAT_REACH, SHORTEST_REPEAT)
        if not masked.any():
            return self
        left = np.diff(np.r_[0, np.cumsum(~masked)][self.offsets])
        masked &= np.repeat(left >= SHORTEST_REST, self.lengths)
        return Packed(
            self.codes[~masked], offsets_of(np.where(left >= SHORTEST_REST, left, self.lengths))
        )

    def text(self, row: int) -> str:
        """One sequence as letters."""
        return self[row].tobytes().translate(DECODE).decode()

    def backward(self) -> "Packed":
        """Each sequence read from its end."""
        flipped = Packed(self.codes[::-1].copy(), offsets_of(self.lengths[::-1]))
        return flipped.take(np.arange(len(self))[::-1])

    def batches(self, size: int) -> Iterator[tuple[slice, "Packed"]]:
        """Runs of `size` sequences with their rows. The codes are not copied."""
        for start in range(0, len(self), size):
            offsets = self.offsets[start : start + size + 1]
            batch = Packed(self.codes[offsets[0] : offsets[-1]], offsets - offsets[0])
            yield slice(start, start + size), batch

    def heads(self, length: int) -> "Packed":
        """The first `length` residues of each sequence."""
        return self.cut(np.arange(len(self)), 0, length)

    def take(self, rows: np.ndarray) -> "Packed":
        """The sequences of `rows`, in that order."""
        return self.cut(rows, 0, self.lengths[rows])

    def cut(self, rows: np.ndarray, start: np.ndarray | int, stop: np.ndarray | int) -> "Packed":
        """Residues `start:stop` of each of `rows`, as far as there are any."""
        stop = np.clip(stop, 0, self.lengths[rows])
        start = np.clip(start, 0, stop)
        offsets = offsets_of(stop - start)
        return Packed(
            residues.gather(self.codes, self.offsets[:-1][rows] + start, offsets), offsets
        )
