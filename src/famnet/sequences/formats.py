"""Telling what a file is from its first lines."""

import re
from contextlib import suppress
from pathlib import Path

from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, is_stream
from famnet.support.text import open_text

FASTA = "FASTA"
GENBANK = "GenBank"
EMBL = "EMBL"
STOCKHOLM = "a Stockholm alignment"
CLUSTAL = "a Clustal alignment"
FASTQ = "FASTQ"
PIR = "PIR"
SEQUENCE_FORMATS = FASTA, GENBANK, EMBL, STOCKHOLM, CLUSTAL, FASTQ, PIR
HEAD = 1 << 16  # characters

# The first that matches is taken. All but FASTA's are tried on the text above the first header.
_SIGNS = {
    "a zip archive or a spreadsheet": r"\APK\x03\x04",
    "Parquet": r"\APAR1",
    "PDF": r"\A%PDF",
    "RTF": r"\A\{\\rtf",
    "a tar archive": r"(?s:\A.{200,257}ustar)",
    "binary or UTF-16 text": r"\0",
    "a web page or XML": r"\A\s*<",
    "JSON": r"\A\s*(\{|\[\s*[{\"])",
    FASTQ: r"\A\s*@",
    GENBANK: r"^LOCUS {2}",
    EMBL: r"^ID {3}\S",
    STOCKHOLM: r"\A\s*# STOCKHOLM",
    CLUSTAL: r"\A\s*(CLUSTAL|(MUSCLE|PROBCONS|Kalign).*alignment)",
    "a profile HMM": r"\AHMMER[23]",
    "the output of HMMER": r"^# HMMER \d",
    "the output of BLAST": r"\A\s*T?BLAST[NPX] \d",
    "a PDB structure": r"^(ATOM +\d|SEQRES +\d)",
    "GFF": r"^##gff-version|^([^\t\n]*\t){3}\d+\t\d+\t[^\t\n]*\t[-+.]\t",
    "a table": r"^(?![#;]).*\S[\t,;]\S.*\n.*\S[\t,;]\S.*\n.*\S[\t,;]\S",
}
HEADER_START = re.compile(r"^[^\S\n]*>", re.MULTILINE)


def format_of(text: str) -> str | None:
    """The name of the format that `text` starts in, or None if it is unknown."""
    title, *entries = HEADER_START.split(text[:HEAD], 1)
    for name, sign in _SIGNS.items():
        if re.search(sign, title, re.MULTILINE):
            return name
    if entries and re.match(r"(P1|F1|DL|DC);.*\n.*\n[A-Z\s-]+\*", entries[0]):
        return PIR
    return FASTA if entries else None


def file_format(path: StrPath) -> str | None:
    """`format_of` a file, compressed or not."""
    with open_text(path) as file:
        return format_of(file.read(HEAD))


def refuse_sequence_file(output: StrPath) -> None:
    """`-o *.faa` names the first input as the output, so no output may replace sequences."""
    path, found = Path(output), None
    if path.is_file() and not is_stream(path):
        with suppress(FamnetError):  # a damaged output can be replaced
            found = file_format(path)
    if found in SEQUENCE_FORMATS:
        raise FamnetError(
            f"{output} holds sequences, which are never replaced; name another output"
        )
