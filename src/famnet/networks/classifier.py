"""Ranking families with a trained network."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from famnet.networks.hyperparameters import TrainingSettings
from famnet.networks.restoring import trained_network
from famnet.sequences.cleaning import MAX_LENGTH
from famnet.sequences.packed import Packed, numbered_copies

NEVER = -1e4


class NetworkOutput(NamedTuple):
    """For each protein: each family's log probability, and two measures of the likeliest."""

    log_p: np.ndarray
    logit: np.ndarray
    resemblance: np.ndarray


def _windows(sequences: Packed, length: int) -> tuple[Packed, np.ndarray]:
    """Longer proteins than were trained on are read in half-overlapping windows."""
    counts = 1 + np.ceil(np.maximum(sequences.lengths - length, 0) * 2 / length).astype(int)
    owners, numbers = numbered_copies(counts)
    start = np.minimum(numbers * length // 2, np.maximum(sequences.lengths[owners] - length, 0))
    return sequences.cut(owners, start, start + length), owners


def batches(sequences: Packed, device: torch.device) -> Iterator[tuple[slice, Tensor, Tensor]]:
    """Batches as (rows, codes, offsets), on the device."""
    for rows, batch in sequences.batches(8192 if device.type == "cuda" else 256):
        codes, offsets = (torch.from_numpy(a).to(device) for a in (batch.codes, batch.offsets))
        yield rows, codes, offsets


def filter_pattern(pooled: Tensor, mean: Tensor) -> Tensor:
    """Which filters stand out, whatever the protein's length adds to all of them."""
    standardised = torch.layer_norm(pooled - mean, mean.shape, eps=1e-15)
    return standardised.mul_(len(mean) ** -0.5)  # to a length of 1


class Classifier:
    """Ranks families. `infer(codes, offsets)` gives pooled features, or None, and logits."""

    def __init__(
        self,
        infer: Callable[[Tensor, Tensor], tuple[Any, Tensor]],
        families: int,
        device: str,
        length: int = MAX_LENGTH,
        truncates: bool = False,
        signatures: tuple[Tensor, Tensor] | None = None,
    ) -> None:
        self._infer, self.families, self.device = infer, families, torch.device(device)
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
        return cls(network.inference(), len(signatures), device, *reach, (mean, signatures))

    @torch.no_grad()
    def _predict_windows(
        self, windows: Packed, excluded: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`log_p`, and the likeliest family's log probability, logit and resemblance."""
        log_p = np.empty((len(windows), self.families), np.float32)
        measures = np.zeros((3, len(windows)), np.float32)
        for rows, codes, offsets in batches(windows, self.device):
            pooled, logits = self._infer(codes, offsets)
            if len(places := np.flatnonzero(excluded[rows] >= 0)):
                logits[places, excluded[rows][places]] = NEVER
            batch_log_p = logits.log_softmax(1)[:, : self.families]
            torch.from_numpy(log_p[rows]).copy_(batch_log_p)
            best = torch.from_numpy(log_p[rows].argmax(1)[:, None]).to(self.device)
            measures[:2, rows] = [x.gather(1, best)[:, 0].cpu() for x in (batch_log_p, logits)]
            if self.signatures:
                mean, signatures = self.signatures
                alike = filter_pattern(pooled, mean).mul_(signatures.index_select(0, best[:, 0]))
                measures[2, rows] = alike.sum(1).cpu()
        return log_p, measures

    def predict(self, sequences: Packed, excluded: np.ndarray | None = None) -> NetworkOutput:
        """Protein i is scored without the family `excluded[i]`, unless that is -1."""
        given = sequences.heads(self.length) if self.truncates else sequences
        windows, owners = _windows(given, self.length)
        excluded = np.full(len(windows), -1) if excluded is None else excluded[owners]
        with self._turn:
            log_p, measures = self._predict_windows(windows, excluded)
        if len(windows) > len(sequences):
            firsts = np.searchsorted(owners, np.arange(len(sequences)))
            log_p = np.maximum.reduceat(log_p, firsts)
            measures = measures[:, np.lexsort((-measures[0], owners))[firsts]]
        return NetworkOutput(log_p, measures[1], measures[2])
