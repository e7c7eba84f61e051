"""The training loop that every network shares."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from famnet.errors import FamnetError
from famnet.networks.examples import Examples
from famnet.networks.graph import GraphedStep
from famnet.networks.settings import TrainingSettings
from famnet.runtime import progress

VIEWS_PER_FAMILY, FEWEST_VIEWS, FEWEST_EPOCHS = 3000, 100_000, 5


def default_epochs(proteins: int, families: int) -> int:
    """Families, not proteins, are what must be learned: each gets about as many examples."""
    views = max(VIEWS_PER_FAMILY * families, FEWEST_VIEWS)
    return max(FEWEST_EPOCHS, math.ceil(views / proteins))


class Trainer:
    """Fits `network(codes, offsets) -> logits`. L2 acts on `network.head.output.weight`."""

    def __init__(self, network: Any, settings: TrainingSettings, device: torch.device) -> None:
        self.network, self.settings, self.device = network.to(device), settings, device
        graphed = network.graphable
        last = network.head.output.weight
        others = [p for p in network.parameters() if p.requires_grad and p is not last]
        self.rate = torch.tensor(settings.learning_rate, device=device)
        groups: list[Any] = [
            {"params": others},
            {"params": [last], "weight_decay": 2 * settings.l2},
        ]
        self.optimiser = torch.optim.Adam(groups, lr=self.rate, fused=True, capturable=graphed)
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

    def fit(self, examples: Examples, seed: int) -> list[float]:
        """Train, and give each epoch's mean cross-entropy."""
        settings, rng = self.settings, np.random.default_rng(seed)
        steps = math.ceil(len(examples.labels) / settings.batch_size)
        epochs = settings.epochs or default_epochs(steps * settings.batch_size, examples.families)
        curve: list[float] = []
        self.network.train()
        with progress("Training", total=epochs * steps, unit="batch") as bar:
            for epoch in range(epochs):
                self.loss.zero_()
                for step, batch in enumerate(examples.epoch(settings, rng)):
                    if settings.schedule == "cosine":
                        angle = math.pi * (epoch + step / steps) / epochs
                        self.rate.fill_(settings.learning_rate * (1 + math.cos(angle)) / 2)
                    self.step(*map(torch.from_numpy, batch))
                    bar.update()
                curve.append(self.loss.item() / steps)
                if not math.isfinite(curve[-1]):
                    raise FamnetError("training diverged; lower learning_rate")
                bar.set_postfix(epoch=f"{epoch + 1}/{epochs}", loss=curve[-1], refresh=False)
        self.network.eval()
        return curve
