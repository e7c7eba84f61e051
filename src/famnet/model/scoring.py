"""Spreading a method's work over threads. Each takes whole chunks of proteins."""

import numpy as np

from famnet.methods.base import Calls, Method
from famnet.sequences.packed import Packed
from famnet.support.progress import progress
from famnet.support.threads import ordered_map, shares


def call_all(
    method: Method,
    sequences: Packed,
    mode: str,
    threads: int,
    excluded: np.ndarray | None = None,
    task: str = "Predicting",
) -> Calls:
    """`method.call` for any number of proteins, with a progress bar named `task`."""
    rows = np.arange(len(sequences))

    def call(chunk: slice) -> tuple:
        hiding = None if excluded is None else excluded[chunk]
        matches, features, ranking = method.call(sequences.take(rows[chunk]), mode, hiding)
        return matches, features, ranking()  # now, so that every family's score can be freed

    with method.using(threads) as workers:
        chunks = shares(len(rows), method.chunk_size(mode), workers) or [slice(0)]
        done = ordered_map(call, chunks, workers)
        bar = progress(task, iterable=done, total=len(chunks), unit="chunk")
        matches, features, rankings = zip(*bar, strict=True)
    joined = {name: np.concatenate([chunk[name] for chunk in features]) for name in features[0]}
    return Calls(np.concatenate(matches), joined, lambda: np.concatenate(rankings))
