"""Proteins from a file of any format that famnet reads, and the genomes in a folder."""

import io
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from io import StringIO
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from famnet.sequences.fasta import LONGEST_LINE, parse_entries, parse_tables, read_tables
from famnet.sequences.formats import EMBL, FASTA, GENBANK, HEAD, format_of
from famnet.sequences.genbank import parse_flat_file
from famnet.sequences.genes import bases_of, is_dna, proteins_of
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import COMPRESSION, describe, open_text

_SEQUENCE_FILE = re.compile(
    rf"(.*)\.(gb|gbk|gbff|gbf|genbank|gpff|embl|faa|pep|aa|fa|fasta|fas|fna|fsa|ffn){COMPRESSION}?",
    re.I,
)
# What NCBI, Prokka and others add to a genome's name.
_CONTENT = re.compile(
    r"(^|[._-])(cds_from_genomic|translated_cds|genomic|proteins?|genes|cds|pep)$", re.I
)
_EXTRACT = re.compile(r"(hypotheticals|rna_from_genomic|(^|[._])rna)$", re.I)  # part of a genome
_WHOLE_NAMES = "protein", "genomic", "cds_from_genomic"  # in NCBI's folder for one genome


class _Rewound(io.TextIOBase):
    """A stream of text whose start, which was already read, comes again."""

    def __init__(self, start: str, rest: IO[str]) -> None:
        self.start, self.rest = StringIO(start), rest

    def read(self, size: int | None = -1) -> str:
        return self.start.read(size) or self.rest.read(size or -1)

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return self.start.readline(size) or self.rest.readline(size)


def _holds_dna(start: str) -> bool:
    texts = (
        [entry.text for entry in parse_entries(StringIO(start), "")]
        if format_of(start) == FASTA
        else []
    )
    return any(map(str.strip, texts)) and all(map(is_dna, texts))


def parse_any(
    file: IO[str], name: str, genes: str | None = None, threads: int = 1
) -> Iterator[pa.Table]:
    """Tables of records from FASTA, GenBank or EMBL text. `genes` says how DNA is to be read."""
    start = file.read(HEAD) + file.readline(LONGEST_LINE)
    whole: Any = _Rewound(start, file)
    if format_of(start) in (GENBANK, EMBL):
        return parse_flat_file(whole, name, genes, threads)
    if genes and _holds_dna(start):
        contigs = (
            (entry.id, bases_of(entry.text)) for entry in parse_entries(whole, name, math.inf)
        )
        return proteins_of(contigs, genes, name, threads)
    return parse_tables(whole, name)


def read_any(path: StrPath, genes: str | None = None, threads: int = 1) -> Iterator[pa.Table]:
    """`parse_any` for a path."""
    with open_text(path) as file:
        yield from parse_any(file, describe(path), genes, threads)


def try_reading(path: StrPath, genes: str | None) -> bool:
    """Raise the errors that a file's start shows. Returns whether reading it all is slow."""
    with open_text(path) as file:
        start = file.read(HEAD)
    slow = format_of(start) in (GENBANK, EMBL) or bool(genes and _holds_dna(start))
    if not slow:
        next(read_tables(path), None)
    return slow


def _preference(path: Path, genes: str | None) -> int:
    """Lower is better. An annotated record has coordinates, which protein FASTA mostly lacks."""
    with open_text(path) as file:
        start = file.read(HEAD)
    if format_of(start) in (GENBANK, EMBL):
        return 0 if re.search(r"(?m)^(FT|  )   CDS  ", start) else 4
    if format_of(start) != FASTA:
        return 5
    coding = bool(re.search(r"\.ffn|cds|genes", path.name, re.IGNORECASE))
    return 1 if not _holds_dna(start) else 2 if coding == (genes == "cds") else 3


def genome_files(folder: Path, genes: str | None) -> list[Path]:
    """One file for each genome in a folder and below it, though it is there in several formats."""
    genomes = defaultdict(list)
    for place, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if name[0] != ".")
        matches = [
            m for name in sorted(names) if name[0] != "." and (m := _SEQUENCE_FILE.fullmatch(name))
        ]
        one_genome = any(match[1] in _WHOLE_NAMES for match in matches)
        for match in matches:
            if not _EXTRACT.search(match[1]):
                ncbi = one_genome and (match[1] in _WHOLE_NAMES or match[1].endswith("_genomic"))
                genomes[place, "" if ncbi else _CONTENT.sub("", match[1])].append(
                    Path(place, match[0])
                )
    if not genomes:
        raise FamnetError(f"{folder} has no FASTA, GenBank or EMBL file")
    return [
        min(paths, key=partial(_preference, genes=genes)) if paths[1:] else paths[0]
        for paths in genomes.values()
    ]
