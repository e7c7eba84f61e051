"""`famnet.hmmsearch` and `famnet.hmmscan`, which are called like pyhmmer's."""

from collections.abc import Callable, Iterator
from typing import Any

from famnet.hmm.library import Library
from famnet.search.top_hits import WholeSearch, scan_sequences
from famnet.support.threads import usable_threads

_PYHMMERS = "backend", "parallel", "alphabet", "timeout"  # how it works, not what it finds


def _can_screen(hmms: list[Any], options: dict[str, Any]) -> bool:
    """The screens need a profile's probabilities, and HMMER's usual null model."""
    from pyhmmer import plan7

    cutoffs = options.get("bit_cutoffs")
    usual = not {"background", "pipeline_class", "builder"} & options.keys()
    return (
        bool(hmms)
        and usual
        and all(
            isinstance(hmm, plan7.HMM)
            and hmm.alphabet.is_amino()
            and (not cutoffs or getattr(hmm.cutoffs, cutoffs, None))
            for hmm in hmms
        )
    )


def hmmsearch(
    queries: Any,
    sequences: Any,
    *,
    cpus: int = 0,
    callback: Callable[[Any, int], None] | None = None,
    **options: Any,
) -> Iterator[Any]:
    """Search sequences with profiles, and yield a `pyhmmer.plan7.TopHits` for each profile.

    Args:
        queries: One HMM or several, such as an open `HMMFile`. Other kinds of profile are
            searched without the screens.
        sequences: Digital sequences, such as a block or an open `SequenceFile`.
        cpus: The number of threads; 0 is all usable cores.
        callback: Called with each query and the number of queries.
        options: Those of `pyhmmer.plan7.Pipeline`, such as `bit_cutoffs` and `E`.
    """
    import pyhmmer
    from pyhmmer import plan7

    single = isinstance(queries, plan7.HMM | plan7.Profile | plan7.OptimizedProfile)
    hmms: Any = [queries] if single else list(queries)
    if not _can_screen(hmms, options):
        yield from pyhmmer.hmmsearch(hmms, sequences, cpus=cpus, callback=callback, **options)
        return
    options = {name: value for name, value in options.items() if name not in _PYHMMERS}
    search = WholeSearch(Library.of(hmms), sequences, usable_threads(cpus or None), options)
    nothing = search.search(0)
    for hmm, hits in zip(hmms, search, strict=True):
        yield search.complete(nothing if hits is None else hits, hmm)
        if callback:
            callback(hmm, len(hmms))


def hmmscan(
    queries: Any,
    profiles: Any,
    *,
    cpus: int = 0,
    callback: Callable[[Any, int], None] | None = None,
    **options: Any,
) -> Iterator[Any]:
    """Scan profiles with sequences, and yield a `pyhmmer.plan7.TopHits` for each sequence.

    Args:
        queries: One digital sequence or several.
        profiles: HMMs, such as an open `HMMFile`. Other kinds of profile are searched without
            the screens.
        cpus: The number of threads; 0 is all usable cores.
        callback: Called with each query and the number of queries so far.
        options: Those of `pyhmmer.plan7.Pipeline`, such as `bit_cutoffs` and `E`.
    """
    import pyhmmer
    from pyhmmer import easel

    hmms = list(profiles)
    sequences = [queries] if isinstance(queries, easel.DigitalSequence) else queries
    if not _can_screen(hmms, options):
        yield from pyhmmer.hmmscan(sequences, hmms, cpus=cpus, callback=callback, **options)
        return
    options = {name: value for name, value in options.items() if name not in _PYHMMERS}
    found = scan_sequences(Library.of(hmms), sequences, usable_threads(cpus or None), options)
    for count, hits in enumerate(found, 1):
        yield hits
        if callback:
            callback(hits.query, count)
