"""A motif as residue frequencies by position, and how alike two are."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from famnet.sequences.alphabet import BACKGROUND, RESIDUES

SHORTEST_OVERLAP = 6
CLEAR = 0.4  # the share that a residue needs to be in the consensus


@dataclass(frozen=True)
class Motif:
    name: str
    frequencies: np.ndarray  # [position, residue]
    sites: int

    @classmethod
    def of(cls, name: str, windows: np.ndarray) -> Self:
        """From residue codes as [site, position]. Any other code counts as the background."""
        counts = np.stack([(windows == code).sum(0) for code in range(len(RESIDUES))], 1)
        others = (len(windows) - counts.sum(1))[:, None] * BACKGROUND / BACKGROUND.sum()
        return cls(name, (counts + others) / len(windows), len(windows))

    @property
    def consensus(self) -> str:
        """The commonest residue at each position, or x if none is common."""
        letters = np.array(list(RESIDUES))[self.frequencies.argmax(1)]
        return "".join(np.where(self.frequencies.max(1) >= CLEAR, letters, "x"))

    @property
    def information(self) -> np.ndarray:
        """Bits at each position, less what so few sites would show by chance."""
        entropy = -(self.frequencies * np.log2(self.frequencies.clip(1e-9))).sum(1)
        chance = (len(RESIDUES) - 1) / (2 * np.log(2) * self.sites)
        return np.maximum(np.log2(len(RESIDUES)) - entropy - min(chance, 2), 0)


class Similarity(NamedTuple):
    similarity: float
    offset: int  # of the second motif's start from the first's


def likeness(first: Motif, second: Motif) -> Similarity:
    """The cosine between their departures from the background, at the best offset: 1 if equal.

    All of the shorter motif counts, so a small overlap scores little.
    """
    a, b = first.frequencies - BACKGROUND, second.frequencies - BACKGROUND
    if len(a) > len(b):
        similarity, offset = likeness(second, first)
        return Similarity(similarity, -offset)
    products, squares, least = a @ b.T, (b**2).sum(1), min(SHORTEST_OVERLAP, len(a))
    found = []
    for start in range(least - len(a), len(b) - least + 1):  # of a, along b
        norms = (a**2).sum() * squares[max(start, 0) : start + len(a)].sum()
        found.append(Similarity(float(products.trace(start) / np.sqrt(norms + 1e-12)), -start))
    return max(found)
