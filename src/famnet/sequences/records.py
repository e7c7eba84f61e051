"""Cleaned records in bulk, as Arrow tables."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from famnet.sequences.alphabet import ENCODE
from famnet.sequences.cleaning import Record
from famnet.sequences.packed import Packed

TEXT = pa.large_string()
# `sequence` is empty for an invalid record, and `note` is null if there is nothing to say.
RECORDS = pa.schema({"id": TEXT, "length": pa.int64(), "note": TEXT, "sequence": TEXT})
RECORDS_AT_ONCE = 1024
_CODES = np.frombuffer(ENCODE, np.uint8)


def text_array(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """Strings that share the memory of `data`."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(offsets)), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


def table_of(records: list[Record]) -> pa.Table:
    """Records as a table with the schema RECORDS."""
    rows = [(r.id, len(r.sequence), r.note or None, r.sequence if r.valid else "") for r in records]
    return pa.table(list(map(list, zip(*rows, strict=True))) or [[]] * len(RECORDS), RECORDS)


def tables_of(records: Iterable[Record]) -> Iterator[pa.Table]:
    """A stream of records as a stream of tables."""
    records = iter(records)
    while group := list(islice(records, RECORDS_AT_ONCE)):
        yield table_of(group)


def sequences_of(records: pa.Table) -> Packed:
    """The encoded sequences of a table of records."""
    if not len(records):
        return Packed.of([])
    column = pa.concat_arrays(records["sequence"].chunks)  # a copy, which starts at offset 0
    _, offsets, letters = column.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(column) + 1).copy()
    return Packed(_CODES.take(np.frombuffer(letters, np.uint8, offsets[-1])), offsets)
