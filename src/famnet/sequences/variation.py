"""Sequences made from others: for training, and as cases whose right answer is known."""

from functools import cache

import numpy as np

from famnet.sequences.alphabet import BACKGROUND, LETTERS, RESIDUES, blosum62
from famnet.sequences.packed import Packed, offsets_of

_QUANTILES = 1024


@cache
def _replacements() -> np.ndarray:
    """[letter, quantile]: the residues that replace a letter, as often as BLOSUM62 implies."""
    odds = BACKGROUND * 2 ** (blosum62() / 2)
    np.fill_diagonal(odds, 0)
    cumulative = np.cumsum(odds / odds.sum(1, keepdims=True), 1)
    table = np.repeat(np.arange(len(LETTERS), dtype=np.uint8)[:, None], _QUANTILES, 1)
    for residue, row in enumerate(cumulative):
        table[residue] = np.searchsorted(row, (np.arange(_QUANTILES) + 0.5) / _QUANTILES)
    return table


def mutated(sequences: Packed, rates: np.ndarray, rng: np.random.Generator) -> Packed:
    """Substitute about `rates[i]` of sequence i's residues."""
    counts = rng.binomial(sequences.lengths, rates)
    within = rng.random(counts.sum()) * np.repeat(sequences.lengths, counts)
    places = np.repeat(sequences.offsets[:-1], counts) + within.astype(np.int64)
    codes = sequences.codes.copy()
    codes[places] = _replacements()[codes[places], rng.integers(_QUANTILES, size=len(places))]
    return Packed(codes, sequences.offsets)


def cropped(
    sequences: Packed, rows: np.ndarray, lengths: np.ndarray, rng: np.random.Generator
) -> Packed:
    """A random stretch of each of `rows`, at most `lengths` long, rounded up."""
    lengths = np.ceil(lengths).astype(np.int64)
    spare = np.maximum(sequences.lengths[rows] - lengths, 0)
    start = (rng.random(len(rows)) * (spare + 1)).astype(np.int64)
    return sequences.cut(rows, start, start + lengths)


def shuffled(sequences: Packed, rng: np.random.Generator) -> Packed:
    """Each sequence with its residues in random order."""
    owners = np.repeat(np.arange(len(sequences)), sequences.lengths)
    order = np.argsort(owners + rng.random(len(owners)))
    return Packed(sequences.codes[order], sequences.offsets)


def low_complexity(lengths: np.ndarray, rng: np.random.Generator) -> Packed:
    """Runs of one residue, short repeats, and random sequences over a few residues."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    units = rng.integers(len(RESIDUES), size=(len(lengths), 8), dtype=np.uint8)
    periods, repeats = rng.integers(1, 9, len(lengths)), rng.random(len(lengths)) < 0.5
    places = np.where(repeats[owners], np.arange(len(owners)), rng.integers(840, size=len(owners)))
    return Packed(units[owners, places % periods[owners]], offsets_of(lengths))


def decoys(sequences: Packed, rng: np.random.Generator) -> Packed:
    """As many sequences that are no proteins: shuffled, reversed, or of low complexity."""
    mixed, backward, plain = np.split(np.arange(len(sequences)), len(sequences) * np.r_[2, 4] // 5)
    return Packed.join([
        shuffled(sequences.take(mixed), rng),
        sequences.take(backward).backward(),
        low_complexity(sequences.lengths[plain], rng),
    ])  # fmt: skip
