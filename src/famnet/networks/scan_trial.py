"""Whether a GPU can run the Triton scan, and if not, whether it still beats the CPU."""

import time

import torch

from famnet.kernels import scan
from famnet.support.devices import fall_back, fault_of

WIDTHS = 8, 20
SYMBOLS = 24
CHECKED = 4, 50, 64  # sequences, their length, and filters
TIMED = 128, 300, 512


def _scan(device: str, count: int, length: int, filters: int) -> torch.Tensor:
    """Some scores, and then their sum as the gradient gives it: the scan is linear in its table."""
    generator = torch.Generator().manual_seed(0)
    table = torch.rand(sum(WIDTHS), SYMBOLS, filters, generator=generator).to(device)
    codes = torch.randint(SYMBOLS, [count * length], generator=generator, dtype=torch.uint8)
    offsets = torch.arange(count + 1) * length
    with torch.enable_grad():
        best = scan.scanner(table.requires_grad_(), WIDTHS)(codes.to(device), offsets.to(device))
        (gradient,) = torch.autograd.grad(best.mean(), table)
    return torch.cat([best.flatten(), (gradient * table).sum()[None]]).detach().cpu()


def _seconds(device: str) -> float:
    _scan(device, *TIMED)  # the first call compiles and allocates
    started = time.perf_counter()
    _scan(device, *TIMED)
    return time.perf_counter() - started


def scan_device(wanted: str) -> str:
    """`cuda` or `cpu`, on a machine that has a GPU. A kernel that fails is not used again."""
    cause = "Triton is missing, or this GPU is too old for it"
    if scan.has_gpu_kernel(torch.device("cuda")):
        if not (fault := fault_of(lambda device: _scan(device, *CHECKED).numpy())):
            return "cuda"
        cause = f"the GPU's motif kernel failed its test: {fault}"
        if wanted == "cuda":
            fall_back(wanted, cause, "")
        scan.DISTRUSTED.add("cuda")
    elif wanted == "cuda":
        return wanted
    plain_works = not fault_of(lambda device: _scan(device, *CHECKED).numpy())
    device = "cuda" if plain_works and _seconds("cuda") < _seconds("cpu") else "cpu"
    fall_back(wanted, cause, "plain torch on the GPU" if device == "cuda" else "the CPU")
    return device
