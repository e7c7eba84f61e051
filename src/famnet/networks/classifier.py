"""A network from its examples to its ranking of families."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from famnet.networks.checkpoint import Checkpoint
from famnet.networks.examples import Examples
from famnet.networks.padded import Reader
from famnet.networks.settings import TrainingSettings
from famnet.networks.training import Trainer, seeded
from famnet.sequences.alphabet import LETTERS
from famnet.sequences.cleaning import MAX_LENGTH
from famnet.sequences.packed import Packed

SIGNATURE_MEMBERS = 20
NEVER = -1e4


class Reading(NamedTuple):
    """For each protein: `log_p` [families], and two more measures of its likeliest family."""

    log_p: np.ndarray
    logit: np.ndarray
    resemblance: np.ndarray


def _windows(sequences: Packed, length: int) -> tuple[Packed, np.ndarray]:
    """Longer proteins than were trained on are read in half-overlapping windows."""
    counts = 1 + np.ceil(np.maximum(sequences.lengths - length, 0) * 2 / length).astype(int)
    owners, numbers = sequences.repeated(counts)
    start = np.minimum(numbers * length // 2, np.maximum(sequences.lengths[owners] - length, 0))
    return sequences.cut(owners, start, start + length), owners


def batches(sequences: Packed, device: torch.device) -> Iterator[tuple[slice, Tensor, Tensor]]:
    for own, batch in sequences.batches(8192 if device.type == "cuda" else 256):
        codes, offsets = (torch.from_numpy(a).to(device) for a in (batch.codes, batch.offsets))
        yield own, codes, offsets


def _pattern(pooled: Tensor, mean: Tensor) -> Tensor:
    """Which filters stand out, whatever the protein's length adds to all of them."""
    standardised = torch.layer_norm(pooled - mean, mean.shape, eps=1e-15)
    return standardised.mul_(len(mean) ** -0.5)  # to a length of 1


def _signatures(read: Reader, examples: Examples, length: int, device: torch.device) -> dict:
    """The mean pattern of each family's first members."""
    order = np.argsort(examples.labels, kind="stable")
    labels = examples.labels[order]
    rows = order[np.arange(len(order)) - np.searchsorted(labels, labels) < SIGNATURE_MEMBERS]
    members = examples.sequences.cut(rows, 0, length)
    owners = torch.from_numpy(examples.labels[rows])
    sample = members.take(np.arange(0, len(rows), 1 + len(rows) // 4096))
    mean = torch.cat([read(*batch[1:])[0] for batch in batches(sample, device)]).mean(0).cpu()
    sums = torch.zeros(examples.families, len(mean))
    for own, codes, offsets in batches(members, device):
        sums.index_add_(0, owners[own], _pattern(read(codes, offsets)[0].cpu(), mean))
    return {"mean": mean.numpy(), "signatures": torch.nn.functional.normalize(sums).half().numpy()}


def _network(settings: TrainingSettings, families: int, frequencies: np.ndarray) -> Any:
    """Decoys get an output of their own."""
    return settings.network(families + (settings.decoys > 0), frequencies)


def trainer_for(examples: Examples, settings: TrainingSettings, device: str) -> Trainer:
    sample = examples.sequences.codes[:: 1 + len(examples.sequences.codes) // 10**7]
    frequencies = np.bincount(sample, minlength=len(LETTERS)) / len(sample)
    network = _network(settings, examples.families, frequencies)
    return Trainer(network, settings, torch.device(device))


def fit(
    examples: Examples,
    settings: TrainingSettings,
    seed: int,
    device: str,
    checkpoint: Checkpoint | None = None,
    monitored: Examples | None = None,
) -> dict[str, np.ndarray]:
    """Train a network. The arrays include `loss`, each epoch's mean cross-entropy."""
    with seeded(seed, device):
        trainer = trainer_for(examples, settings, device)
        arrays = trainer.fit(examples, seed, checkpoint, monitored)
    return arrays | _signatures(trainer.network.reader(), examples, settings.length, trainer.device)


class _Uninitialised(TorchFunctionMode):
    """Skips the drawing of weights that are about to be replaced."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__.endswith(("uniform_", "normal_")):
            return args[0] if args else kwargs["tensor"]
        return func(*args, **kwargs or {})


def restored(build: Callable[[], Any], arrays: dict[str, np.ndarray], device: str) -> Any:
    """The layers that `build` makes, with their trained weights."""
    with torch.random.fork_rng([]), _Uninitialised():
        network = build()
    state = {name: torch.from_numpy(arrays[f"network.{name}"]) for name in network.state_dict()}
    network.load_state_dict(state, assign=True)
    return network.to(device).eval().requires_grad_(False)


def trained_network(arrays: dict[str, np.ndarray], settings: TrainingSettings, device: str) -> Any:
    """From what `fit` gave."""
    families = len(arrays["signatures"])
    return restored(lambda: _network(settings, families, np.zeros(len(LETTERS))), arrays, device)


class Classifier:
    """Ranks families by `read(codes, offsets)`, which gives pooled features, if any, and logits."""

    def __init__(
        self,
        read: Callable[[Tensor, Tensor], tuple[Any, Tensor]],
        families: int,
        device: str,
        length: int = MAX_LENGTH,
        truncates: bool = False,
        signatures: tuple[Tensor, Tensor] | None = None,
    ) -> None:
        self._read, self.families, self.device = read, families, torch.device(device)
        self.length, self.truncates, self.signatures = length, truncates, signatures
        # Threads take turns on a GPU, so that its kernel compiles once and its memory is bounded.
        self._turn = nullcontext() if device == "cpu" else Lock()

    @classmethod
    def of(
        cls, arrays: dict[str, np.ndarray], settings: TrainingSettings, device: str
    ) -> "Classifier":
        """From what `fit` gave."""
        mean, signatures = (
            torch.from_numpy(arrays[k]).to(device).float() for k in ("mean", "signatures")
        )
        network = trained_network(arrays, settings, device)
        reach = settings.length, settings.truncates
        return cls(network.reader(), len(signatures), device, *reach, (mean, signatures))

    @torch.no_grad()
    def _read_windows(self, windows: Packed, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`log_p`, and the likeliest family's log probability, logit and resemblance."""
        log_p = np.empty((len(windows), self.families), np.float32)
        measures = np.zeros((3, len(windows)), np.float32)
        for own, codes, offsets in batches(windows, self.device):
            pooled, logits = self._read(codes, offsets)
            if len(rows := np.flatnonzero(hidden[own] >= 0)):
                logits[rows, hidden[own][rows]] = NEVER
            own_log_p = logits.log_softmax(1)[:, : self.families]
            torch.from_numpy(log_p[own]).copy_(own_log_p)
            best = torch.from_numpy(log_p[own].argmax(1)[:, None]).to(self.device)
            measures[:2, own] = [x.gather(1, best)[:, 0].cpu() for x in (own_log_p, logits)]
            if self.signatures:
                mean, signatures = self.signatures
                alike = _pattern(pooled, mean).mul_(signatures.index_select(0, best[:, 0]))
                measures[2, own] = alike.sum(1).cpu()
        return log_p, measures

    def read(self, sequences: Packed, hidden: np.ndarray | None = None) -> Reading:
        """`hidden[i]` is a family that protein i is read without, or -1."""
        given = sequences.heads(self.length) if self.truncates else sequences
        windows, owners = _windows(given, self.length)
        hidden = np.full(len(windows), -1) if hidden is None else hidden[owners]
        with self._turn:
            log_p, measures = self._read_windows(windows, hidden)
        if len(windows) > len(sequences):
            firsts = np.searchsorted(owners, np.arange(len(sequences)))
            log_p = np.maximum.reduceat(log_p, firsts)
            measures = measures[:, np.lexsort((-measures[0], owners))[firsts]]
        return Reading(log_p, measures[1], measures[2])
