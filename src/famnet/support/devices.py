"""Choosing torch's device and threads. torch is imported only when it is needed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from famnet.support.errors import FamnetError
from famnet.support.progress import log

TOLERANCE = 0.1  # a GPU computes in 16 bits, and a CPU may use 8


def pick_device(wanted: str) -> str:
    """Resolve `auto`, and refuse a device that is not there."""
    if wanted == "cpu":
        return wanted
    if wanted not in ("auto", "cuda"):
        raise FamnetError(f"device must be auto, cpu or cuda, not {wanted!r}")
    import torch

    if wanted == "cuda" and not torch.cuda.is_available():
        raise FamnetError(f"torch {torch.__version__} finds no usable cuda device; use cpu")
    return "cuda" if torch.cuda.is_available() else "cpu"


def fault_of(trial: Callable[[str], np.ndarray]) -> str | None:
    """Run `trial` on the GPU and on the CPU, and say what went wrong, if anything did."""
    try:
        on_gpu = trial("cuda")
    except Exception as error:  # drivers, compilers and Triton raise all kinds
        return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
    on_cpu = trial("cpu")
    if on_gpu.shape == on_cpu.shape and np.allclose(on_gpu, on_cpu, TOLERANCE, TOLERANCE):
        return None
    return "its results differ from the CPU's"


def fall_back(wanted: str, cause: str, instead: str) -> None:
    """Say in one line what `auto` will use. A device that was asked for by name is an error."""
    if wanted != "auto":
        raise FamnetError(f"{cause}. Use the device auto or cpu")
    log.warning(f"{cause[0].upper()}{cause[1:]}. Using {instead}")


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    """Set torch's number of threads for the length of a block."""
    import torch

    before = torch.get_num_threads()
    if before != threads:
        torch.set_num_threads(threads)
    try:
        yield
    finally:
        if before != threads:
            torch.set_num_threads(before)
