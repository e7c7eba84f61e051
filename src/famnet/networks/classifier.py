"""A motif network from its examples to its ranking of families."""

from collections.abc import Iterator
from contextlib import nullcontext
from threading import Lock
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from famnet.networks import motifs
from famnet.networks.examples import Examples
from famnet.networks.settings import MotifSettings
from famnet.networks.training import Trainer
from famnet.sequences.alphabet import LETTERS
from famnet.sequences.packed import Packed

SIGNATURE_MEMBERS = 20
NEVER = -1e4


class Reading(NamedTuple):
    """For each protein: `log_p` [families], and two more measures of its likeliest family."""

    log_p: np.ndarray
    logit: np.ndarray
    resemblance: np.ndarray


def _outputs(settings: MotifSettings, families: int) -> int:
    return families + (settings.decoys > 0)


def _windows(sequences: Packed, length: int) -> tuple[Packed, np.ndarray]:
    """Longer proteins than were trained on are read in half-overlapping windows."""
    counts = 1 + np.ceil(np.maximum(sequences.lengths - length, 0) * 2 / length).astype(int)
    owners = np.repeat(np.arange(len(counts)), counts)
    numbers = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    start = np.minimum(numbers * length // 2, np.maximum(sequences.lengths[owners] - length, 0))
    return sequences.cut(owners, start, start + length), owners


def _batches(sequences: Packed, device: torch.device) -> Iterator[tuple[slice, Tensor, Tensor]]:
    for own, batch in sequences.batches(8192 if device.type == "cuda" else 256):
        codes, offsets = (torch.from_numpy(a).to(device) for a in (batch.codes, batch.offsets))
        yield own, codes, offsets


def _pattern(pooled: Tensor, mean: Tensor) -> Tensor:
    """Which filters stand out, whatever the protein's length adds to all of them."""
    centred = pooled - mean
    centred -= centred.mean(1, keepdim=True)
    return centred.div_(centred.norm(dim=1, keepdim=True).clamp_min(1e-6))


def _signatures(read: motifs.Reader, examples: Examples, length: int, device: torch.device) -> dict:
    """The mean pattern of each family's first members."""
    order = np.argsort(examples.labels, kind="stable")
    labels = examples.labels[order]
    rows = order[np.arange(len(order)) - np.searchsorted(labels, labels) < SIGNATURE_MEMBERS]
    members = examples.sequences.cut(rows, 0, length)
    owners = torch.from_numpy(examples.labels[rows])
    sample = members.take(np.arange(0, len(rows), 1 + len(rows) // 4096))
    mean = torch.cat([read(*batch[1:])[0] for batch in _batches(sample, device)]).mean(0).cpu()
    sums = torch.zeros(examples.families, len(mean))
    for own, codes, offsets in _batches(members, device):
        sums.index_add_(0, owners[own], _pattern(read(codes, offsets)[0].cpu(), mean))
    return {"mean": mean, "signatures": torch.nn.functional.normalize(sums).half()}


def fit(
    examples: Examples, settings: MotifSettings, seed: int, device: str
) -> dict[str, np.ndarray]:
    """Train a network. The arrays include `loss`, each epoch's mean cross-entropy."""
    sample = examples.sequences.codes[:: 1 + len(examples.sequences.codes) // 10**7]
    frequencies = np.bincount(sample, minlength=len(LETTERS)) / len(sample)
    with torch.random.fork_rng([torch.cuda.current_device()] if device == "cuda" else []):
        torch.manual_seed(seed)
        network = motifs.build(settings, _outputs(settings, examples.families), frequencies)
        curve = Trainer(network, settings, torch.device(device)).fit(examples, seed)
    tensors = {f"network.{name}": tensor for name, tensor in network.state_dict().items()}
    tensors |= _signatures(network.reader(), examples, settings.length, torch.device(device))
    return {name: t.cpu().numpy() for name, t in tensors.items()} | {"loss": np.array(curve)}


class Classifier:
    def __init__(self, arrays: dict[str, np.ndarray], settings: MotifSettings, device: str) -> None:
        self.device, self.length = torch.device(device), settings.length
        tensors = {
            name: torch.from_numpy(arrays[name]).to(device) for name in arrays.keys() - {"loss"}
        }
        self.mean, self.signatures = tensors["mean"], tensors["signatures"]
        outputs = _outputs(settings, len(self.signatures))
        with torch.random.fork_rng([]):
            network = motifs.build(settings, outputs, np.zeros(len(LETTERS)))
        state = {name: tensors[f"network.{name}"] for name in network.state_dict()}
        network.load_state_dict(state, assign=True)
        self._read = network.to(device).eval().reader()
        # Threads take turns on a GPU, so that its kernel compiles once and its memory is bounded.
        self._turn = nullcontext() if device == "cpu" else Lock()

    @torch.no_grad()
    def _read_windows(self, windows: Packed, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`log_p`, and the likeliest family's log probability, logit and resemblance."""
        families = len(self.signatures)
        log_p = np.empty((len(windows), families), np.float32)
        measures = np.empty((3, len(windows)), np.float32)
        for own, codes, offsets in _batches(windows, self.device):
            pooled, logits = self._read(codes, offsets)
            if len(rows := np.flatnonzero(hidden[own] >= 0)):
                logits[rows, hidden[own][rows]] = NEVER
            logit, best = logits[:, :families].max(1)
            resemblance = _pattern(pooled, self.mean).mul_(self.signatures[best]).sum(1)
            total = logits.logsumexp(1)
            log_p[own] = (logits[:, :families] - total[:, None]).cpu().numpy()
            measures[:, own] = torch.stack([logit - total, logit, resemblance]).cpu().numpy()
        return log_p, measures

    def read(self, sequences: Packed, hidden: np.ndarray | None = None) -> Reading:
        """`hidden[i]` is a family that protein i is read without, or -1."""
        windows, owners = _windows(sequences, self.length)
        hidden = np.full(len(windows), -1) if hidden is None else hidden[owners]
        with self._turn:
            log_p, measures = self._read_windows(windows, hidden)
        if len(windows) > len(sequences):
            firsts = np.searchsorted(owners, np.arange(len(sequences)))
            log_p = np.maximum.reduceat(log_p, firsts)
            measures = measures[:, np.lexsort((-measures[0], owners))[firsts]]
        return Reading(log_p, measures[1], measures[2])
