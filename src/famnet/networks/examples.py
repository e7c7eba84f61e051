"""The stream of batches that a network is trained on."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from famnet.networks.settings import TrainingSettings
from famnet.sequences.packed import Packed, offsets_of
from famnet.sequences.variation import cropped, decoys, mutated

SHORTEST_CROP = 0.3  # of a protein's length
SHARPNESS = 2  # HMMER flattens its columns to reach distant homologs; members are more alike
QUANTILES = 64
BATCHES_AT_ONCE = 16


@dataclass(frozen=True)
class Emitter:
    """Makes up members of a family by drawing a residue from each column of its profile."""

    residues: np.ndarray  # [column, quantile]
    starts: np.ndarray

    @classmethod
    def of(cls, profiles: Iterable[np.ndarray], rng: np.random.Generator) -> "Emitter":
        tables = []
        for emissions in profiles:
            cumulative = np.cumsum(emissions**SHARPNESS, 1)
            cumulative = cumulative[:, :-1] / cumulative[:, -1:]
            points = (np.arange(QUANTILES) + rng.random((len(emissions), 1))) / QUANTILES
            tables.append((cumulative[:, None] < points[..., None]).sum(2, dtype=np.uint8))
        return cls(np.concatenate(tables), np.cumsum([0, *map(len, tables)]))

    def emit(self, families: np.ndarray, rng: np.random.Generator) -> Packed:
        lengths = np.diff(self.starts)[families]
        offsets = offsets_of(lengths)
        columns = np.arange(offsets[-1]) + np.repeat(self.starts[families] - offsets[:-1], lengths)
        draws = rng.integers(QUANTILES, size=len(columns), dtype=np.uint8)
        return Packed(self.residues.ravel().take(columns * QUANTILES + draws), offsets)


@dataclass(frozen=True)
class Examples:
    """Labelled proteins. The label `families` means none of them, and is given to decoys."""

    sequences: Packed
    labels: np.ndarray
    families: int
    emitter: Emitter | None = None

    def _varied(
        self, rows: np.ndarray, settings: TrainingSettings, rng: np.random.Generator
    ) -> tuple[Packed, np.ndarray]:
        labels, count = self.labels[rows], len(rows)
        sequences, places = self.sequences, rows
        if self.emitter and settings.emitted:
            made_up = rng.random(count) < settings.emitted
            parts = [sequences.take(rows[~made_up]), self.emitter.emit(labels[made_up], rng)]
            sequences, places = Packed.join(parts), np.argsort(np.argsort(made_up, kind="stable"))
        kept = np.where(rng.random(count) < settings.crops, rng.uniform(SHORTEST_CROP, 1, count), 1)
        lengths = np.minimum(sequences.lengths[places] * kept, settings.length)
        sequences = cropped(sequences, places, lengths, rng)
        if settings.substitutions:
            sequences = mutated(sequences, rng.uniform(0, settings.substitutions, count), rng)
        if settings.decoys:
            junk = np.flatnonzero(rng.random(count) < settings.decoys)
            places = np.arange(count)
            places[junk], labels[junk] = count + np.arange(len(junk)), self.families
            sequences = Packed.join([sequences, decoys(sequences.take(junk), rng)]).take(places)
        return sequences, labels

    def epoch(
        self, settings: TrainingSettings, rng: np.random.Generator
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Batches of one size, as (codes, offsets, labels). The first fills up the last."""
        count = len(self.labels)
        order = rng.permutation(count)
        if settings.balance:
            weights = np.cumsum(1 / np.bincount(self.labels)[self.labels] ** settings.balance)
            order = np.searchsorted(weights / weights[-1], (order + rng.random()) / count)
        size = settings.batch_size
        order = np.resize(order, math.ceil(count / size) * size)
        for first in range(0, len(order), size * BATCHES_AT_ONCE):
            rows = order[first : first + size * BATCHES_AT_ONCE]
            sequences, labels = self._varied(rows, settings, rng)
            for own, batch in sequences.batches(size):
                yield batch.codes, batch.offsets, labels[own]
