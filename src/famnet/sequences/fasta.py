"""Reading FASTA files as a stream, compressed or not."""

import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import starmap
from typing import IO

from famnet.errors import FamnetError
from famnet.files import StrPath
from famnet.sequences.cleaning import IS_DNA, Record, clean, only_nucleotide_letters

BLOCK = 1 << 18
# A header may follow residues on their line, as `cat` leaves it when a file lacks its last newline.
ENTRY = re.compile(r">[^\S\n]*(\S*)[^\n]*([^>]*)")
_COMMENT = re.compile(r"^[;#].*", re.MULTILINE)
_RESIDUE_LINE = re.compile(r"[A-Za-z]{30}|(?:\b[A-Za-z]{10} ){2}[A-Za-z]{10}")


def describe(path: StrPath) -> str:
    return "standard input" if path == "-" else str(path)


@contextmanager
def open_text(path: StrPath, encoding: str = "utf-8-sig", errors: str = "replace") -> Iterator[IO]:
    """Open a file, or `-` for standard input. Faults in reading it are reported with its name."""
    from xopen import xopen

    try:
        with xopen(path, "rt", threads=0, encoding=encoding, errors=errors) as file:
            yield file
    except UnicodeError:
        raise FamnetError(f"{describe(path)} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise FamnetError(f"cannot read {describe(path)}: {error.strerror or error}") from None
    except Exception as error:
        # Each decompression library has its own class, named like the standard one.
        broken = isinstance(error, EOFError | lzma.LZMAError | zlib.error)
        if broken or type(error).__name__ in ("error", "IsalError", "ZstdError"):
            raise FamnetError(f"{describe(path)} is cut short or corrupt: {error}") from None
        raise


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


def pieces(file: IO[str], name: str) -> Iterator[str]:
    """The text in runs of whole entries, without its comments."""
    unfinished = [_skip_title(file, name)]
    while block := _next_block(file):
        cut = block.rfind("\n>") + 1
        if cut or block[0] == ">":
            yield _uncommented("".join([*unfinished, block[:cut]]))
            unfinished = []
        unfinished.append(block[cut:])
    yield _uncommented("".join(unfinished))


def parse(file: IO[str], name: str) -> Iterator[tuple[str, str]]:
    """Each entry's id (the header's first word) and its sequence as written."""
    for piece in pieces(file, name):
        yield from ENTRY.findall(piece)


def _uncommented(text: str) -> str:
    commented = any(mark in text and f"\n{mark}" in text for mark in ";#")
    return _COMMENT.sub("", text) if commented else text


def read_entries(path: StrPath) -> Iterator[tuple[str, str]]:
    with open_text(path) as file:
        yield from parse(file, describe(path))


class Cleaner:
    """Cleans one input's entries. Input that is all DNA ends in an error."""

    def __init__(self, name: str) -> None:
        self.name, self.saw_dna, self.saw_protein = name, False, False

    def __call__(self, name: str, text: str) -> Record:
        record = clean(name, text)
        if not self.saw_protein:
            self.saw_dna |= record.note == IS_DNA
            self.saw_protein = record.valid and not only_nucleotide_letters(record.sequence)
        return record

    def finish(self) -> None:
        if self.saw_dna and not self.saw_protein:
            raise FamnetError(
                f"{self.name} holds DNA or RNA, not proteins. Translate the genes, or find them "
                "with a gene caller such as Prodigal, and give the proteins"
            )


def cleaned(entries: Iterable[tuple[str, str]], name: str) -> Iterator[Record]:
    cleaner = Cleaner(name)
    yield from starmap(cleaner, entries)
    cleaner.finish()


def read_fasta(path: StrPath) -> Iterator[Record]:
    return cleaned(read_entries(path), describe(path))
