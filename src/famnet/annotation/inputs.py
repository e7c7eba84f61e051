"""Where proteins come from, what each source is called, and how they are handed on."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from io import StringIO
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from famnet.sequences.cleaning import clean, cleaned, only_nucleotide_letters
from famnet.sequences.fasta import parse_entries, read_fasta, read_tables
from famnet.sequences.records import RECORDS, tables_of
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, is_stream
from famnet.support.threads import shares

_SUFFIXES = re.compile(r"(?<=.)(\.(fa|faa|fasta|pep))?\.[a-z][a-z0-9]{0,4}$", re.I)
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.I)
LONGEST_NAME = 64  # more letters than this, and nothing else, are residues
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
            any(r.valid and not only_nucleotide_letters(r.sequence) for r in read_fasta(path))
    return [(name, read_tables(path)) for name, path in zip(names, paths, strict=True)]


def _is_path(item: Any) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if ">" in item or "\n" in item or (len(item) > LONGEST_NAME and item.isalpha()):
        return False
    return os.path.exists(item) or bool(re.search(r"[/\\]|\.[a-z]\w{0,4}$", item))  # noqa: PTH110


def _entries(item: Any, number: int) -> Iterable[tuple[str, str]]:
    if isinstance(item, str) and ">" in item:
        file = StringIO(item.removeprefix("\ufeff"), newline=None)
        return (entry[:2] for entry in parse_entries(file, "the text"))
    if isinstance(item, str):
        return [(str(number), item)]

    from Bio.Seq import MutableSeq, Seq
    from Bio.SeqRecord import SeqRecord

    if isinstance(item, SeqRecord):
        return [(item.id or "", str(item.seq or ""))]
    if isinstance(item, Seq | MutableSeq):
        return [(str(number), str(item))]
    raise FamnetError(f"cannot read proteins from a {type(item).__name__}")


def object_sources(inputs: Any) -> list[Source]:
    """From a path, FASTA text, a sequence, a SeqRecord, many of these, or {id: sequence}."""
    from Bio.Seq import MutableSeq, Seq
    from Bio.SeqRecord import SeqRecord

    if isinstance(inputs, Mapping):
        records = (
            clean(str(name), str(getattr(value, "seq", value))) for name, value in inputs.items()
        )
        return [("input", tables_of(records))]
    single = isinstance(inputs, str | Seq | MutableSeq | SeqRecord)
    given = inputs if isinstance(inputs, Iterable) and not single else [inputs]
    items = [(_is_path(item), n, item) for n, item in enumerate(given, 1)]
    files = iter(file_sources([item for is_path, _, item in items if is_path]))
    sources: list[Source] = []
    for is_path, run in groupby(items, lambda entry: entry[0]):
        if is_path:
            sources += [next(files) for _ in run]
        else:
            entries = [entry for _, number, item in run for entry in _entries(item, number)]
            sources.append(("input", tables_of(cleaned(entries, "the input"))))
    return sources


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
