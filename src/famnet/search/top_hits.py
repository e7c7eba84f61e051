"""HMMER's whole searches, with the screens in front. The results are pyhmmer's TopHits."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import numpy as np

from famnet.hmm.library import Library, amino
from famnet.search.digital import packed_digital, search_profile
from famnet.search.engine import chunk_residues, screen_for, search_chunks
from famnet.search.screen import Filters, Pairs, Screen, forward_bits
from famnet.sequences.cleaning import MAX_LENGTH
from famnet.sequences.packed import Packed
from famnet.support.errors import FamnetError
from famnet.support.threads import ordered_map

PROTEINS_AT_ONCE = 128  # of one profile's candidates; threads share the rest
PROFILES_KEPT = 1000  # in the form that HMMER searches with
_Z_BY_TARGETS = 0  # HMMER's code for a Z that is the number of targets


def _screen(library: Library, options: dict[str, Any], threads: int, targets: int) -> Screen:
    """`options` are those of pyhmmer's Pipeline. At least `targets` targets will be searched."""
    if name := options.get("bit_cutoffs"):
        cutoffs = library.index[name][:, 0]
        if len(lacking := np.flatnonzero(np.isnan(cutoffs))):
            raise FamnetError(f"the profile {library.labels[lacking[0]][0]} has no {name} cut-off")
    elif options.get("T") is not None:
        cutoffs = options["T"]
    else:
        cutoffs = np.nan_to_num(
            forward_bits(library, options.get("E", 10) / (options.get("Z") or targets)), neginf=0
        )
    return screen_for(
        library, cutoffs, threads, **{k: options[k] for k in Filters._fields if k in options}
    )


def _chunks(sequences: Iterable[Any], residues: int) -> Iterator[tuple[list[Any], Packed]]:
    chunk, size = [], 0
    for sequence in sequences:
        if len(sequence) > MAX_LENGTH:
            raise FamnetError(f"{sequence.name} is over HMMER's limit of {MAX_LENGTH:,} residues")
        chunk.append(sequence)
        size += len(sequence) + 20  # so that a chunk of empty sequences ends too
        if size >= residues:
            yield chunk, packed_digital(chunk)
            chunk, size = [], 0
    if chunk:
        yield chunk, packed_digital(chunk)


def _with_totals(hits: Any, query: Any, by_targets: bool, **totals: float) -> Any:
    """The hits, as if the ruled-out targets had been searched too."""
    from pyhmmer import plan7

    state = hits.__getstate__()
    state["pipeline"] |= totals | ({"Z_setby": _Z_BY_TARGETS} if by_targets else {})
    whole = plan7.TopHits(query)
    whole.__setstate__(state)
    return whole


class WholeSearch:
    """hmmsearch: screens all sequences, then gives each profile's hits in turn.

    Candidates wait in a temporary file, so memory does not grow with the input.
    """

    def __init__(
        self, library: Library, sequences: Iterable[Any], threads: int, options: dict[str, Any]
    ) -> None:
        self.library, self.threads, self.sequences, self.residues = library, threads, 0, 0
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        screen, found = _screen(library, options, threads, 1), [np.empty((0, 3), np.int64)]
        chunks = _chunks(sequences, chunk_residues(screen, threads))
        for chunk, parts in search_chunks(screen, chunks, lambda _, pairs: pairs, threads):
            pairs, places = Pairs.join(parts), np.zeros((len(chunk), 2), np.int64)
            for row in np.unique(pairs.rows):
                places[row] = self._spool.tell(), self._spool.write(pickle.dumps(chunk[row]))
            found.append(np.c_[pairs.profiles, places[pairs.rows]])
            self.sequences += len(chunk)
            self.residues += sum(map(len, chunk))
        self._spool.flush()
        pairs_found = np.concatenate(found)
        self._candidates = pairs_found[np.argsort(pairs_found[:, 0], kind="stable")]
        self._by_targets = not options.get("Z")
        self.options: dict[str, Any] = options | {"Z": options.get("Z") or max(self.sequences, 1)}

    def search(self, number: int, places: Iterable[tuple[int, int]] = ()) -> Any:
        """One profile's hits among the candidates at `places`."""
        spool = self._spool.fileno()
        sequences = [pickle.loads(os.pread(spool, size, start)) for start, size in places]
        return search_profile(self.library.hmm(number), sequences, **self.options)

    def __iter__(self) -> Iterator[Any]:
        """Each profile's TopHits, or None if it has no candidate."""
        edges = np.searchsorted(self._candidates[:, 0], np.arange(len(self.library) + 1)).tolist()
        tasks = (
            (number, self._candidates[first : min(first + PROTEINS_AT_ONCE, stop), 1:].tolist())
            for number, (start, stop) in enumerate(pairwise(edges))
            for first in range(start, stop, PROTEINS_AT_ONCE)
        )
        done = ordered_map(lambda task: self.search(*task), tasks, self.threads, ahead=64)
        with self._spool:
            for start, stop in pairwise(edges):
                parts = list(islice(done, len(range(start, stop, PROTEINS_AT_ONCE))))
                yield parts[0].merge(*parts[1:]) if len(parts) > 1 else parts[0] if parts else None

    def complete(self, hits: Any, query: Any) -> Any:
        """`hits` with the counts of the whole search."""
        totals = {"nseqs": self.sequences, "nres": self.residues, "nmodels": 1, "nnodes": query.M}
        if cutoffs := self.options.get("bit_cutoffs"):
            sequence, domain = getattr(query.cutoffs, cutoffs)
            totals |= {"T": sequence, "incT": sequence, "domT": domain, "incdomT": domain}
        return _with_totals(hits, query, self._by_targets, **totals)


def scan_sequences(
    library: Library, sequences: Iterable[Any], threads: int, options: dict[str, Any]
) -> Iterator[Any]:
    """hmmscan: each sequence's TopHits."""
    from pyhmmer import plan7

    screen = _screen(library, options, threads, len(library))
    settings: dict[str, Any] = options | {"Z": options.get("Z") or len(library)}
    optimised = lru_cache(PROFILES_KEPT)(
        lambda number: library.hmm(number).to_profile().to_optimized()
    )

    def scan(task: tuple[Any, np.ndarray]) -> Any:
        sequence, numbers = task
        # A search sets the profile's length model, so threads cannot share one.
        profiles = plan7.OptimizedProfileBlock(
            amino(), [optimised(n).copy() for n in numbers.tolist()]
        )
        hits = plan7.Pipeline(amino(), **settings).scan_seq(sequence, profiles)
        totals = {
            "nmodels": len(library),
            "nnodes": int(library.offsets[-1]),
            "nseqs": 1,
            "nres": len(sequence),
        }
        return _with_totals(hits, sequence, not options.get("Z"), **totals)

    chunks = _chunks(sequences, chunk_residues(screen, threads))
    for chunk, parts in search_chunks(screen, chunks, lambda _, pairs: pairs, threads):
        pairs = Pairs.join(parts)
        pairs = pairs.where(np.argsort(pairs.rows, kind="stable"))
        numbers = np.split(pairs.profiles, np.searchsorted(pairs.rows, np.arange(1, len(chunk))))
        yield from ordered_map(scan, zip(chunk, numbers, strict=True), threads, ahead=16)
