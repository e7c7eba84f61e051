"""The cases that calibration learns from: validation proteins, and what is made of them."""

from typing import NamedTuple

import numpy as np

from famnet.sequences.packed import Packed, offsets_of
from famnet.sequences.variation import cropped, decoys, mutated

OUTSIDERS = 0.5  # the share of proteins that is assumed to belong to none of the families
CASES = 1000
DECOYS = 3000
MOST_BACKGROUND = 10_000
FRAGMENTS = 0.2  # the assumed share of members that are fragments
DISTANT = 0.02  # that are far from all training proteins
FUSED = 0.02  # that are fused to something else
JUNK = 0.01
SHORTEST_FRAGMENT = 0.25
MOST_MUTATED = 0.9  # substitutions per residue, which leaves about 40% identity
FEWEST_VALIDATION = 30


class CaseGroup(NamedTuple):
    """One kind of case, and its assumed share of all sequences."""

    sequences: Packed
    truth: np.ndarray  # the family, or -1
    share: float
    excluded: np.ndarray | None = None
    forbidden: bool = False  # these must almost never get a family


def relatives(
    sequences: Packed, labels: np.ndarray, rng: np.random.Generator
) -> tuple[Packed, np.ndarray]:
    """Mutated copies, with their labels: members further from training than any at hand."""
    rows = rng.integers(len(labels), size=CASES // 4)
    rates = rng.uniform(0.2, MOST_MUTATED, len(rows))
    return mutated(sequences.take(rows), rates, rng), labels[rows]


def _fragments(sequences: Packed, rows: np.ndarray, rng: np.random.Generator) -> Packed:
    lengths = sequences.lengths[rows] * rng.uniform(SHORTEST_FRAGMENT, 0.9, len(rows))
    return cropped(sequences, rows, lengths, rng)


def _fused(sequences: Packed, rows: np.ndarray, rng: np.random.Generator) -> Packed:
    """Each protein followed by something of no family: another one, reversed."""
    count = len(rows)
    tails = sequences.take(rng.integers(len(sequences), size=count)).backward()
    alternating = np.arange(2 * count).reshape(2, count).T.ravel()
    both = Packed.join([sequences.take(rows), tails]).take(alternating)
    return Packed(both.codes, offsets_of(both.lengths.reshape(count, 2).sum(1)))


def _draw(sequences: Packed, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows in random order. None is repeated until all have been drawn."""
    return np.resize(rng.permutation(len(sequences)), count)


def _members(sequences: Packed, labels: np.ndarray, rng: np.random.Generator) -> list[CaseGroup]:
    share = 1 - OUTSIDERS
    part = _draw(sequences, CASES // 2, rng)
    fused = _draw(sequences, CASES // 10, rng)
    return [
        CaseGroup(sequences, labels, share * (1 - FRAGMENTS - DISTANT - FUSED)),
        CaseGroup(*relatives(sequences, labels, rng), share * DISTANT),
        CaseGroup(_fragments(sequences, part, rng), labels[part], share * FRAGMENTS),
        CaseGroup(_fused(sequences, fused, rng), labels[fused], share * FUSED),
    ]


def _outsiders(
    sequences: Packed, labels: np.ndarray | None, share: float, rng: np.random.Generator
) -> list[CaseGroup]:
    """With `labels` they are made up: each protein is scored with its own family excluded."""
    real = labels is None
    whole = _draw(sequences, min(len(sequences), MOST_BACKGROUND if real else CASES), rng)
    part = _draw(sequences, CASES // 2, rng)
    return [
        CaseGroup(
            made,
            np.full(len(rows), -1),
            share * fraction,
            None if labels is None else labels[rows],
            real,
        )
        for made, rows, fraction in (
            (sequences.take(whole), whole, 1 - FRAGMENTS),
            (_fragments(sequences, part, rng), part, FRAGMENTS),
        )
    ]


def _junk(sequences: Packed, rng: np.random.Generator) -> CaseGroup:
    rows = _draw(sequences, DECOYS, rng)
    kept = np.where(rng.random(DECOYS) < FRAGMENTS, rng.random(DECOYS), 1)
    junk = decoys(cropped(sequences, rows, sequences.lengths[rows] * kept, rng), rng)
    return CaseGroup(junk, np.full(DECOYS, -1), JUNK, forbidden=True)


def all_cases(
    sequences: Packed, labels: np.ndarray, background: Packed | None, rng: np.random.Generator
) -> list[CaseGroup]:
    """The first kind is the proteins as given."""
    made_up = OUTSIDERS if background is None else OUTSIDERS / 4
    cases = _members(sequences, labels, rng) + _outsiders(sequences, labels, made_up, rng)
    if background is not None:
        cases += _outsiders(background, None, OUTSIDERS - made_up, rng)
    return [*cases, _junk(sequences, rng)]
