"""Logistic regression: over the words in a protein, or over a vector that stands for it."""

import numpy as np
import torch
from torch import Tensor, nn

SAMPLE = 100_000  # vectors from which their spread is estimated


def words(codes: Tensor, offsets: Tensor, k: int, symbols: int) -> tuple[Tensor, Tensor]:
    """Each overlapping k-mer as a number in base `symbols`, and each protein's offsets in those.

    A code past the last symbol counts as the last.
    """
    letters = nn.functional.pad(codes.clamp_max(symbols - 1).int(), (0, k))
    numbers = letters[: len(codes)].clone()
    for place in range(1, k):
        numbers.mul_(symbols).add_(letters[place : place + len(codes)])
    counts = (offsets.diff() - (k - 1)).clamp_min(0)
    bounds = nn.functional.pad(counts.cumsum(0), (1, 0))
    places = (offsets[:-1] - bounds[:-1]).repeat_interleave(counts)
    places += torch.arange(len(places), device=codes.device)
    return numbers.index_select(0, places), bounds.int()


def word_sums(table: Tensor, numbers: Tensor, bounds: Tensor, mode: str = "sum") -> Tensor:
    """The product of the sparse matrix of word counts and `table`."""
    return nn.functional.embedding_bag(numbers, table, bounds, mode=mode, include_last_offset=True)


class KmerLinear(nn.Module):
    capacity = None

    def __init__(self, k: int, symbols: int, frequencies: bool, families: int) -> None:
        super().__init__()
        self.k, self.symbols, self.mode = k, symbols, "mean" if frequencies else "sum"
        self.weight = nn.Parameter(torch.zeros(symbols**k, families))
        self.bias = nn.Parameter(torch.zeros(families))

    @property
    def penalised(self) -> Tensor:
        return self.weight

    def forward(self, codes: Tensor, offsets: Tensor) -> Tensor:
        found = words(codes, offsets, self.k, self.symbols)
        return word_sums(self.weight, *found, self.mode) + self.bias


def whitening(vectors: np.ndarray, classes: np.ndarray, shrinkage: float) -> tuple[Tensor, Tensor]:
    """A centre and a basis that make the spread within `classes` equal in all directions.

    As `shrinkage` nears 1, they only make the spread of each feature equal.
    """
    rows = slice(None, None, 1 + len(vectors) // SAMPLE)
    sample = torch.from_numpy(vectors[rows]).float()
    centre, spread = sample.mean(0), sample.std(0, correction=0).clamp_min(1e-6)
    scaled = (sample - centre) / spread
    numbers = torch.from_numpy(np.unique(classes[rows], return_inverse=True)[1])
    sums = torch.zeros(int(numbers.max()) + 1, len(spread)).index_add_(0, numbers, scaled)
    residuals = scaled - (sums / numbers.bincount()[:, None])[numbers]
    variances, axes = torch.linalg.eigh((residuals.T @ residuals).double())
    variances = (1 - shrinkage) * variances / variances.mean().clamp_min(1e-9) + shrinkage
    return centre, (axes * variances.clamp_min(1e-6).rsqrt() / spread[:, None]).float().contiguous()


class EmbeddingLinear(nn.Module):
    """Vectors are centred and rescaled first: the same model, but one that Adam can fit."""

    centre: Tensor
    basis: Tensor

    def __init__(self, size: int, families: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("basis", torch.eye(size))
        self.weight = nn.Parameter(torch.zeros(size, families))
        self.bias = nn.Parameter(torch.zeros(families))

    @property
    def penalised(self) -> Tensor:
        return self.weight

    @property
    def capacity(self) -> int | None:
        return 1 if self.weight.is_cuda else None

    def forward(self, vectors: Tensor) -> Tensor:
        return torch.linalg.multi_dot([vectors - self.centre, self.basis, self.weight]) + self.bias
