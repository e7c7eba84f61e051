"""hmmsearch and hmmscan, from their input files to their output files."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from famnet.hmm.library import Library, amino
from famnet.hmm.library_cache import open_library
from famnet.search.hmmer_text import HMMER_VERSION, RULE, Query, Style, banner, query_text
from famnet.search.top_hits import WholeSearch, scan_sequences
from famnet.sequences.formats import refuse_sequence_file
from famnet.support.errors import FamnetError
from famnet.support.files import check_writable, is_stream, open_output, refuse_clashes
from famnet.support.text import describe, reading
from famnet.support.threads import usable_threads

TABLES = {"tblout": "targets", "domtblout": "domains", "pfamtblout": "pfam"}
Results = Iterator[tuple[Query, Any]]


class _Named(io.BufferedReader):
    name = "the input"  # pyhmmer refuses standard input, whose name is a number


def _read_sequences(path: str, form: str | None) -> Iterator[Any]:
    """Sequences as HMMER reads them, so that its scores and its errors are kept."""
    from pyhmmer import easel
    from xopen import xopen

    with reading(describe(path)), xopen(path, "rb", threads=0) as raw:
        file = _Named(raw)  # type: ignore[arg-type]
        if not (start := file.peek(1000).lstrip()):
            raise FamnetError(f"{describe(path)} is empty")
        named = (
            "genbank"
            if start.startswith(b"LOCUS")
            else "embl"
            if start.startswith(b"ID ")
            else "fasta"
        )
        try:
            yield from easel.SequenceFile(
                file, (form or named).lower(), digital=True, alphabet=amino()
            )
        except ValueError as error:
            raise FamnetError(f"cannot read {describe(path)}: {error}") from None


def _searched(
    library: Library, sequences: Iterable[Any], threads: int, options: dict[str, Any]
) -> Results:
    search = WholeSearch(library, sequences, threads, options)
    for number, hits in enumerate(search):
        query = Query(
            *library.labels[number], library.lengths[number], search.sequences, search.residues
        )
        yield query, search.search(0) if hits is None and number == 0 else hits  # for the headers


def _scanned(
    library: Library, sequences: Iterable[Any], threads: int, options: dict[str, Any]
) -> Results:
    for hits in scan_sequences(library, sequences, threads, options):
        labels = hits.query.name, hits.query.accession, hits.query.description
        yield Query(*labels, len(hits.query), len(library), library.offsets[-1]), hits


def _save_alignment(hits: Any, query: Query, style: Style, file: IO[bytes]) -> str:
    if not (hits and any(hit.domains.included for hit in hits.included)):
        return "# No hits satisfy inclusion thresholds; no alignment saved\n"
    alignment = hits.to_msa(amino(), all_consensus_cols=True)
    alignment.name, alignment.author = query.name, "famnet hmmsearch"
    alignment.accession, alignment.description = query.accession or None, query.description or None
    alignment.write(file, "stockholm" if style.width else "pfam")
    return f"# Alignment of {len(alignment.sequences)} hits satisfying inclusion thresholds saved\n"


def _header(program: str, style: Style, hmms: str, sequences: str) -> str:
    files = {"query HMM file:": hmms, "target sequence database:": sequences}
    if style.scan:
        files = {"query sequence file:": sequences, "target HMM database:": hmms}
    lines = [banner(program), *(f"# {label:33}{path}" for label, path in files.items()), RULE]
    return "\n".join(lines) + "\n\n"


def run_hmmer(
    hmms: str,
    sequences: str,
    outputs: dict[str, str],
    style: Style,
    options: dict[str, Any],
    threads: int | None,
    form: str | None,
) -> None:
    """`outputs` has the paths for o, A and TABLES. `options` are those of pyhmmer's Pipeline."""
    program = "hmmscan" if style.scan else "hmmsearch"
    paths = [Path(path) for path in outputs.values() if not is_stream(Path(path))]
    refuse_clashes(paths, [Path(hmms), Path(sequences)])
    for path in paths:
        if path != Path(outputs.get("A", "")):  # which is itself a file of sequences
            refuse_sequence_file(path)
        check_writable(path)
    find = _scanned if style.scan else _searched
    results = find(
        open_library(Path(hmms)), _read_sequences(sequences, form), usable_threads(threads), options
    )
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(open_output(path))
            for name, path in ({"o": "-"} | outputs).items()
        }
        main, tables = files["o"], {name: files[name] for name in TABLES if name in files}
        for number, (query, hits) in enumerate(results):
            if outputs.get("o") != os.devnull:
                header = _header(program, style, hmms, sequences) if number == 0 else ""
                main.write((header + query_text(hits, query, style, options)).encode())
            for name, file in tables.items():
                if hits is not None:
                    hits.write(file, format=TABLES[name], header=number == 0)
            if "A" in files:
                main.write(_save_alignment(hits, query, style, files["A"]).encode())
        main.write(b"[ok]\n")
        for file in tables.values():
            mode = "SCAN" if style.scan else "SEARCH"
            lines = (
                f"Program:         {program}",
                f"Version:         {HMMER_VERSION}",
                f"Pipeline mode:   {mode}",
                "[ok]",
            )
            file.write(("#\n" + "".join(f"# {line}\n" for line in lines)).encode())
