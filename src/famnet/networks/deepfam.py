"""DeepFam's layers: banks of motif filters, 1-max pooling, and two dense layers."""

from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn

from famnet.kernels.scan import has_gpu_kernel, scanner
from famnet.networks import dense
from famnet.networks.padded import Inference, Padded
from famnet.sequences import alphabet

EPSILON = 1e-3  # of batch norm, as in the authors' code


class LayerSizes(NamedTuple):
    encoding: str
    widths: tuple[int, ...]
    filters: int
    hidden: int
    dropout: float
    length: int


def _encoding(sizes: LayerSizes) -> Tensor:
    rows = alphabet.one_hot() if sizes.encoding == "one_hot" else alphabet.similarity()
    return torch.from_numpy(rows)


class ShiftedNorm(nn.BatchNorm1d):
    """Batch norm with a shift and no scale."""

    def __init__(self, size: int) -> None:
        super().__init__(size, EPSILON)
        self.weight.requires_grad_(False)


class Head(nn.Sequential):
    def __init__(self, sizes: LayerSizes, families: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(sizes.dropout)
        self.hidden = nn.Linear(len(sizes.widths) * sizes.filters, sizes.hidden, False)
        self.norm = ShiftedNorm(sizes.hidden)
        self.relu = nn.ReLU()
        # Tensor cores need multiples of 8. The spare outputs are cut off.
        self.output = nn.Linear(sizes.hidden, families + -families % 8)
        self.families = families
        nn.init.xavier_uniform_(self.hidden.weight)
        nn.init.xavier_uniform_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, pooled: Tensor) -> Tensor:
        return super().forward(pooled)[:, : self.families]

    def frozen(self) -> dense.Layer:
        """The same function, with batch norm folded into the hidden layer."""
        weight, bias = nn.utils.fuse_linear_bn_weights(
            self.hidden.weight, None, *self._statistics(), EPSILON, self.norm.weight, self.norm.bias
        )
        hidden = dense.frozen(weight.detach(), bias.detach(), relu=True)
        output = dense.frozen(self.output.weight.detach(), self.output.bias.detach(), relu=False)
        return lambda x: output(hidden(x))[:, : self.families]

    def _statistics(self) -> tuple[Tensor, Tensor]:
        return self.norm.get_buffer("running_mean"), self.norm.get_buffer("running_var")


class Fused(nn.Module):
    """Scans each protein at its real length, and normalises after the max.

    A filter's mean and variance come from its weights and the residue frequencies.
    """

    encoding: Tensor
    frequencies: Tensor
    bank_rows: Tensor

    def __init__(self, sizes: LayerSizes, families: int, frequencies: np.ndarray) -> None:
        super().__init__()
        self.widths, self.length = tuple(sizes.widths), sizes.length
        widths, encoding = torch.tensor(self.widths), _encoding(sizes)
        self.register_buffer("frequencies", torch.tensor(frequencies, dtype=torch.float32))
        self.register_buffer("encoding", encoding - self.frequencies @ encoding)
        bank_rows = torch.eye(len(widths)).repeat_interleave(widths, 1)
        self.register_buffer("bank_rows", bank_rows, persistent=False)

        fans = widths.repeat_interleave(widths) * (encoding.shape[1] + sizes.filters)
        uniform = torch.rand(len(fans), encoding.shape[1], sizes.filters) * 2 - 1
        self.weight = nn.Parameter(uniform * (6 / fans).sqrt()[:, None, None])  # Xavier's
        self.shift = nn.Parameter(torch.zeros(len(widths), sizes.filters))
        self.head = Head(sizes, families)

    @property
    def capacity(self) -> int | None:
        return self.length if has_gpu_kernel(self.weight.device) else None

    @property
    def penalised(self) -> Tensor:
        return self.head.output.weight

    def _table_and_scale(self) -> tuple[Tensor, Tensor]:
        table = torch.bmm(self.encoding.expand(len(self.weight), -1, -1), self.weight)
        variance = self.bank_rows @ (table.square() * self.frequencies[:, None]).sum(1)
        return table, (variance + EPSILON).rsqrt()

    def forward(self, codes: Tensor, offsets: Tensor) -> Tensor:
        table, scale = self._table_and_scale()
        pooled = torch.addcmul(self.shift, scanner(table, self.widths)(codes, offsets), scale)
        with dense.mixed_precision(pooled.device):
            return self.head(pooled.flatten(1).relu())

    @torch.no_grad()
    def filters(self) -> tuple[Tensor, Tensor]:
        """The scan's table and each filter's shift, with normalisation folded in."""
        table, scale = self._table_and_scale()
        return table * (self.bank_rows.T @ scale)[:, None], self.shift.detach()

    @torch.no_grad()
    def inference(self) -> Inference:
        """The trained network as a fast function."""
        table, shift = self.filters()
        scan, head = scanner(table, self.widths, -shift), self.head.frozen()

        def read(codes: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
            pooled = scan(codes, offsets).add_(shift).flatten(1).relu_()
            return pooled, head(pooled)

        return read


class AsPublished(Padded):
    """The paper's layers as written: float32 on a CPU, bfloat16 on a GPU."""

    def __init__(self, sizes: LayerSizes, families: int) -> None:
        super().__init__(_encoding(sizes), sizes.length)
        self.banks = nn.ModuleList()
        for width in sizes.widths:
            convolution = nn.Conv1d(self.encoding.shape[1], sizes.filters, width, bias=False)
            nn.init.xavier_uniform_(convolution.weight)
            self.banks.append(nn.Sequential(convolution, ShiftedNorm(sizes.filters), nn.ReLU()))
        self.head = Head(sizes, families)

    @property
    def penalised(self) -> Tensor:
        return self.head.output.weight

    def layers(self, x: Tensor) -> tuple[Tensor, Tensor]:
        x = x.transpose(1, 2).contiguous()
        with torch.autocast(x.device.type, torch.bfloat16, x.is_cuda, cache_enabled=False):
            pooled = torch.cat([bank(x).amax(2) for bank in self.banks], 1)
            return pooled, self.head(pooled)

    @torch.no_grad()
    def filters(self) -> tuple[Tensor, Tensor]:
        """As `Fused.filters` gives them."""
        tables, shifts = [], []
        for convolution, norm, _ in cast(list[Any], self.banks):
            weight, shift = nn.utils.fuse_conv_bn_weights(
                convolution.weight,
                None,
                norm.running_mean,
                norm.running_var,
                EPSILON,
                None,
                norm.bias,
            )
            tables.append(self.encoding @ weight.permute(2, 1, 0))
            shifts.append(shift.data)
        return torch.cat(tables), torch.stack(shifts)
