"""Writing tables for people: TSV, CSV or Parquet, by the file's suffix."""

import csv
import sys
from collections.abc import Iterable
from io import StringIO
from pathlib import Path
from typing import IO, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import WriteOptions, write_csv

from famnet.support.files import StrPath, staged

Table: TypeAlias = pd.DataFrame | pa.Table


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
    file.flush()


def _write_parquet(chunks: Iterable[Table], path: Path) -> None:
    import pyarrow.parquet as pq

    tables = (
        pa.Table.from_pandas(chunk, preserve_index=False)
        if isinstance(chunk, pd.DataFrame)
        else chunk
        for chunk in chunks
    )
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def write_table(chunks: Iterable[Table], target: StrPath | None) -> None:
    """Write one or more chunks to a file, whole or not at all, or to standard output."""
    from xopen import xopen

    if target is None or target in ("-", "/dev/stdout"):
        _write_text(chunks, sys.stdout.buffer, "\t")
        return
    suffixes = [suffix.lower() for suffix in Path(target).suffixes[-2:]]
    with staged(target) as path:
        if suffixes[-1:] == [".parquet"]:
            _write_parquet(chunks, path)
        else:
            with xopen(path, "wb", threads=0) as file:
                _write_text(chunks, file, "," if ".csv" in suffixes else "\t")
