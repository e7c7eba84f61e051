"""The training loop that every network shares."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from famnet.networks.checkpoint import Checkpoint
from famnet.networks.examples import Batch, ExampleSource
from famnet.networks.graph import GraphedStep
from famnet.networks.hyperparameters import LoopSettings
from famnet.support.errors import FamnetError
from famnet.support.progress import log, progress

BATCHES_PER_UPLOAD = 64


@contextmanager
def seeded(seed: int, device: str) -> Iterator[None]:
    """Seed torch, and leave the caller's random numbers as they were."""
    with torch.random.fork_rng([torch.cuda.current_device()] if device == "cuda" else []):
        torch.manual_seed(seed)
        yield


def on_device(batches: Iterator[Batch], device: torch.device) -> Iterator[tuple[Tensor, ...]]:
    """Many batches go over in one copy, which the host does not wait for."""
    while group := list(islice(batches, BATCHES_PER_UPLOAD)):
        columns = []
        for arrays in zip(*group, strict=True):
            joined = torch.from_numpy(np.concatenate(arrays))
            joined = joined.pin_memory() if device.type == "cuda" else joined
            moved = joined.to(device, non_blocking=joined.is_pinned())
            columns.append(moved.split(list(map(len, arrays))))
        yield from zip(*columns, strict=True)


class Trainer:
    """Fits `network(*inputs) -> logits`.

    L2 acts on `network.penalised`. If `network.capacity` is not None, a step is a CUDA graph whose
    first input has up to that many rows for each example.
    """

    def __init__(self, network: Any, settings: LoopSettings, device: torch.device) -> None:
        self.network, self.settings, self.device = network.to(device), settings, device
        others = [p for p in network.parameters() if p.requires_grad and p is not network.penalised]
        groups: list[Any] = [
            {"params": others},
            {"params": [network.penalised], "weight_decay": 2 * settings.l2},
        ]
        graphed, adam = network.capacity is not None, settings.optimiser == "adam"
        self.rate = torch.tensor(settings.learning_rate, device=device if adam else "cpu")
        self.optimiser = (
            torch.optim.Adam(groups, self.rate, fused=True, capturable=graphed)
            if adam
            else torch.optim.RMSprop(groups, self.rate, alpha=0.9, eps=1e-7, foreach=False)
        )
        self.loss = torch.zeros((), device=device)
        self.curves: dict[str, list[float]] = {"loss": []}
        # The graph is handed the step at each call. Holding it would make a cycle, which would keep
        # the weights alive until a collection, and a collection can break a later capture.
        self.graph = (
            GraphedStep(settings.batch_size * network.capacity, device) if graphed else None
        )

    def _step(self, *batch: Tensor) -> None:
        self.optimiser.zero_grad()
        logits = self.network(*batch[:-1]).float()
        loss = cross_entropy(logits, batch[-1], label_smoothing=self.settings.label_smoothing)
        loss.backward()
        self.optimiser.step()
        self.loss += loss.detach()

    def _size(self, examples: ExampleSource) -> tuple[int, int]:
        """The epochs, and the steps in each."""
        size = self.settings.batch_size
        steps = math.ceil(len(examples.labels) / size)
        return self.settings.epochs_for(steps * size, examples.families), steps

    @torch.no_grad()
    def _monitor(self, examples: ExampleSource) -> None:
        self.network.eval()
        losses = [
            cross_entropy(self.network(*batch[:-1]).float(), batch[-1], reduction="none")
            for batch in on_device(examples.plain(self.settings), self.device)
        ]
        self.curves.setdefault("monitored_loss", []).append(torch.cat(losses).mean().item())

    def _save(self, checkpoint: Checkpoint, rng: np.random.Generator) -> None:
        tensors = {f"network.{name}": t for name, t in self.network.state_dict().items()}
        for name, parameter in self.network.named_parameters():
            state = self.optimiser.state.get(parameter, {})
            tensors |= {f"optimiser.{name}/{key}": value for key, value in state.items()}
        tensors["random"] = self._generator().get_state()
        checkpoint.save(tensors, {"curves": self.curves, "random": rng.bit_generator.state})

    def _resume(self, tensors: dict, notes: dict, rng: np.random.Generator) -> None:
        network = self.network
        network.load_state_dict({name: tensors[f"network.{name}"] for name in network.state_dict()})
        for name, saved in tensors.items():
            if name.startswith("optimiser."):
                owner, key = name.removeprefix("optimiser.").split("/")
                parameter = network.get_parameter(owner)
                like = self.rate if key == "step" else parameter  # for its device and its layout
                self.optimiser.state[parameter][key] = torch.empty_like(like).copy_(saved)
        self._generator().set_state(tensors["random"])
        self.curves, rng.bit_generator.state = notes["curves"], notes["random"]
        log.info(f"Resuming after epoch {len(self.curves['loss'])}")

    def _generator(self) -> torch.Generator:
        if self.device.type == "cuda":
            return torch.cuda.default_generators[torch.cuda.current_device()]
        return torch.default_generator

    def _epoch(self, examples: ExampleSource, rng: np.random.Generator) -> Iterator[bool]:
        """Train for the next epoch, pausing after each step."""
        settings, (epochs, steps) = self.settings, self._size(examples)
        self.network.train()
        self.loss.zero_()
        for step, batch in enumerate(on_device(examples.epoch(settings, rng), self.device)):
            if settings.schedule == "cosine":
                angle = math.pi * (len(self.curves["loss"]) + step / steps) / epochs
                self.rate.fill_(settings.learning_rate * (1 + math.cos(angle)) / 2)
            if self.graph:
                self.graph(self._step, *batch)
            else:
                self._step(*batch)
            yield True
        self.network.eval()
        self.curves["loss"].append(self.loss.item() / steps)
        if not math.isfinite(self.curves["loss"][-1]):
            raise FamnetError("training diverged; lower learning_rate")

    def steps(
        self,
        examples: ExampleSource,
        seed: int,
        checkpoint: Checkpoint | None = None,
        monitored: ExampleSource | None = None,
    ) -> Iterator[bool]:
        """Train to the end, pausing after each step so that trainings can take turns."""
        rng, (epochs, steps) = np.random.default_rng(seed), self._size(examples)
        if checkpoint and (saved := checkpoint.load()):
            self._resume(*saved, rng)
        done = len(self.curves["loss"])
        with progress("Training", total=epochs * steps, initial=done * steps, unit="batch") as bar:
            for epoch in range(done + 1, epochs + 1):
                for _ in self._epoch(examples, rng):
                    bar.update()
                    yield True
                if monitored:
                    self._monitor(monitored)
                if checkpoint and epoch < epochs and checkpoint.is_due():
                    self._save(checkpoint, rng)
                latest = {name: curve[-1] for name, curve in self.curves.items()}
                bar.set_postfix(epoch=f"{epoch}/{epochs}", **latest, refresh=False)

    def fit(self, *arguments: Any) -> dict[str, np.ndarray]:
        """Take all `steps`, and return the weights and the loss curves."""
        deque(self.steps(*arguments), maxlen=0)
        weights = self.network.state_dict().items()
        arrays = {f"network.{name}": tensor.cpu().contiguous().numpy() for name, tensor in weights}
        return arrays | {name: np.array(curve) for name, curve in self.curves.items()}


def take_turns(trainings: list[Iterator[bool]], device: str) -> None:
    """Run several trainings to their ends. On a GPU each has a stream, so their steps overlap."""
    gpu = device == "cuda"
    running: list[tuple[Iterator[bool], Any]] = [
        (steps, torch.cuda.Stream() if gpu else None) for steps in trainings
    ]
    if gpu:
        torch.cuda.synchronize()  # the weights were copied on another stream
    while running:
        for steps, stream in list(running):
            with torch.cuda.stream(stream) if gpu else nullcontext():
                if not next(steps, False):
                    running.remove((steps, stream))
    if gpu:
        torch.cuda.synchronize()
