"""Files that hold a family: FASTA, aligned or not, A2M, A3M, Stockholm and Clustal."""

import re
import string
from io import StringIO
from pathlib import Path
from typing import IO, NamedTuple

from famnet.sequences.fasta import parse_entries
from famnet.sequences.formats import CLUSTAL, STOCKHOLM, file_format
from famnet.support.errors import FamnetError
from famnet.support.text import open_text

# HH-suite adds rows for secondary structure, accessibility and the consensus.
_NOT_PROTEIN = re.compile(r"(ss|sa|aa)_(dssp|pred|conf)|(.*_)?consensus", re.IGNORECASE)
_LOWER = str.maketrans("", "", string.ascii_lowercase + ".")


class Alignment(NamedTuple):
    """`rows` are (id, sequence) pairs. `name` and `description` are empty if the file has none."""

    rows: list[tuple[str, str]]
    aligned: bool
    name: str = ""
    description: str = ""


def _with_insertions_padded(texts: list[str]) -> list[str]:
    """A3M, and HMMER's A2M, write insertions in lower case and leave out the gaps beside them."""
    insertions = [re.split("[^a-z]", text.replace(".", "")) for text in texts]
    widths = [max(map(len, place)) for place in zip(*insertions, strict=True)]
    rows = []
    for text, inserted in zip(texts, insertions, strict=True):
        columns = zip(inserted, widths, [*text.translate(_LOWER), ""], strict=True)
        rows.append("".join(letters.ljust(width, "-") + match for letters, width, match in columns))
    return rows


def _fasta(file: IO[str], path: Path, is_a2m: bool) -> Alignment:
    # MMseqs2 ends each alignment with a zero byte.
    entries = parse_entries(StringIO(file.read().replace("\0", "")) if is_a2m else file, str(path))
    rows = [(e.id, "".join(e.text.split())) for e in entries if not _NOT_PROTEIN.fullmatch(e.id)]
    texts = [row for _, row in rows]
    aligned = is_a2m or any("-" in row or "." in row.rstrip(".") for row in texts)
    widths = {len(row.translate(_LOWER)) for row in texts}
    if aligned and len(widths) == 1 and widths != {0} and (is_a2m or len(set(map(len, texts))) > 1):
        rows = list(zip((name for name, _ in rows), _with_insertions_padded(texts), strict=True))
    return Alignment(rows, aligned)


def _annotation(text: str, *tags: str) -> str:
    found = (re.search(rf"^#=GF[ \t]+{tag}[ \t]+(.*\S)", text, re.MULTILINE) for tag in tags)
    return next((match[1] for match in found if match), "")


def read_alignments(path: Path, suffix: str) -> list[Alignment]:
    """The alignments in a file. Its contents say which format it has."""
    from Bio import AlignIO

    found = file_format(path)
    with open_text(path) as file:
        if found not in (STOCKHOLM, CLUSTAL):
            return [_fasta(file, path, suffix in ("a2m", "a3m"))]
        text = file.read()
    parts = re.split(r"(?m)^(?=# STOCKHOLM)", text) if found == STOCKHOLM else [text]
    try:
        return [
            Alignment(
                [(record.id, str(record.seq)) for record in alignment],
                True,
                _annotation(part, "ID", "AC"),
                _annotation(part, "DE"),
            )
            for part in filter(str.strip, parts)
            for alignment in AlignIO.parse(
                StringIO(part.lstrip()), "stockholm" if found == STOCKHOLM else "clustal"
            )
        ]
    except (ValueError, AssertionError) as error:
        raise FamnetError(f"cannot read the alignment {path}: {error}") from None
