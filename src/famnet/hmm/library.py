"""Profile HMMs with an index, and with their scores in the form that the kernels read."""

import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from io import BytesIO
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from famnet.kernels.columns import MM, SLOTS, STOP, UNIT
from famnet.sequences import alphabet
from famnet.sequences.packed import offsets_of

# HMMER's fits of chance scores: location and slope for the MSV, Viterbi and Forward scores.
# A cut-off has a sequence score and a domain score. What a profile lacks is NaN.
INDEX = np.dtype([
    ("length", "i8"), ("size", "i8"), ("msv", "f8", 2), ("viterbi", "f8", 2), ("forward", "f8", 2),
    ("gathering", "f4", 2), ("trusted", "f4", 2), ("noise", "f4", 2),
])  # fmt: skip
UNSET = -99999  # HMMER's mark for a missing number
LOWEST_BITS = -128
PROFILES_AT_ONCE = 32


@cache
def amino() -> Any:
    """pyhmmer's protein alphabet."""
    from pyhmmer import easel

    return easel.Alphabet.amino()


@cache
def background_frequencies() -> np.ndarray:
    """The residue frequencies of HMMER's null model."""
    from pyhmmer import plan7

    return np.array(plan7.Background(amino()).residue_frequencies)


def column_scores(emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Columns for the kernels, from probabilities. X, B, Z and J score as their residues' mean."""
    shares = alphabet.one_hot()[:, : alphabet.UNKNOWN]
    shares[alphabet.UNKNOWN] = 1
    shares *= background_frequencies()
    bits = np.full((len(emissions), SLOTS), LOWEST_BITS, np.float32)
    with np.errstate(divide="ignore"):
        residues = np.maximum(np.log2(emissions / background_frequencies()), LOWEST_BITS)
        bits[:, MM:] = np.maximum(np.log2(transitions), LOWEST_BITS)
    bits[:, : alphabet.UNKNOWN] = residues
    ambiguous = shares[alphabet.UNKNOWN :]
    bits[:, alphabet.UNKNOWN : STOP] = np.einsum(
        "cr,lr->cl", residues, ambiguous / ambiguous.sum(1, keepdims=True)
    )
    return np.rint(bits * UNIT).astype(np.int16)


def binary(hmm: Any) -> bytes:
    """A profile in HMMER's binary format."""
    hmm.write(file := BytesIO(), binary=True)
    return file.getvalue()


def read_binary(data: Any) -> Any:
    """The first profile in some bytes."""
    from pyhmmer import plan7

    with plan7.HMMFile(BytesIO(data), alphabet=amino()) as file:
        return file.read()


class Prepared(NamedTuple):
    """Some profiles' part of a library. `labels` has each one's name, accession and description."""

    index: np.ndarray  # type: ignore[assignment]
    labels: list[tuple[str, str, str]]
    columns: np.ndarray


def prepare(hmms: Iterable[Any]) -> Iterator[tuple[list[Any], Prepared]]:
    """Groups of profiles, each with its part of a library."""
    hmms = iter(hmms)
    while group := list(islice(hmms, PROFILES_AT_ONCE)):
        # `m_mu` and its like fail in pyhmmer 0.12.
        numbers = np.array(
            [np.r_[h.evalue_parameters.as_vector(), h.cutoffs.as_vector()] for h in group]
        )
        numbers[numbers == UNSET] = np.nan
        index = np.zeros(len(group), INDEX)
        index["length"] = [hmm.M for hmm in group]
        for name, values in zip((INDEX.names or ())[2:], np.split(numbers, 6, 1), strict=True):
            index[name] = values
        emissions = np.concatenate([np.asarray(hmm.match_emissions)[1:] for hmm in group])
        transitions = np.concatenate(
            [np.asarray(hmm.transition_probabilities)[1:] for hmm in group]
        )
        labels = [(hmm.name, hmm.accession or "", hmm.description or "") for hmm in group]
        yield group, Prepared(index, labels, column_scores(emissions, transitions))


class Library:
    """Profile i is `columns[offsets[i]:offsets[i + 1]]`, or `hmm(i)` for pyhmmer."""

    def __init__(
        self, prepared: Prepared, hmm: Callable[[int], Any], mapping: mmap.mmap | None = None
    ) -> None:
        self.index, self.labels, self.columns = prepared
        self.lengths = self.index["length"].copy()
        self.offsets, self.hmm, self._mapping = offsets_of(self.lengths), hmm, mapping

    @classmethod
    def of(cls, hmms: Sequence[Any], read: Callable[[Any], Any] = lambda hmm: hmm) -> "Library":
        """A library in memory. `read` turns each of `hmms` into pyhmmer's HMM."""
        parts = [part for _, part in prepare(map(read, hmms))]
        index, labels, columns = zip(*parts, strict=True)
        whole = Prepared(np.concatenate(index), list(chain(*labels)), np.concatenate(columns))
        whole.columns.flags.writeable = False  # like a mapped one, so that kernels compile once
        return cls(whole, lambda number: read(hmms[number]))

    def __len__(self) -> int:
        return len(self.index)

    def release(self, profiles: range) -> None:
        """Let the system take back the memory of some profiles' columns, if they are on disk."""
        if self._mapping is not None:
            start, stop = self.offsets[[profiles.start, profiles.stop]] * self.columns.strides[0]
            start -= start % mmap.PAGESIZE
            self._mapping.madvise(mmap.MADV_DONTNEED, start, stop - start)
