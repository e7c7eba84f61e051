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
    PLACEHOLDERS,
    SHORTEST_GENE,
    Cleaner,
    Record,
    cleaned,
)
from famnet.sequences.formats import FASTA, HEADER_START, format_of
from famnet.sequences.records import table_from, table_of, text_array, with_columns
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import describe, open_text

BLOCK = 1 << 18
PIECES_OF_DNA = 8  # after which no protein is expected any more
LONGEST_LINE = 1 << 20
LONGEST_ENTRY = 1 << 23  # characters: far more than the longest protein takes, in any layout
_COMMENT = re.compile(r"^[;#].*", re.MULTILINE)
_RESIDUE_LINE = re.compile(r"[A-Za-z]{30}|(?:\b[A-Za-z]{10} ){2}[A-Za-z]{10}")


def _meaning(byte: bytes) -> int:
    if byte.isalpha() or byte == b"*":
        return byte.upper()[0]
    return IGNORED if byte in LAYOUT + GAPS else ODD


_MEANINGS = np.array([_meaning(bytes([byte])) for byte in range(256)], np.uint8)
# A sequence whose first residues match this needs a closer look.
_SUSPECT = f"^([{NUCLEOTIDE_CODES.decode()}]*|{PLACEHOLDERS.pattern})$"


class Entry(NamedTuple):
    """`id` is the header's first word, and `text` the sequence as it was written."""

    id: str
    text: str
    description: str


def _blocks(file: IO[str]) -> Iterator[str]:
    """Whole lines, unless a line is longer than a block."""
    while block := file.read(BLOCK) + file.readline(LONGEST_LINE):
        yield block


def _without_title(text: str, name: str) -> str:
    """The text from its first header on, or an error that says what the file is."""
    found, header = format_of(text), HEADER_START.search(text)
    if found not in (FASTA, None):
        raise FamnetError(f"{name} is not FASTA: it looks like {found}")
    title = _COMMENT.sub("", text[: header.start()] if header else text)
    if _RESIDUE_LINE.search(title):
        raise FamnetError(f"{name} has a sequence with no header; put a line such as >name above")
    if not header and title.strip():
        raise FamnetError(f"{name} is not FASTA: no line starts with >")
    return text[header.start() :] if header else ""


def _pieces(file: IO[str], name: str, longest: float = LONGEST_ENTRY) -> Iterator["_Entries"]:
    """The text in runs of whole entries. Of a huge entry, only the start is kept."""
    blocks = _blocks(file)
    last = _without_title(next(blocks, ""), name)
    kept, size, dropped = [last], len(last), 0
    for block in blocks:
        start = (last[-1:] + block).find("\n>")
        last, cut = block, max(block.rfind("\n>") + 1, start)
        if size > longest:
            dropped += len(
                (block if start < 0 else block[:start]).encode().translate(None, LAYOUT + GAPS)
            )
            if start >= 0:
                yield _Entries("".join(kept), dropped)
                kept, size, dropped = [block[start:]], len(block), 0
        elif start >= 0:
            yield _Entries("".join([*kept, block[:cut]]))
            kept, size = [block[cut:]], len(block) - cut
        else:
            kept.append(block)
            size += len(block)
    yield _Entries("".join(kept), dropped)


class _Entries:
    """The entries of one piece of text. The last one has `dropped` more residues than it shows."""

    def __init__(self, piece: str, dropped: int = 0) -> None:
        commented = any(mark in piece and f"\n{mark}" in piece for mark in ";#")
        self.data = (_COMMENT.sub("", piece) if commented else piece).encode()
        self.dropped = dropped
        text = np.frombuffer(self.data, np.uint8)
        letters, self.bounds, self.odd, self.stopped = split_entries(text, _MEANINGS)
        self.letters = text_array(letters, self.bounds[:, 2])
        # Headers and bodies alternate in the text.
        headers = text_array(text, self.bounds[:, :2].ravel()[:-1])[::2]
        words = pc.extract_regex(headers, r"^>[\pZ\s]*(?P<id>[^\pZ\s]*)[\pZ\s]*(?P<rest>.*)")
        self.ids, self.descriptions = words.flatten()

    def body(self, row: int) -> str:
        return self.data[self.bounds[row, 1] : self.bounds[row + 1, 0]].decode()

    def records(self, cleaner: Cleaner) -> pa.Table:
        """Plain entries are taken as the kernel read them. The others are cleaned one by one."""
        lengths = np.diff(self.bounds[:, 2])
        heads = pc.binary_slice(self.letters.view(pa.large_binary()), 0, SHORTEST_GENE)
        odd = (
            self.odd
            | (lengths > MAX_LENGTH)
            | np.asarray(pc.match_substring_regex(heads, _SUSPECT))
        )
        table = table_from(len(odd), id=self.ids, length=lengths, sequence=self.letters)
        cleaner.saw_protein |= not odd.all()
        if len(rows := np.flatnonzero(odd)):
            others = table_of(
                [cleaner(self.ids[row].as_py(), self.body(row)) for row in rows.tolist()]
            )
            order = np.arange(len(table))
            order[rows] = len(table) + np.arange(len(rows))
            table = pa.concat_tables([table, others]).take(order)
            lengths = table["length"].to_numpy().copy()
            lengths[-1] += self.dropped
        return with_columns(table, length=lengths, stop=self.stopped, **self._loci())

    def _loci(self) -> dict[str, pa.Array]:
        """Prodigal names a protein CONTIG_NUMBER, and gives its gene's place in the header."""
        if not pc.any(pc.starts_with(self.descriptions, "#")).as_py():
            return {}
        place = r"^# (?P<start>\d{1,15}) # (?P<end>\d{1,15}) # (?P<strand>-?)1\b"
        start, end, minus = pc.extract_regex(self.descriptions, place).flatten()
        contig = pc.replace_substring_regex(self.ids, r"_\d+$", "")
        return {
            "contig": pc.if_else(start.is_valid(), contig, None),
            "gene_start": start.cast(pa.int64()),
            "gene_end": end.cast(pa.int64()),
            "strand": pc.if_else(pc.equal(minus, "-"), "-", "+"),
        }


def parse_entries(file: IO[str], name: str, longest: float = LONGEST_ENTRY) -> Iterator[Entry]:
    """The entries of an open file, which errors call `name`."""
    for entries in _pieces(file, name, longest):
        bodies = map(entries.body, range(len(entries.ids)))
        yield from map(Entry, entries.ids.tolist(), bodies, entries.descriptions.tolist())


def read_entries(path: StrPath) -> Iterator[Entry]:
    """A file's entries, as they were written."""
    with open_text(path) as file:
        yield from parse_entries(file, describe(path))


def read_fasta(path: StrPath) -> Iterator[Record]:
    """A file's cleaned records, one at a time."""
    return cleaned((entry[:2] for entry in read_entries(path)), describe(path))


def parse_tables(file: IO[str], name: str) -> Iterator[pa.Table]:
    """An open file's cleaned records, as tables with the schema RECORDS."""
    cleaner, waiting = Cleaner(name), []
    for piece in _pieces(file, name):
        waiting.append(piece.records(cleaner))
        if cleaner.saw_dna and not cleaner.saw_protein and len(waiting) >= PIECES_OF_DNA:
            break
        if cleaner.saw_protein:  # until then the input may be refused, and must give no row
            yield from waiting
            waiting = []
    cleaner.finish()
    yield from waiting


def read_tables(path: StrPath) -> Iterator[pa.Table]:
    """`parse_tables` for a path."""
    with open_text(path) as file:
        yield from parse_tables(file, describe(path))


def fasta_lines(entries: Iterable[tuple[object, str]]) -> Iterator[str]:
    """(header, sequence) pairs as FASTA text, an entry at a time."""
    return (f">{header}\n{sequence}\n" for header, sequence in entries)


def write_fasta(path: Path, entries: Iterable[tuple[object, str]]) -> None:
    """Write (header, sequence) pairs."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(fasta_lines(entries))
