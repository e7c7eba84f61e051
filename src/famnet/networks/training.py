"""The training loop that every network shares."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from famnet.errors import FamnetError
from famnet.networks.graph import GraphedStep
from famnet.networks.settings import TrainingSettings
from famnet.runtime import progress
from famnet.sequences.packed import Packed
from famnet.sequences.variation import cropped, mutated

SHORTEST_CROP = 0.3  # of a protein's length
VIEWS_PER_FAMILY, FEWEST_VIEWS, FEWEST_EPOCHS = 2000, 100_000, 5


def default_epochs(proteins: int, families: int) -> int:
    """Families, not proteins, are what must be learned: each gets about as many examples."""
    views = max(VIEWS_PER_FAMILY * families, FEWEST_VIEWS)
    return max(FEWEST_EPOCHS, math.ceil(views / proteins))


def _epoch(
    sequences: Packed, labels: np.ndarray, settings: TrainingSettings, rng: np.random.Generator
) -> Iterator[tuple[Tensor, ...]]:
    """Batches of one size, as (codes, offsets, labels): the last is filled up from the first."""
    count = len(labels)
    order = rng.permutation(count)
    if settings.balance:
        weights = np.cumsum(np.bincount(labels)[labels] ** -settings.balance)
        order = np.searchsorted(weights / weights[-1], (order + rng.random()) / count)
    size = min(settings.batch_size, count)
    for rows in np.resize(order, (math.ceil(count / size), size)):
        lengths = sequences.lengths[rows]
        if settings.crops:
            kept = np.where(rng.random(size) < settings.crops, rng.uniform(SHORTEST_CROP, 1, size), 1)
            lengths = np.ceil(lengths * kept).astype(np.int64)
        batch = cropped(sequences, rows, np.minimum(lengths, settings.length), rng)
        if settings.substitutions:
            batch = mutated(batch, rng.uniform(0, settings.substitutions, size), rng)
        yield tuple(map(torch.from_numpy, (batch.codes, batch.offsets, labels[rows])))


class Trainer:
    """Fits `network(codes, offsets) -> logits`. L2 acts on `network.head.output.weight`."""

    def __init__(self, network: Any, settings: TrainingSettings, device: torch.device) -> None:
        self.network, self.settings, self.device = network.to(device).train(), settings, device
        graphed = network.graphable
        last = network.head.output.weight
        others = [p for p in network.parameters() if p.requires_grad and p is not last]
        self.rate = torch.tensor(settings.learning_rate, device=device)
        self.optimiser = torch.optim.Adam(
            [{"params": others}, {"params": [last], "weight_decay": 2 * settings.l2}],
            lr=self.rate,
            fused=True,
            capturable=graphed,
        )
        self.loss = torch.zeros((), device=device)
        self.step: Callable[..., None] = self._step
        if graphed:
            self.step = GraphedStep(self._step, settings.batch_size * settings.length, device)

    def _step(self, *batch: Tensor) -> None:
        codes, offsets, labels = (tensor.to(self.device) for tensor in batch)
        self.optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(
            self.network(codes, offsets).float(),
            labels,
            label_smoothing=self.settings.label_smoothing,
        )
        loss.backward()
        self.optimiser.step()
        self.loss += loss.detach()

    def fit(self, sequences: Packed, labels: np.ndarray, seed: int) -> list[float]:
        """Train, and give each epoch's mean cross-entropy."""
        settings, rng = self.settings, np.random.default_rng(seed)
        epochs = settings.epochs or default_epochs(len(labels), int(labels.max()) + 1)
        steps = math.ceil(len(labels) / settings.batch_size)
        curve: list[float] = []
        with progress("Training", total=epochs * steps, unit="batch") as bar:
            for epoch in range(epochs):
                self.loss.zero_()
                for step, batch in enumerate(_epoch(sequences, labels, settings, rng)):
                    if settings.schedule == "cosine":
                        angle = math.pi * (epoch + step / steps) / epochs
                        self.rate.fill_(settings.learning_rate * (1 + math.cos(angle)) / 2)
                    self.step(*batch)
                    bar.update()
                curve.append(self.loss.item() / steps)
                if not math.isfinite(curve[-1]):
                    raise FamnetError("training diverged; lower learning_rate")
                bar.set_postfix(epoch=f"{epoch + 1}/{epochs}", loss=curve[-1], refresh=False)
        self.network.eval()
        return curve
