"""A dataset as the stages see it: encoded, numbered, and with validation proteins marked."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from famnet.datasets.dataset import Dataset
from famnet.datasets.folds import shuffled_by_family, validation_proteins
from famnet.sequences.packed import Packed


@dataclass(frozen=True)
class TrainingSet:
    """Every stage makes the same one from the same dataset and seed."""

    families: pd.DataFrame
    sequences: Packed
    labels: np.ndarray
    held_out: np.ndarray
    ids: pd.Series
    aligned: pd.Series | None
    seed: int

    @classmethod
    def of(cls, dataset: Dataset, seed: int) -> "TrainingSet":
        """Encode a dataset, and choose its validation proteins."""
        proteins = dataset.proteins
        labels, names = pd.factorize(proteins.family, sort=True)
        families = (
            dataset.families.set_index("family").loc[names].rename_axis("family").reset_index()
        )
        sequences = Packed.of(proteins.sequence)
        families["proteins"] = np.bincount(labels)
        families["length"] = pd.Series(sequences.lengths).groupby(labels).median()
        families["entropy"] = pd.Series(sequences.entropies()).groupby(labels).min()
        # A protein with a twin in training would make the model look surer than it is.
        unique = ~pd.Series(sequences.hashes()).duplicated(keep=False).to_numpy()
        held_out = validation_proteins(labels, unique, seed)
        return cls(
            families, sequences, labels, held_out, proteins.id, proteins.get("aligned"), seed
        )

    def part(self, rows: np.ndarray) -> tuple[Packed, np.ndarray]:
        """The sequences and labels of a mask of proteins."""
        return self.sequences.take(np.flatnonzero(rows)), self.labels[rows]

    @cached_property
    def members(self) -> list[np.ndarray]:
        """Each family's rows, in a seeded order, so that the first few are a fair sample."""
        order = shuffled_by_family(self.labels, self.seed)
        return np.split(order, self.families.proteins.cumsum().to_numpy()[:-1])

    def checksum(self) -> str:
        """The SHA-256 of the names, labels and sequences."""
        digest = hashlib.sha256("\n".join(self.families.family).encode())
        for array in self.labels, self.sequences.offsets, self.sequences.codes:
            digest.update(array.data)
        return digest.hexdigest()
