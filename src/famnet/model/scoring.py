"""Spreading a method's work over threads. Each takes whole chunks of proteins."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext

import numpy as np

from famnet.methods.base import Calls, Method
from famnet.runtime import Item, Result, ordered_map, progress, torch_threads
from famnet.sequences.packed import Packed

SMALLEST_CHUNK = 16


def chunk_size(method: Method, mode: str) -> int:
    return 8192 if method.device == "cuda" and mode == "fast" else 1024


def shares(count: int, size: int, threads: int) -> list[slice]:
    """Equal chunks of at most `size`, as many as keep every thread busy to the end."""
    chunks = threads * -(-count // (size * threads))
    size = max(SMALLEST_CHUNK, -(-count // max(chunks, 1)))
    return [slice(start, start + size) for start in range(0, count, size)]


def in_threads(
    method: Method, work: Callable[[Item], Result], chunks: Iterable[Item], threads: int
) -> Iterator[Result]:
    with torch_threads(1) if "network" in method.stages else nullcontext():
        yield from ordered_map(work, chunks, threads)


def call_all(
    method: Method,
    sequences: Packed,
    mode: str,
    threads: int,
    hidden: np.ndarray | None = None,
    task: str = "Predicting",
) -> Calls:
    rows = np.arange(len(sequences))

    def call(own: slice) -> Calls:
        return method.call(sequences.take(rows[own]), mode, None if hidden is None else hidden[own])

    chunks = shares(len(rows), chunk_size(method, mode), threads) or [slice(0)]
    done = in_threads(method, call, chunks, threads)
    parts = list(progress(task, iterable=done, total=len(chunks), unit="chunk"))
    features = {
        name: np.concatenate([p.features[name] for p in parts]) for name in parts[0].features
    }
    return Calls(np.concatenate([part.matches for part in parts]), features)
