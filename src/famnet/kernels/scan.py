"""DeepFam's convolution and 1-max pooling as one operation: each filter's best window.

A table is [rows, symbols, filters]. Its rows are the taps of the first bank of filters, then
those of the second, and so on; `widths` says how many each bank has. A window starts at every
residue and reads zeros past the end of its sequence. Results are [sequences, banks, filters].
"""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch

PLAIN_SCORES = 1 << 25  # of one bank in one batch
DISTRUSTED: set[str] = set()  # kinds of device on which the kernel failed its test


def plain_scan(
    table: torch.Tensor, widths: tuple[int, ...], codes: torch.Tensor, offsets: torch.Tensor
) -> torch.Tensor:
    """In plain torch, for a GPU that has no kernel. Sequences of like length make a batch."""
    one_hot = torch.eye(table.shape[1], dtype=table.dtype, device=table.device)
    banks = [bank.permute(2, 1, 0) for bank in table.split(list(widths))]
    codes = torch.nn.functional.pad(codes, (0, 1))  # so that there is a code 0 to read
    lengths, order = offsets.diff().clamp_min(1).sort(descending=True, stable=True)
    sizes, first, best = lengths.tolist(), 0, []
    while first < len(sizes):
        longest = sizes[first]
        batch = slice(first, first + max(1, PLAIN_SCORES // (longest * table.shape[2])))
        steps = torch.arange(longest + max(widths), device=table.device)
        places = offsets[order[batch], None] + steps
        real = places < offsets[order[batch] + 1, None]
        x = (one_hot[codes[places * real].long()] * real[..., None]).transpose(1, 2)
        outside = (steps[:longest] >= lengths[batch, None])[:, None]
        scores = (
            torch.conv1d(x, bank)[..., :longest].masked_fill(outside, -torch.inf) for bank in banks
        )
        best.append(torch.stack([bank.max(2).values for bank in scores], 1))
        first = batch.stop
    return torch.cat(best)[order.argsort()]


def _kernel(device: torch.device) -> Any:
    """The `Scanner` class for a device, or None."""
    if device.type == "cpu":
        from famnet.kernels import scan_cpu

        return scan_cpu.Scanner
    if device.type == "cuda" and has_gpu_kernel(device):
        from famnet.kernels import scan_gpu

        return scan_gpu.Scanner
    return None


def has_gpu_kernel(device: torch.device) -> bool:
    """Triton is present, supports this GPU (Ampere or later), and has not failed on it."""
    return (
        device.type == "cuda"
        and device.type not in DISTRUSTED
        and find_spec("triton") is not None
        and torch.cuda.get_device_capability(device) >= (8, 0)
    )


class KernelScan(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, table: torch.Tensor, filters: Any, codes: torch.Tensor, offsets: torch.Tensor
    ) -> torch.Tensor:
        best, where = filters.scan(codes, offsets, locate=True)
        ctx.filters = filters
        ctx.save_for_backward(where, codes, offsets)
        return best

    @staticmethod
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple:
        return ctx.filters.gradient(upstream.contiguous(), *ctx.saved_tensors), None, None, None


def scanner(
    table: torch.Tensor, widths: tuple[int, ...], floors: torch.Tensor | None = None
) -> Callable[[torch.Tensor, torch.Tensor], torch.Tensor]:
    """Prepare a table once, giving `scan(codes, offsets)` on the table's device.

    `floors` [banks, filters] says that lower scores need not be told apart, which a CPU can use.
    """
    kernel = _kernel(table.device)
    if kernel is None:
        return lambda codes, offsets: plain_scan(table, widths, codes, offsets)
    filters = kernel(table, widths, floors) if table.is_cpu else kernel(table, widths)
    if table.requires_grad:
        return lambda codes, offsets: KernelScan.apply(table, filters, codes, offsets)
    return lambda codes, offsets: filters.scan(codes, offsets, locate=False)[0]
