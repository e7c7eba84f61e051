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
    further: bool = False,
) -> Calls:
    """Each protein's best match, and its `further` ones if asked. `task` names the progress bar."""
    rows = np.arange(len(sequences))

    def call(chunk: slice) -> tuple:
        matches, features, ranking = method.call(
            sequences.take(rows[chunk]), mode, None if excluded is None else excluded[chunk]
        )
        kept = slice(None if further else len(rows[chunk]))
        matches["row"] += chunk.start
        # The ranking is made now, so that every family's score can be freed.
        return matches[kept], {name: values[kept] for name, values in features.items()}, ranking()

    with method.using(threads) as workers:
        chunks = shares(len(rows), method.chunk_size(mode), workers) or [slice(0, 0)]
        done = ordered_map(call, chunks, workers)
        bar = progress(task, iterable=done, total=len(chunks), unit="chunk")
        matches, features, rankings = zip(*bar, strict=True)
    joined = {name: np.concatenate([chunk[name] for chunk in features]) for name in features[0]}
    return Calls(np.concatenate(matches), joined, lambda: np.concatenate(rankings))
