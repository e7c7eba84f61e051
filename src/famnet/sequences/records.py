"""Cleaned records in bulk, as Arrow tables. A kernel reads the entries that need no judgement."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numba
import numpy as np
import pyarrow as pa

from famnet.files import StrPath
from famnet.sequences import cleaning
from famnet.sequences.alphabet import ENCODE
from famnet.sequences.cleaning import MAX_LENGTH, SHORTEST_GENE, Record
from famnet.sequences.fasta import ENTRY, Cleaner, describe, open_text, pieces
from famnet.sequences.packed import SYMBOLS, Packed

# `codes` is empty for an invalid record, and `note` is null if there is nothing to say.
RECORDS = pa.schema(
    {
        "id": pa.large_string(),
        "length": pa.int64(),
        "note": pa.large_string(),
        "codes": pa.large_binary(),
    }
)
AT_ONCE = 1024
STOP, IGNORED, ODD = SYMBOLS, 64, 128  # what a byte is, if no residue


def _meaning(byte: bytes) -> int:
    if byte.isalpha():
        return ENCODE[byte.upper()[0]]
    return STOP if byte == b"*" else IGNORED if byte in cleaning.LAYOUT + cleaning.GAPS else ODD


_MEANINGS = np.array([_meaning(bytes([byte])) for byte in range(256)], np.uint8)
_MAY_BE_DNA = np.isin(np.arange(SYMBOLS), list(cleaning.NUCLEOTIDE_CODES.translate(ENCODE)))


@numba.njit(nogil=True, cache=True)
def _split(text: np.ndarray, meanings: np.ndarray, may_be_dna: np.ndarray) -> tuple:
    """Ids and codes with their offsets, where each entry starts, and which are not plain."""
    size, count, most = np.uint64(len(text)), 0, 1
    for byte in text:
        most += byte == ord(">")
    ids, codes = np.empty(size, np.uint8), np.empty(size, np.uint8)
    bounds, odd = np.zeros((3, most), np.int64), np.zeros(most, np.bool_)
    at, named, end, one = np.uint64(0), 0, np.uint64(0), np.uint64(1)  # unsigned indices are faster
    while at < size and text[at] != ord(">"):
        at += one
    while at < size:
        bounds[2, count], first = at, end
        at += one
        while at < size and ord(" ") < text[at] < 127:
            ids[named], named, at = text[at], named + 1, at + one
        plain = named > bounds[0, count] and (at == size or text[at] in (9, 10, 32))
        while at < size and text[at] != ord("\n"):
            at += one
        seen = stops = 0
        while at < size and text[at] != ord(">"):
            codes[end] = code = meanings[text[at]]
            end, seen, stops = end + np.uint64(code < IGNORED), seen | code, stops + (code == STOP)
            at += one
        while end > first and codes[end - one] == STOP:
            end, stops = end - one, stops - 1
        plain &= seen < ODD and stops == 0 and end - first <= MAX_LENGTH
        odd[count] = not plain or may_be_dna[codes[first:end][:SHORTEST_GENE]].all()
        count += 1
        bounds[0, count], bounds[1, count] = named, end
    bounds[2, count] = size
    return ids[:named].copy(), codes[:end], bounds[:, : count + 1].copy(), odd[:count]


def _strings(kind: pa.DataType, data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(kind, len(offsets) - 1, buffers)


def table_of(records: list[Record]) -> pa.Table:
    ids, texts, valid, notes = zip(*records, strict=True) if records else ((), (), (), ())
    packed = Packed.of(text if good else "" for text, good in zip(texts, valid, strict=True))
    codes = _strings(pa.large_binary(), packed.codes, packed.offsets)
    return pa.table([ids, list(map(len, texts)), [note or None for note in notes], codes], RECORDS)


def tables_of(records: Iterable[Record]) -> Iterator[pa.Table]:
    records = iter(records)
    while group := list(islice(records, AT_ONCE)):
        yield table_of(group)


def _table(piece: bytes, cleaner: Cleaner) -> pa.Table:
    ids, codes, bounds, odd = _split(np.frombuffer(piece, np.uint8), _MEANINGS, _MAY_BE_DNA)
    names = _strings(pa.large_string(), ids, bounds[0])
    notes = pa.nulls(len(odd), pa.large_string())
    table = pa.table(
        [names, np.diff(bounds[1]), notes, _strings(pa.large_binary(), codes, bounds[1])], RECORDS
    )
    cleaner.saw_protein |= not odd.all()
    if not len(rows := np.flatnonzero(odd)):
        return table
    texts = (piece[bounds[2, row] : bounds[2, row + 1]].decode() for row in rows)
    others = table_of([cleaner(*ENTRY.findall(text)[0]) for text in texts])
    order = np.arange(len(table))
    order[rows] = len(table) + np.arange(len(rows))
    return pa.concat_tables([table, others]).take(order)


def read_tables(path: StrPath) -> Iterator[pa.Table]:
    """The records of `fasta.read_fasta`."""
    cleaner = Cleaner(describe(path))
    with open_text(path) as file:
        yield from (_table(piece.encode(), cleaner) for piece in pieces(file, describe(path)))
    cleaner.finish()


def sequences_of(records: pa.Table) -> Packed:
    if not len(records):
        return Packed.of([])
    column = pa.concat_arrays(records["codes"].chunks)  # a copy, which starts at offset 0
    _, offsets, codes = column.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(column) + 1).copy()
    return Packed(np.frombuffer(codes, np.uint8, offsets[-1]).copy(), offsets)
