"""The machine at hand: its cores and its GPU."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from tqdm import tqdm

from famnet.errors import FamnetError

log = logging.getLogger("famnet")
Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_threads(wanted: int | None = None) -> int:
    """`wanted`, or all, but no more than the cores that this process may use."""
    if wanted is not None and wanted < 1:
        raise FamnetError(f"threads must be at least 1, not {wanted}")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(wanted or cores or 1, cores or 1)


def pick_device(wanted: str) -> str:
    """Resolve `auto`, and refuse a device that is not there."""
    if wanted == "cpu":
        return wanted
    if wanted not in ("auto", "cuda", "mps"):
        raise FamnetError(f"device must be auto, cpu, cuda or mps, not {wanted!r}")
    import torch

    if wanted == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if not getattr(torch, wanted).is_available():
        raise FamnetError(f"torch {torch.__version__} finds no usable {wanted} device; use cpu")
    return wanted


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    import torch

    before = torch.get_num_threads()
    if before != threads:
        torch.set_num_threads(threads)
    try:
        yield
    finally:
        if before != threads:
            torch.set_num_threads(before)


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """A threaded map that reads only a little ahead, so memory does not grow with `items`."""
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def progress(description: str, **options: Any) -> tqdm:
    """A bar with the time left, shown if famnet's log is. In a file it updates rarely."""
    interval = 0.2 if sys.stderr.isatty() else 20
    return tqdm(
        desc=description,
        disable=not log.isEnabledFor(logging.INFO),
        delay=0.5 if sys.stderr.isatty() else 2,
        mininterval=interval,
        maxinterval=10 * interval,
        **options,
    )
