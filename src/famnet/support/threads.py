"""Sharing work between threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from famnet.support.errors import FamnetError

SMALLEST_CHUNK = 16
Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_threads(wanted: int | None = None) -> int:
    """`wanted`, or all, but no more than the cores that this process may use."""
    if wanted is not None and not (isinstance(wanted, int | np.integer) and wanted >= 1):
        raise FamnetError(f"threads must be a whole number, at least 1, not {wanted!r}")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(wanted or cores or 1, cores or 1)


def ordered_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    ahead: int = 2,
    processes: bool = False,
) -> Iterator[Result]:
    """A parallel map that reads only `ahead` items for each thread, so memory stays flat."""
    pending: deque[Future[Result]] = deque()
    if processes:
        from joblib.externals.loky import ProcessPoolExecutor  # it does not import the main script

    pool = (ProcessPoolExecutor if processes else ThreadPoolExecutor)(threads)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        pool.shutdown(wait=False)


def shares(count: int, size: int, threads: int) -> list[slice]:
    """Equal chunks of at most `size`, as many as keep every thread busy to the end."""
    chunks = threads * -(-count // (size * threads))
    size = max(min(SMALLEST_CHUNK, size), -(-count // max(chunks, 1)))
    return [slice(start, start + size) for start in range(0, count, size)]


def started_early(items: Iterator[Item]) -> Iterator[Item]:
    """The same items. Work on the first one begins at once, in another thread."""
    pool = ThreadPoolExecutor(1)
    first = pool.submit(list, islice(items, 1))
    pool.shutdown(wait=False)
    return chain(chain.from_iterable(map(Future.result, [first])), items)
