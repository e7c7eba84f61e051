"""Writing tables for people: TSV, CSV or Parquet, by the file's suffix."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import IO, Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import WriteOptions, write_csv

from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, is_stream, open_output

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


def _write_text(chunks: Iterable[Table], file: IO[bytes], separator: str) -> None:
    for number, chunk in enumerate(chunks):
        if isinstance(chunk, pd.DataFrame):
            columns = [pa.array(column, from_pandas=True) for _, column in chunk.items()]
            chunk = pa.Table.from_arrays(columns, list(chunk.columns))
        if not number:
            file.write(_quoted([_cells(pa.array(chunk.column_names)).tolist()], separator))
        cells, lines = (
            pa.table(list(map(_cells, chunk.columns)), chunk.column_names),
            pa.BufferOutputStream(),
        )
        try:
            write_csv(
                cells,
                lines,
                WriteOptions(include_header=False, delimiter=separator, quoting_style="none"),
            )
            file.write(lines.getvalue())
        except pa.ArrowInvalid:  # a cell needs quotes, and Arrow would quote them all
            file.write(
                _quoted(zip(*(c.to_pylist() for c in cells.columns), strict=True), separator)
            )


def _write_parquet(chunks: Iterable[Table], file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    tables = (
        pa.Table.from_pandas(chunk, preserve_index=False)
        if isinstance(chunk, pd.DataFrame)
        else chunk
        for chunk in chunks
    )
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def output_suffixes(target: StrPath | None) -> tuple[str, str]:
    """A file's suffix and its compression, in lower case and without dots. Each may be empty."""
    if target is None or is_stream(Path(target)):
        return "", ""
    match = re.search(r"(?:\.([a-z]\w*))??(?:\.(gz|bz2|xz|zst))?$", Path(target).name.lower())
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


def write_table(chunks: Iterable[Table], target: StrPath | None, form: str | None = None) -> None:
    """Write one or more chunks as `form`: tsv, csv or parquet. By default the suffix decides."""
    form = form or output_suffixes(target)[0]
    with open_compressing(target) as file:
        if form == "parquet":
            _write_parquet(chunks, file)
        else:
            _write_text(chunks, file, "," if form == "csv" else "\t")
