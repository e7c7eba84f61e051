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

from famnet.sequences.fasta import read_tables
from famnet.sequences.objects import split_inputs
from famnet.sequences.records import RECORDS
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, is_stream
from famnet.support.threads import shares

_SUFFIXES = re.compile(r"(?<=.)(\.(fa|faa|fasta|pep))?\.[a-z][a-z0-9]{0,4}$", re.I)
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.I)
TYPICAL_LENGTH = 500  # chunks of longer proteins have fewer of them
SAMPLED = RECORDS.append(pa.field("sample", pa.large_string()))
Source = tuple[str, Iterable[pa.Table]]  # a sample's name, and its RECORDS


def _stem(path: Path) -> str:
    """Dots inside a name stay, as in `bin.12` and `GCF_000005845.2`."""
    return _SUFFIXES.sub("", _COMPRESSED.sub("", path.name), count=1)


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


def file_sources(paths: list[StrPath]) -> list[Source]:
    """Each file is tried first, so that the 500th does not fail after an hour's work."""
    names = sample_names(paths)
    for path in paths:
        if path != "-" and not is_stream(Path(path)):
            next(read_tables(path), None)
    return [(name, read_tables(path)) for name, path in zip(names, paths, strict=True)]


def object_sources(inputs: Any) -> list[Source]:
    """From anything that `predict` takes in Python."""
    parts = list(split_inputs(inputs))
    files = iter(file_sources([part for part in parts if not isinstance(part, Iterator)]))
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
        if waiting and (table is None or max(rows, residues / TYPICAL_LENGTH) >= size * threads):
            joined = pa.concat_tables(waiting)
            yield from (joined[share] for share in shares(rows, size * 3 // 2, threads))
            waiting, rows, residues = [], 0, 0
