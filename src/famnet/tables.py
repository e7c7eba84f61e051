"""Writing tables for people: TSV, CSV or Parquet, by the file's suffix."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pandas as pd

from famnet.files import StrPath, staged

_FORMULA = r"^([=+@-].)"


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    texts = table.select_dtypes(["string", "object"])
    safe = table.copy(deep=False)
    for name, column in texts.items():
        if column.str.match(_FORMULA, na=False).any():
            safe[name] = column.str.replace(_FORMULA, r"'\1", regex=True)
    return safe.rename(columns=lambda name: re.sub(_FORMULA, r"'\1", name))


def _write_text(chunks: Iterable[pd.DataFrame], file: IO[bytes], separator: str) -> None:
    for number, chunk in enumerate(chunks):
        text = _as_text(chunk).to_csv(
            sep=separator, index=False, header=not number, lineterminator="\n"
        )
        file.write(text.encode(errors="surrogateescape"))
    file.flush()


def _write_parquet(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in chunks)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def write_table(chunks: Iterable[pd.DataFrame], target: StrPath | None) -> None:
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
