"""The cases that calibration learns from: validation proteins, and what is made of them."""

from typing import NamedTuple

import numpy as np

from famnet.model.calibration import OUTSIDERS
from famnet.sequences.packed import Packed, offsets_of
from famnet.sequences.variation import cropped, decoys, mutated

CASES, DECOYS = 1000, 3000
FRAGMENTS, DISTANT, FUSED = 0.2, 0.02, 0.02  # assumed shares of the members
JUNK = 0.01
SHORTEST_FRAGMENT = 0.25
MOST_MUTATED = 0.9  # substitutions per residue, which leaves about 40% identity
FEWEST_VALIDATION = 30


class Cases(NamedTuple):
    sequences: Packed
    truth: np.ndarray  # the family, or -1
    share: float
    hidden: np.ndarray | None = None


def relatives(sequences: Packed, labels: np.ndarray, rng: np.random.Generator) -> tuple:
    """Mutated copies, with their labels: members further from training than any at hand."""
    rows = rng.integers(len(labels), size=CASES // 4)
    rates = rng.uniform(0.2, MOST_MUTATED, len(rows))
    return mutated(sequences.take(rows), rates, rng), labels[rows]


def _fragments(sequences: Packed, rows: np.ndarray, rng: np.random.Generator) -> Packed:
    lengths = sequences.lengths[rows] * rng.uniform(SHORTEST_FRAGMENT, 0.9, len(rows))
    return cropped(sequences, rows, np.ceil(lengths).astype(np.int64), rng)


def _fused(sequences: Packed, rows: np.ndarray, rng: np.random.Generator) -> Packed:
    """Each protein followed by something of no family: another one, reversed."""
    count = len(rows)
    tails = sequences.take(rng.integers(len(sequences), size=count)).backward()
    alternating = np.arange(2 * count).reshape(2, count).T.ravel()
    both = Packed.join([sequences.take(rows), tails]).take(alternating)
    return Packed(both.codes, offsets_of(both.lengths.reshape(count, 2).sum(1)))


def protein_cases(
    sequences: Packed, labels: np.ndarray, background: Packed | None, rng: np.random.Generator
) -> list[Cases]:
    """Members and outsiders, whole and in part. The first kind is the proteins as given."""

    def draw(total: int, count: int) -> np.ndarray:
        return np.resize(rng.permutation(total), count)

    def outsiders(source: Packed, hidden: np.ndarray | None, share: float) -> list[Cases]:
        whole, part = draw(len(source), min(len(source), CASES)), draw(len(source), CASES // 2)
        return [
            Cases(
                made, np.full(len(rows), -1), share * own, None if hidden is None else hidden[rows]
            )
            for made, rows, own in (
                (source.take(whole), whole, 1 - FRAGMENTS),
                (_fragments(source, part, rng), part, FRAGMENTS),
            )
        ]

    members, part, fused = (
        1 - OUTSIDERS,
        draw(len(labels), CASES // 2),
        draw(len(labels), CASES // 10),
    )
    cases = [
        Cases(sequences, labels, members * (1 - FRAGMENTS - DISTANT - FUSED)),
        Cases(*relatives(sequences, labels, rng), members * DISTANT),
        Cases(_fragments(sequences, part, rng), labels[part], members * FRAGMENTS),
        Cases(_fused(sequences, fused, rng), labels[fused], members * FUSED),
    ]
    if background is None:
        return cases + outsiders(sequences, labels, OUTSIDERS)
    return (
        cases
        + outsiders(sequences, labels, OUTSIDERS / 4)
        + outsiders(background, None, OUTSIDERS * 3 / 4)
    )


def junk_cases(sequences: Packed, rng: np.random.Generator) -> Cases:
    rows = rng.integers(len(sequences), size=DECOYS)
    kept = np.where(rng.random(DECOYS) < FRAGMENTS, rng.random(DECOYS), 1)
    lengths = np.ceil(sequences.lengths[rows] * kept).astype(np.int64)
    return Cases(decoys(cropped(sequences, rows, lengths, rng), rng), np.full(DECOYS, -1), JUNK)
