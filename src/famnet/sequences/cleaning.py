"""From a sequence as typed or pasted to residue letters, or to the reason why it is no protein."""

import re
import string
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import NamedTuple

from famnet.support.errors import FamnetError

MAX_LENGTH = 100_000  # HMMER's limit
SHORTEST_GENE = 30  # anything shorter may be a peptide that happens to spell DNA
NO_RESIDUE = "which is no residue"
IS_DNA = "looks like DNA or RNA, not protein"

# What databases and spreadsheets write where they have no sequence, once spaces are removed.
PLACEHOLDERS = re.compile(
    "(SEQUENCE)?(UN|NOT)AVAILABLE|NOSEQUENCE(AVAILABLE|FOUND)?|(SEQUENCE)?NOTFOUND|NULL|NONE|NAN|NA"
)

_UPPER = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())
LAYOUT = (string.whitespace + string.digits).encode()
GAPS = b"-.~"
_NUCLEOTIDES = b"ACGTUN"
NUCLEOTIDE_CODES = _NUCLEOTIDES + b"RYSWKMBDHVX"
_COMMENT = re.compile(r"^[ \t]*(?:[;#]|//).*$", re.MULTILINE)
_WIDE_LAYOUT = re.compile("[\\s\u200b\ufeff\u2010-\u2015\x1a]")  # from word processors and `cat`


class Record(NamedTuple):
    id: str
    sequence: str
    valid: bool = True
    note: str = ""


def only_nucleotide_letters(sequence: str) -> bool:
    """Whether a sequence could be read as DNA or RNA."""
    return not sequence.encode().translate(None, _NUCLEOTIDES)


def _is_dna(letters: bytes) -> bool:
    if len(letters) < SHORTEST_GENE or letters[:SHORTEST_GENE].translate(None, NUCLEOTIDE_CODES):
        return False
    if letters.translate(None, NUCLEOTIDE_CODES):
        return False
    bases = sum(base in letters for base in b"ACGTU")  # poly-A and GA repeats are proteins too
    return bases >= 3 and len(letters.translate(None, _NUCLEOTIDES)) <= 0.1 * len(letters)


def _letters(text: str, layout: bytes) -> bytes:
    return _WIDE_LAYOUT.sub("", _COMMENT.sub("", text)).encode().translate(_UPPER, layout)


def clean(name: str, text: str) -> Record:
    """Remove layout and gaps, and check that a protein is left."""
    letters, note = text.encode().translate(_UPPER, LAYOUT + GAPS).rstrip(b"*"), ""
    if not letters.isalpha():
        letters = _letters(text, LAYOUT + GAPS).rstrip(b"*")
        note = "; ".join(
            f"{letters.count(mark.encode())} {meaning} ({mark}) read as X"
            for mark, meaning in (("*", "inner stop"), ("?", "unknown residue"))
            if mark.encode() in letters
        )
        letters = letters.replace(b"*", b"X").replace(b"?", b"X")
        if not letters:
            return Record(name, "", False, "empty sequence")
        if stray := re.search("[^A-Z]", letters.decode()):
            return Record(name, letters.decode(), False, f"holds {stray[0]!r}, {NO_RESIDUE}")
    if PLACEHOLDERS.fullmatch(letters[:SHORTEST_GENE].decode()):
        return Record(name, "", False, f"no sequence, only the words {' '.join(text.split())!r}")
    if _is_dna(letters):
        return Record(name, letters.decode(), False, IS_DNA)
    if len(letters) > MAX_LENGTH:
        return Record(name, letters.decode(), False, f"over the limit of {MAX_LENGTH:,} residues")
    return Record(name, letters.decode(), True, note)


class Cleaner:
    """Cleans one input's entries. Input that is all DNA, or all other text, ends in an error."""

    def __init__(self, name: str) -> None:
        self.name, self.saw_dna, self.saw_protein, self.prose = name, False, False, 0

    def __call__(self, name: str, text: str) -> Record:
        record = clean(name, text)
        if not self.saw_protein:
            self.saw_dna |= record.note == IS_DNA
            self.prose += (
                record.note.endswith(NO_RESIDUE) and len(re.findall("[^\\w\\s*?.~-]", text)) > 1
            )
            self.saw_protein = record.valid and not only_nucleotide_letters(record.sequence)
        return record

    def finish(self) -> None:
        """Call this at the end of the input."""
        if self.prose and not (self.saw_protein or self.saw_dna):
            raise FamnetError(
                f"{self.name} is not FASTA: its lines with > are followed by other text"
            )
        if self.saw_dna and not self.saw_protein:
            raise FamnetError(
                f"{self.name} holds DNA or RNA, not proteins. Add --genes genome or --genes "
                "metagenome to run a gene caller, or --genes cds to translate coding sequences"
            )


def cleaned(entries: Iterable[tuple[str, str]], name: str) -> Iterator[Record]:
    """Clean the (id, sequence) pairs of the input `name`."""
    cleaner = Cleaner(name)
    yield from starmap(cleaner, entries)
    cleaner.finish()


def aligned_row(text: str) -> str:
    """The same residues as `clean` gives, with the gaps kept as `-`."""
    row = re.sub("[.~]", "-", _letters(text, LAYOUT).decode())
    body = row.rstrip("*-")
    return re.sub("[*?]", "X", body).ljust(len(row), "-")
