"""Writing tables for people: TSV, CSV or Parquet, by the file's suffix."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from io import StringIO
from pathlib import Path
from typing import IO, Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import WriteOptions, write_csv

from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, is_stream, open_output
from famnet.support.text import COMPRESSION

Table: TypeAlias = pd.DataFrame | pa.Table
TABLE_SUFFIXES = "tsv", "tab", "txt", "csv", "parquet"


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        # Arrow writes 1.0 as 1, which readers take for an integer.
        return pc.replace_substring_regex(column.cast(pa.string()), r"^(-?\d+)$", r"\1.0")
    if pa.types.is_integer(column.type):
        return column
    # A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text.
    return pc.replace_substring_regex(column.cast(pa.string()), r"^([=+@-].)", r"'\1")


def _quoted(rows: Iterable[Iterable[object]], separator: str) -> bytes:
    csv.writer(text := StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _text(chunk: pa.Table, separator: str, header: bool) -> bytes:
    names = _quoted([_cells(pa.array(chunk.column_names)).tolist()], separator) if header else b""
    cells = pa.table(list(map(_cells, chunk.columns)), chunk.column_names)
    options = WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
    try:
        write_csv(cells, lines := pa.BufferOutputStream(), options)
    except pa.ArrowInvalid:  # a cell needs quotes, and Arrow would quote them all
        return names + _quoted(zip(*(c.to_pylist() for c in cells.columns), strict=True), separator)
    return names + lines.getvalue().to_pybytes()


def output_suffixes(target: StrPath | None) -> tuple[str, str]:
    """A file's suffix and its compression, in lower case and without dots. Each may be empty."""
    if target is None or is_stream(Path(target)):
        return "", ""
    match = re.search(rf"(?:\.([a-z]\w*))??{COMPRESSION}?$", Path(target).name.lower())
    assert match
    return match[1] or "", match[2] or ""


def check_suffix(target: StrPath, allowed: Sequence[str]) -> None:
    """Refuse a name that promises another format than the one that would be written."""
    suffix, compression = output_suffixes(target)
    if suffix not in ("", "out", "tmp", *allowed) or (suffix == "parquet" and compression):
        wrong = ".".join(filter(None, [suffix, compression]))
        choices = ", ".join(f".{name}" for name in allowed)
        raise FamnetError(f"cannot write {target} as .{wrong}; end its name in one of {choices}")


@contextmanager
def open_compressing(target: StrPath | None) -> Iterator[IO[bytes]]:
    """`open_output`, with the compression that the file's name asks for."""
    from xopen import xopen

    compression: Any = output_suffixes(target)[1]
    with open_output(target) as file:
        if compression:
            with xopen(file, "wb", threads=0, format=compression) as compressed:
                yield compressed
        else:
            yield file


@contextmanager
def table_writer(
    target: StrPath | None, form: str | None = None
) -> Iterator[Callable[[Table], None]]:
    """Gives a function that writes a chunk as tsv, csv or parquet; by default, by the suffix."""
    form, parquet, started = form or output_suffixes(target)[0], None, False

    def write(chunk: Table) -> None:
        nonlocal parquet, started
        if not isinstance(chunk, pa.Table):
            columns = [pa.array(column, from_pandas=True) for _, column in chunk.items()]
            chunk = pa.Table.from_arrays(columns, list(chunk.columns))
        if form == "parquet":
            from pyarrow.parquet import ParquetWriter

            parquet = parquet or stack.enter_context(ParquetWriter(file, chunk.schema))
            parquet.write_table(chunk)
        else:
            file.write(_text(chunk, "," if form == "csv" else "\t", header=not started))
        started = True

    with open_compressing(target) as file, ExitStack() as stack:
        yield write


def write_table(chunks: Iterable[Table], target: StrPath | None) -> None:
    """Write one or more chunks to a file, whole or not at all, or to standard output."""
    with table_writer(target) as write:
        for chunk in chunks:
            write(chunk)
