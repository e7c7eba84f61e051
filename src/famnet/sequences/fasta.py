"""Reading FASTA as a stream, and writing it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from famnet.kernels.fasta_entries import IGNORED, ODD, split_entries
from famnet.sequences.cleaning import (
    GAPS,
    LAYOUT,
    MAX_LENGTH,
    NUCLEOTIDE_CODES,
    SHORTEST_GENE,
    Cleaner,
    Record,
    cleaned,
)
from famnet.sequences.records import RECORDS, TEXT, table_of, text_array
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import describe, open_text

BLOCK = 1 << 18
_COMMENT = re.compile(r"^[;#].*", re.MULTILINE)
_RESIDUE_LINE = re.compile(r"[A-Za-z]{30}|(?:\b[A-Za-z]{10} ){2}[A-Za-z]{10}")


def _meaning(byte: bytes) -> int:
    if byte.isalpha() or byte == b"*":
        return byte.upper()[0]
    return IGNORED if byte in LAYOUT + GAPS else ODD


_MEANINGS = np.array([_meaning(bytes([byte])) for byte in range(256)], np.uint8)
_MAY_BE_DNA = f"^[{NUCLEOTIDE_CODES.decode()}]{{0,{SHORTEST_GENE}}}$"


class Entry(NamedTuple):
    """`id` is the header's first word, and `text` the sequence as it was written."""

    id: str
    text: str
    description: str


def _next_block(file: IO[str]) -> str:
    """Whole lines."""
    return file.read(BLOCK) + file.readline()


def _skip_title(file: IO[str], name: str) -> str:
    """Read up to the first header, and give the text from there on."""
    text = _next_block(file)
    title, mark, rest = _COMMENT.sub("", text).partition(">")
    if "\0" in text:
        raise FamnetError(f"{name} is not FASTA: it is binary or UTF-16; save it as UTF-8 text")
    if title.lstrip().startswith("@"):
        raise FamnetError(f"{name} looks like FASTQ; give protein sequences as FASTA")
    if _RESIDUE_LINE.search(title):
        raise FamnetError(f"{name} has a sequence with no header; put a line such as >name above")
    if not mark and title.strip():
        raise FamnetError(f"{name} is not FASTA: no line starts with >")
    return mark + rest


def _pieces(file: IO[str], name: str) -> Iterator[str]:
    """The text in runs of whole entries, without its comments."""
    unfinished = [_skip_title(file, name)]
    while block := _next_block(file):
        cut = block.rfind("\n>") + 1
        if cut or block[0] == ">":
            yield _uncommented("".join([*unfinished, block[:cut]]))
            unfinished = []
        unfinished.append(block[cut:])
    yield _uncommented("".join(unfinished))


def _uncommented(text: str) -> str:
    commented = any(mark in text and f"\n{mark}" in text for mark in ";#")
    return _COMMENT.sub("", text) if commented else text


class _Entries:
    """The entries of one piece of text."""

    def __init__(self, piece: str) -> None:
        self.data = piece.encode()
        text = np.frombuffer(self.data, np.uint8)
        letters, self.bounds, self.odd = split_entries(text, _MEANINGS)
        self.letters = text_array(letters, self.bounds[:, 2])
        # Headers and bodies alternate in the text.
        headers = text_array(text, self.bounds[:, :2].ravel()[:-1])[::2]
        words = pc.extract_regex(headers, r"^>[\pZ\s]*(?P<id>[^\pZ\s]*)[\pZ\s]*(?P<rest>.*)")
        self.ids, self.descriptions = words.flatten()

    def body(self, row: int) -> str:
        return self.data[self.bounds[row, 1] : self.bounds[row + 1, 0]].decode()

    def records(self, cleaner: Cleaner) -> pa.Table:
        """Plain entries are taken as the kernel read them. The others are cleaned one by one."""
        lengths, heads = (
            np.diff(self.bounds[:, 2]),
            pc.binary_slice(self.letters.view(pa.large_binary()), 0, SHORTEST_GENE),
        )
        odd = (
            self.odd
            | (lengths > MAX_LENGTH)
            | np.asarray(pc.match_substring_regex(heads, _MAY_BE_DNA))
        )
        table = pa.table([self.ids, lengths, pa.nulls(len(odd), TEXT), self.letters], RECORDS)
        cleaner.saw_protein |= not odd.all()
        if not len(rows := np.flatnonzero(odd)):
            return table
        others = table_of([cleaner(self.ids[row].as_py(), self.body(row)) for row in rows.tolist()])
        order = np.arange(len(table))
        order[rows] = len(table) + np.arange(len(rows))
        return pa.concat_tables([table, others]).take(order)


def parse_entries(file: IO[str], name: str) -> Iterator[Entry]:
    """The entries of an open file, which errors call `name`."""
    for entries in map(_Entries, _pieces(file, name)):
        bodies = map(entries.body, range(len(entries.ids)))
        yield from map(Entry, entries.ids.tolist(), bodies, entries.descriptions.tolist())


def read_entries(path: StrPath) -> Iterator[Entry]:
    """A file's entries, as they were written."""
    with open_text(path) as file:
        yield from parse_entries(file, describe(path))


def read_fasta(path: StrPath) -> Iterator[Record]:
    """A file's cleaned records, one at a time."""
    return cleaned((entry[:2] for entry in read_entries(path)), describe(path))


def read_tables(path: StrPath) -> Iterator[pa.Table]:
    """A file's cleaned records, as tables with the schema RECORDS."""
    cleaner = Cleaner(describe(path))
    with open_text(path) as file:
        yield from (_Entries(piece).records(cleaner) for piece in _pieces(file, describe(path)))
    cleaner.finish()


def fasta_lines(entries: Iterable[tuple[object, str]]) -> Iterator[str]:
    """(header, sequence) pairs as FASTA text, an entry at a time."""
    return (f">{header}\n{sequence}\n" for header, sequence in entries)


def write_fasta(path: Path, entries: Iterable[tuple[object, str]]) -> None:
    """Write (header, sequence) pairs."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(fasta_lines(entries))
