"""The stream of batches that a network is trained on."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from famnet.networks.hyperparameters import LoopSettings, TrainingSettings
from famnet.sequences.packed import Packed, offsets_of
from famnet.sequences.variation import cropped, decoys, mutated

SHORTEST_CROP = 0.3  # of a protein's length
SHARPNESS = 2  # HMMER flattens its columns to reach distant homologs; members are more alike
QUANTILES = 64
BATCHES_AT_ONCE = 16
Batch = tuple[np.ndarray, ...]  # a network's inputs, then the labels


@dataclass(frozen=True)
class Emitter:
    """Makes up members of a family by drawing a residue from each column of its profile."""

    residues: np.ndarray  # [column, quantile]
    starts: np.ndarray

    @classmethod
    def of(cls, profiles: Iterable[np.ndarray], rng: np.random.Generator) -> "Emitter":
        """From each profile's emission probabilities, as [column, residue]."""
        tables = []
        for emissions in profiles:
            cumulative = np.cumsum(emissions**SHARPNESS, 1)
            cumulative = cumulative[:, :-1] / cumulative[:, -1:]
            points = (np.arange(QUANTILES) + rng.random((len(emissions), 1))) / QUANTILES
            tables.append((cumulative[:, None] < points[..., None]).sum(2, dtype=np.uint8))
        return cls(np.concatenate(tables), np.cumsum([0, *map(len, tables)]))

    def emit(self, families: np.ndarray, rng: np.random.Generator) -> Packed:
        """One made-up member for each of `families`."""
        lengths = np.diff(self.starts)[families]
        offsets = offsets_of(lengths)
        columns = np.arange(offsets[-1]) + np.repeat(self.starts[families] - offsets[:-1], lengths)
        draws = rng.integers(QUANTILES, size=len(columns), dtype=np.uint8)
        return Packed(self.residues.ravel().take(columns * QUANTILES + draws), offsets)


class ExampleSource(ABC):
    labels: np.ndarray
    families: int

    @abstractmethod
    def _batches(
        self, rows: np.ndarray, settings: Any, rng: np.random.Generator | None
    ) -> Iterator[Batch]:
        """`rows` in their order. With `rng` they are varied, as far as the settings ask."""

    def plain(self, settings: LoopSettings) -> Iterator[Batch]:
        """Batches of the examples as they are, in order."""
        return self._batches(np.arange(len(self.labels)), settings, None)

    def epoch(self, settings: LoopSettings, rng: np.random.Generator) -> Iterator[Batch]:
        """Batches of one size. The first fills up the last."""
        count = len(self.labels)
        order = rng.permutation(count)
        if settings.balance:
            weights = np.cumsum(1 / np.bincount(self.labels)[self.labels] ** settings.balance)
            order = np.searchsorted(weights / weights[-1], (order + rng.random()) / count)
        size = settings.batch_size
        order = np.resize(order, math.ceil(count / size) * size)
        for first in range(0, len(order), size * BATCHES_AT_ONCE):
            yield from self._batches(order[first : first + size * BATCHES_AT_ONCE], settings, rng)


@dataclass(frozen=True)
class Embeddings(ExampleSource):
    vectors: np.ndarray
    labels: np.ndarray
    families: int

    def _batches(
        self, rows: np.ndarray, settings: LoopSettings, rng: np.random.Generator | None
    ) -> Iterator[Batch]:
        for places in np.split(rows, range(settings.batch_size, len(rows), settings.batch_size)):
            yield self.vectors[places], self.labels[places]


@dataclass(frozen=True)
class Examples(ExampleSource):
    """Labelled proteins. The label `families` means none of them, and is given to decoys.

    `sources` has each protein's profile in the emitter, or -1. By default that is its label.
    """

    sequences: Packed
    labels: np.ndarray
    families: int
    emitter: Emitter | None = None
    sources: np.ndarray | None = None

    def _varied(
        self, rows: np.ndarray, settings: TrainingSettings, rng: np.random.Generator
    ) -> tuple[Packed, np.ndarray]:
        labels, count = self.labels[rows], len(rows)
        sequences, places = self.sequences, rows
        if self.emitter and settings.emitted:
            sources = labels if self.sources is None else self.sources[rows]
            made_up = (rng.random(count) < settings.emitted) & (sources >= 0)
            parts = [sequences.take(rows[~made_up]), self.emitter.emit(sources[made_up], rng)]
            sequences, places = Packed.join(parts), np.argsort(np.argsort(made_up, kind="stable"))
        if settings.truncates:
            sequences, places = sequences.cut(places, 0, settings.length), np.arange(count)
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

    def _batches(
        self, rows: np.ndarray, settings: LoopSettings, rng: np.random.Generator | None
    ) -> Iterator[Batch]:
        if rng and isinstance(settings, TrainingSettings):
            sequences, labels = self._varied(rows, settings, rng)
        else:
            sequences, labels = self.sequences.take(rows), self.labels[rows]
        for places, batch in sequences.batches(settings.batch_size):
            yield batch.codes, batch.offsets, labels[places]
