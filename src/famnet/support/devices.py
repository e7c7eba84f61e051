"""Choosing torch's device and threads. torch is imported only when it is needed."""

from collections.abc import Iterator
from contextlib import contextmanager

from famnet.support.errors import FamnetError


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
