"""The files of an annotation: its tables, its counts and its summary page."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.exchange_formats import Gff3, Write, anvio_rows, kegg_mapper_text
from famnet.annotation.inputs import file_sources, input_files, sampled
from famnet.annotation.rows import domain_rows, protein_rows
from famnet.annotation.tally import Tally
from famnet.sequences.fasta import fasta_lines
from famnet.sequences.formats import refuse_sequence_file
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, check_writable, refuse_clashes
from famnet.support.progress import progress
from famnet.support.tables import (
    TABLE_SUFFIXES,
    check_suffix,
    open_compressing,
    output_suffixes,
    table_writer,
    write_table,
)
from famnet.support.threads import started_early, usable_threads

PAGE_SUFFIXES = "html", "htm"
GFF_SUFFIXES = "gff", "gff3"
FASTA_SUFFIXES = "faa", "fa", "fasta", "pep", "aa", "txt"


@dataclass(frozen=True)
class Outputs:
    """The options of `famnet predict` that say what to write. `out` may be standard output."""

    out: StrPath | None = None
    format: str | None = None
    assigned_only: bool = False
    domains: StrPath | None = None
    counts: StrPath | None = None
    group_counts: StrPath | None = None
    summary: StrPath | None = None
    proteins: StrPath | None = None

    @property
    def form(self) -> str:
        """The format of the main table."""
        suffix = output_suffixes(self.out)[0]
        return self.format or (
            "gff3" if suffix in GFF_SUFFIXES else suffix if suffix in ("csv", "parquet") else "tsv"
        )

    @property
    def extras(self) -> list[tuple[StrPath, Sequence[str]]]:
        """The other files that are wanted, each with the suffixes that suit it."""
        tables = [(path, TABLE_SUFFIXES) for path in (self.domains, self.counts, self.group_counts)]
        wanted = [*tables, (self.summary, PAGE_SUFFIXES), (self.proteins, FASTA_SUFFIXES)]
        return [(path, suffixes) for path, suffixes in wanted if path]

    def check(self, inputs: list[Path]) -> None:
        """Refuse, before any work, an output that would destroy something or be mistaken."""
        suffixes = {"gff3": (*GFF_SUFFIXES, "txt"), "csv": ("csv", "txt"), "parquet": ("parquet",)}
        allowed = (
            suffixes.get(self.format or "", ("tsv", "tab", "txt"))
            if self.format
            else (*TABLE_SUFFIXES, *GFF_SUFFIXES)
        )
        wanted = [(self.out or "-", allowed), *self.extras]
        named = [(Path(path), suffixes) for path, suffixes in wanted if path != "-"]
        if len(wanted) - len(named) > 1:
            raise FamnetError("only one output can go to standard output; give -o a file")
        refuse_clashes([path for path, _ in named], inputs)
        for path, suited in named:
            refuse_sequence_file(path)
            check_suffix(path, suited)
            check_writable(path)


@contextmanager
def _main_writer(outputs: Outputs, model: Annotator, samples: list[str]) -> Iterator[Write]:
    if outputs.form in ("gff3", "kegg-mapper"):
        names = model.families.family.tolist()
        with open_compressing(outputs.out) as file:
            if outputs.form == "gff3":
                yield Gff3(file, prefixed=len(samples) > 1)
            else:
                yield lambda table: file.write(kegg_mapper_text(table, names))
        return
    source = "famnet_" + re.sub(r"\W", "_", Path(model.name).name.partition(".")[0])
    rows = (
        partial(anvio_rows, families=model.families, source=source)
        if outputs.form == "anvio"
        else protein_rows
    )
    with table_writer(outputs.out, outputs.form) as write:
        yield lambda table: write(rows(table))


def write_annotations(
    model: Annotator,
    options: Options,
    samples: list[str],
    tables: Iterable[pa.Table],
    outputs: Outputs,
) -> Tally:
    """Stream ANNOTATED tables to the outputs, and return their totals."""
    tally = Tally(samples, model.families)
    with ExitStack() as stack:
        write_domains = outputs.domains and stack.enter_context(table_writer(outputs.domains))
        bar = stack.enter_context(progress("Annotating", unit=" sequences", leave=False))

        def counted() -> Iterator[pa.Table]:
            for table in tables:
                tally.add(table)
                bar.update(len(table))
                if callable(write_domains):
                    write_domains(domain_rows(table))
                yield (
                    table.filter(pc.equal(table["status"], "assigned"))
                    if outputs.assigned_only
                    else table
                )

        rows = counted()
        try:
            with _main_writer(outputs, model, samples) as write:
                deque(map(write, rows), maxlen=0)
        except BrokenPipeError:  # as with `| head`; the other outputs still get every protein
            if not outputs.extras:
                raise
            deque(rows, maxlen=0)
    for path, table_of_counts in (
        (outputs.counts, tally.counts),
        (outputs.group_counts, tally.group_counts),
    ):
        if path:
            write_table([table_of_counts()], path)
    if outputs.summary:
        from famnet.report.summary_page import annotation_page

        with open_compressing(outputs.summary) as file:
            file.write(annotation_page(tally, model, options).encode())
    return tally


def saving_proteins(
    records: Iterable[pa.Table], path: StrPath, prefixed: bool
) -> Iterator[pa.Table]:
    """Pass records on, and write the valid ones as FASTA with Prodigal's form of header."""

    def header(row: dict[str, Any]) -> str:
        name = re.sub(r"\s", "_", row["sample"]) + "|" if prefixed else ""
        place = f" # {row['gene_start']} # {row['gene_end']} # {row['strand']}1".replace("+", "")
        # A reader takes the contig from the id, so only such an id may have a place.
        named = row["contig"] and re.fullmatch(rf"{re.escape(row['contig'])}_\d+", row["id"])
        return name + row["id"] + (place if named else "")

    with open_compressing(path) as file:
        for table in records:
            entries = (
                (header(row), row["sequence"]) for row in table.to_pylist() if row["sequence"]
            )
            file.write("".join(fasta_lines(entries)).encode())
            yield table


def annotate(
    open_model: Callable[[], Annotator],
    inputs: list[StrPath],
    genes: str | None,
    outputs: Outputs,
    **settings: Any,
) -> str:
    """From files to files, with the `settings` of `Annotator.options`. Returns a closing line."""
    paths = input_files(inputs, genes)
    outputs.check(list(map(Path, paths)))
    sources = file_sources(paths, genes, usable_threads(settings["threads"]))
    samples, records = [name for name, _ in sources], sampled(sources)
    if genes:  # genes are found while the model opens
        records = started_early(records)
    model = open_model()
    options = model.options(**settings)
    outputs.check(model.files)
    if outputs.domains:
        model.check_domains(options)
    if outputs.proteins:
        records = saving_proteins(records, outputs.proteins, prefixed=len(samples) > 1)
    tally = write_annotations(model, options, samples, model.stream(records, options), outputs)
    return f"{tally} ({model.rule(options)})"
