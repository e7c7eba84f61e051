"""Spreading a method's work over threads. Each takes whole chunks of proteins."""

import numpy as np

from famnet.methods.base import Calls, Method
from famnet.runtime import ordered_map, progress
from famnet.sequences.packed import Packed

SMALLEST_CHUNK = 16


def shares(count: int, size: int, threads: int) -> list[slice]:
    """Equal chunks of at most `size`, as many as keep every thread busy to the end."""
    chunks = threads * -(-count // (size * threads))
    size = max(SMALLEST_CHUNK, -(-count // max(chunks, 1)))
    return [slice(start, start + size) for start in range(0, count, size)]


def call_all(
    method: Method,
    sequences: Packed,
    mode: str,
    threads: int,
    hidden: np.ndarray | None = None,
    task: str = "Predicting",
) -> Calls:
    rows = np.arange(len(sequences))

    def call(own: slice) -> tuple:
        hiding = None if hidden is None else hidden[own]
        matches, features, ranking = method.call(sequences.take(rows[own]), mode, hiding)
        return matches, features, ranking()  # now, so that every family's score can be freed

    with method.using(threads) as workers:
        chunks = shares(len(rows), method.chunk_size(mode), workers) or [slice(0)]
        done = ordered_map(call, chunks, workers)
        bar = progress(task, iterable=done, total=len(chunks), unit="chunk")
        matches, features, rankings = zip(*bar, strict=True)
    joined = {name: np.concatenate([own[name] for own in features]) for name in features[0]}
    return Calls(np.concatenate(matches), joined, lambda: np.concatenate(rankings))
