"""Cleaned records in bulk, as Arrow tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from famnet.sequences.alphabet import ENCODE
from famnet.sequences.cleaning import Record
from famnet.sequences.packed import Packed

TEXT = pa.large_string()
# Where a protein's gene lies, 1-based and inclusive. These are null if that is not known.
LOCUS = {"contig": TEXT, "gene_start": pa.int64(), "gene_end": pa.int64(), "strand": TEXT}
# `sequence` is empty for an invalid record, and `note` is null if there is nothing to say.
# `stop` says that a final * was dropped: HMMER counts it, which moves a score a little.
RECORDS = pa.schema(
    {"id": TEXT, "length": pa.int64(), "note": TEXT, "sequence": TEXT, "stop": pa.bool_(), **LOCUS}
)
RECORDS_AT_ONCE = 1024


def text_array(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """Strings that share the memory of `data`."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(offsets)), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


def with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    """A table of records with some columns replaced."""
    return pa.table({name: columns.get(name, table[name]) for name in RECORDS.names}, RECORDS)


def table_from(count: int, **columns: Any) -> pa.Table:
    """A table with the schema RECORDS. Columns that are not given are null."""
    return pa.table(
        {f.name: columns.get(f.name, pa.nulls(count, f.type)) for f in RECORDS}, RECORDS
    )


def table_of(records: list[Record], loci: Sequence[tuple] = ()) -> pa.Table:
    """Records as a table. `loci` has the values of LOCUS for each, if they are known."""
    return table_from(
        len(records),
        id=[record.id for record in records],
        length=[len(record.sequence) for record in records],
        note=[record.note or None for record in records],
        sequence=[record.sequence if record.valid else "" for record in records],
        **dict(zip(LOCUS, zip(*loci, strict=True), strict=False)),
    )


def tables_of(records: Iterable[Record]) -> Iterator[pa.Table]:
    """A stream of records as a stream of tables."""
    records = iter(records)
    while group := list(islice(records, RECORDS_AT_ONCE)):
        yield table_of(group)


def sequences_of(records: pa.Table, encoding: bytes = ENCODE) -> Packed:
    """The encoded sequences of a table of records."""
    if not len(records):
        return Packed.of([])
    column = pa.concat_arrays(records["sequence"].chunks)  # a copy, which starts at offset 0
    _, offsets, letters = column.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(column) + 1).copy()
    return Packed(
        np.frombuffer(encoding, np.uint8).take(np.frombuffer(letters, np.uint8, offsets[-1])),
        offsets,
    )
