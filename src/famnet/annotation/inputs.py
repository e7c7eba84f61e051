"""Where proteins come from, what each source is called, and how they are handed on."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from famnet.sequences.any_format import genome_files, read_any, try_reading
from famnet.sequences.genes import GENE_MODES
from famnet.sequences.objects import split_inputs
from famnet.sequences.records import RECORDS
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, is_stream
from famnet.support.text import without_compression
from famnet.support.threads import ordered_map, shares

_SUFFIXES = re.compile(r"(?<=.)(\.(fa|faa|fasta|pep))?\.[a-z][a-z0-9]{0,4}$", re.I)
LARGEST_GENOME_BYTES = 100_000_000  # a larger file is streamed
TYPICAL_LENGTH = 500  # chunks of longer proteins have fewer of them
SAMPLED = RECORDS.append(pa.field("sample", pa.large_string()))
Source = tuple[str, Iterable[pa.Table]]  # a sample's name, and its RECORDS


def _stem(path: Path) -> str:
    """Dots inside a name stay, as in `bin.12` and `GCF_000005845.2`."""
    return _SUFFIXES.sub("", without_compression(path.name), count=1)


def sample_names(paths: list[StrPath]) -> list[str]:
    """File names without suffixes; where these collide, with as many folders as tell them apart."""
    full = [Path("stdin") if path == "-" else Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    if repeated := [path for path, times in Counter(full).items() if times > 1]:
        raise FamnetError(f"{repeated[0]} is given twice")
    stems = Counter((path.parent, _stem(path)) for path in full)
    parts = [
        (*p.parent.parts[1:], _stem(p) if stems[p.parent, _stem(p)] == 1 else p.name) for p in full
    ]
    names = [path_parts[-1] for path_parts in parts]
    for depth in range(2, max(map(len, parts), default=0) + 1):
        times = Counter(names)
        names = [
            n if times[n] == 1 else "/".join(path_parts[-depth:])
            for n, path_parts in zip(names, parts, strict=True)
        ]
    return [os.fsencode(name).decode(errors="backslashreplace") for name in names]


def _read_whole(job: tuple[StrPath, str | None]) -> list[pa.Table]:
    return list(read_any(*job))


def _check_genes(genes: str | None) -> None:
    if genes not in (None, *GENE_MODES):
        raise FamnetError(f"genes must be one of {', '.join(GENE_MODES)}, not {genes!r}")


def input_files(paths: Iterable[StrPath], genes: str | None) -> list[StrPath]:
    """The paths, with each folder replaced by a file for each of its genomes."""
    _check_genes(genes)
    return [
        file
        for path in paths
        for file in (genome_files(Path(path), genes) if Path(path).is_dir() else [path])
    ]


def file_sources(paths: list[StrPath], genes: str | None = None, threads: int = 1) -> list[Source]:
    """Each file is tried first, so that the 500th does not fail after an hour's work.

    The sources must be read in order. Genomes that are slow to read are read side by side.
    """
    names, files = sample_names(paths), [p for p in paths if p != "-" and not is_stream(Path(p))]
    slow = [
        path
        for path in files
        if try_reading(path, genes) and Path(path).stat().st_size < LARGEST_GENOME_BYTES
    ]
    if len(slow) < 2 or threads < 2:
        slow = []
    # Processes, since Biopython's parser holds the GIL.
    genomes = ordered_map(_read_whole, ((path, genes) for path in slow), threads, processes=True)

    def tables(path: StrPath) -> Iterator[pa.Table]:
        yield from next(genomes) if path in slow else read_any(path, genes, threads)

    return [(name, tables(path)) for name, path in zip(names, paths, strict=True)]


def object_sources(inputs: Any, genes: str | None, threads: int) -> list[Source]:
    """From anything that `predict` takes in Python."""
    _check_genes(genes)
    parts: list[Any] = []
    for part in split_inputs(inputs, genes):
        parts += [part] if isinstance(part, Iterator) else input_files([part], genes)
    files = iter(file_sources([p for p in parts if not isinstance(p, Iterator)], genes, threads))
    return [("input", part) if isinstance(part, Iterator) else next(files) for part in parts]


def sampled(sources: Iterable[Source]) -> Iterator[pa.Table]:
    """The sources' records, each with the name of its sample."""
    for sample, tables in sources:
        name = pa.scalar(sample, pa.large_string())
        yield from (table.append_column("sample", pa.repeat(name, len(table))) for table in tables)


def in_chunks(tables: Iterable[pa.Table], size: int, threads: int) -> Iterator[pa.Table]:
    """About `size` records at a time, in a multiple of `threads` chunks."""
    waiting: list[pa.Table] = []
    rows = residues = 0
    for table in chain(tables, [None]):
        if table is not None:
            waiting.append(table)
            rows, residues = rows + len(table), residues + (pc.sum(table["length"]).as_py() or 0)
        load = max(rows, residues // TYPICAL_LENGTH)
        if rows and (table is None or load >= size * threads):
            joined, most = pa.concat_tables(waiting), 1 + size * 3 // 2 * rows // load
            yield from (joined[share] for share in shares(rows, most, threads))
            waiting, rows, residues = [], 0, 0
