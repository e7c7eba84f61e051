"""Searching a stream of proteins against a library, on all threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from famnet.hmm.library import Library
from famnet.search.screen import SAMPLED, Filters, Pairs, Screen, Targets
from famnet.sequences.packed import Packed
from famnet.support.threads import ordered_map

CHUNK_RESIDUES = 1_000_000
SMALLEST_CHUNK_RESIDUES = 20_000
TASKS_PER_THREAD = 8
SWITCH = "FAMNET_SCREEN"  # set this variable to 0 to give every pair to HMMER
Chunk = TypeVar("Chunk")
Found = TypeVar("Found")


def screen_for(
    library: Library, cutoffs: Any, threads: int, min_period: int = SAMPLED, **filters: float
) -> Screen:
    """A screen with enough blocks to keep the threads busy."""
    wanted = None if os.environ.get(SWITCH) == "0" else Filters(**filters)
    blocks = TASKS_PER_THREAD * threads if threads > 1 else 1
    return Screen(library, cutoffs, wanted, blocks, min_period)


def chunk_residues(screen: Screen, threads: int) -> int:
    """How large a chunk should be. With few profiles, threads share the proteins."""
    share = min(len(screen.blocks) / (TASKS_PER_THREAD * threads), 1)
    return max(int(CHUNK_RESIDUES * share), SMALLEST_CHUNK_RESIDUES)


def search_chunks(
    screen: Screen,
    chunks: Iterable[tuple[Chunk, Packed]],
    work: Callable[[Chunk, Pairs], Found],
    threads: int,
) -> Iterator[tuple[Chunk, list[Found]]]:
    """Each chunk in order, with what `work` makes of its candidates in each block of profiles."""

    def tasks() -> Iterator[tuple[Chunk, Targets, range]]:
        for chunk, sequences in chunks:
            targets = Targets(sequences)
            yield from ((chunk, targets, block) for block in screen.blocks)

    def run(task: tuple[Chunk, Targets, range]) -> tuple[Chunk, Found]:
        chunk, targets, block = task
        return chunk, work(chunk, screen.candidates(block, targets))

    done = ordered_map(run, tasks(), threads, ahead=TASKS_PER_THREAD)
    while results := list(islice(done, len(screen.blocks))):
        yield results[0][0], [found for _, found in results]
