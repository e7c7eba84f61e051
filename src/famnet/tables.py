"""Writing tables for people: TSV, CSV or Parquet, by the file's suffix."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from famnet.files import StrPath, staged

Table: TypeAlias = pd.DataFrame | pa.Table
_FORMULA = r"^([=+@-].)"
_TEXT = pa.large_string()


def _joined(parts: list, separator: str) -> pa.Array:
    texts = [
        pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in [*parts, separator]
    ]
    return pc.binary_join_element_wise(*texts, null_handling="replace")


def _cells(column: pa.Array, separator: str) -> pa.Array:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    if pa.types.is_floating(column.type):
        # Arrow would write 1.0 as 1, and readers take that for an integer.
        distinct = pc.dictionary_encode(column)
        values = distinct.dictionary.cast(_TEXT).cast(pa.float64())  # a float32 keeps its digits
        return pa.array(map(repr, values.tolist()), _TEXT).take(distinct.indices)
    texts = column.cast(_TEXT)
    if pa.types.is_integer(column.type) or column.null_count == len(column):
        return texts
    special = f'["\r\n{separator}]'
    if pc.any(pc.match_substring_regex(texts, f"{_FORMULA}|{special}")).as_py():
        texts = pc.replace_substring_regex(texts, _FORMULA, r"'\1")
        quoted = _joined(['"', pc.replace_substring(texts, '"', '""'), '"'], "")
        texts = pc.if_else(pc.match_substring_regex(texts, special), quoted, texts)
    return texts


def _write_text(chunks: Iterable[Table], file: IO[bytes], separator: str) -> None:
    for number, chunk in enumerate(chunks):
        if isinstance(chunk, pd.DataFrame):
            columns = [pa.array(column, from_pandas=True) for _, column in chunk.items()]
            chunk = pa.Table.from_arrays(columns, list(chunk.columns))
        if not number:
            header = _cells(pa.array(chunk.column_names), separator).tolist()
            file.write(f"{separator.join(header)}\n".encode())
        for batch in (batch for batch in chunk.to_batches() if len(batch)):
            lines = _joined(
                [_joined([_cells(own, separator) for own in batch.columns], separator), ""], "\n"
            )
            _, offsets, text = lines.buffers()
            file.write(text[: np.frombuffer(offsets, np.int64)[len(lines)]])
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
