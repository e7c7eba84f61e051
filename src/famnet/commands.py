"""Whole jobs from files to files. The command line, the workflow and Python all call these."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.inputs import file_sources, sample_names, sampled
from famnet.annotation.tally import Tally
from famnet.errors import FamnetError
from famnet.files import StrPath, check_writable, refuse_clashes, staged
from famnet.model import train as training
from famnet.model.store import Stored, check_target
from famnet.runtime import log, progress, torch_threads, usable_threads
from famnet.sequences.cleaning import Record
from famnet.sequences.fasta import read_fasta
from famnet.sources.files import read_files
from famnet.tables import write_table


def load(folder: StrPath, device: str = "auto") -> Annotator:
    """Open a model directory. `device` is `auto`, `cpu` or `cuda`."""
    return Annotator(Stored.load(folder), device)


def train(
    fasta: StrPath | None = None,
    labels: StrPath | None = None,
    *,
    families: StrPath | None = None,
    out: StrPath,
    method: str = "famnet",
    seed: int = 0,
    background: StrPath | None = None,
    force: bool = False,
    threads: int | None = None,
    device: str = "auto",
    **settings: Any,
) -> Annotator:
    """Train a model, save it in `out`, and return it.

    Args:
        fasta: Proteins, with `labels`.
        labels: A table with `id`, `family`, and optionally `group` and `description`.
        families: In their place, a folder with one FASTA file or alignment per family.
        out: The model directory.
        method: `famnet`, or another of docs/methods.md.
        seed: Of every random choice.
        background: Proteins of none of the families, from which confidence is also learned.
        force: Replace a model that is already in `out`.
        threads: By default, all usable cores.
        device: `auto`, `cpu` or `cuda`.
        settings: The method's, such as `epochs=10`.
    """
    check_target(out, force)
    check_writable(out)
    dataset = read_files(fasta, labels, families)
    log.info(f"Read {len(dataset.proteins):,} proteins in {len(dataset.families):,} families")
    stored = training.train(
        dataset, method, settings, seed=seed, background=background, threads=threads, device=device
    )
    stored.save(out, force)
    return load(out, device)


def write_annotations(
    model: Annotator,
    options: Options,
    samples: list[str],
    tables: Iterable[pa.Table],
    *,
    out: StrPath | None = None,
    counts: StrPath | None = None,
    summary: StrPath | None = None,
    model_folder: StrPath,
) -> Tally:
    """Stream the rows to a table, and write the counts and the summary page if asked."""
    tally = Tally(samples, model.families)

    def counted() -> Iterator[pa.Table]:
        with progress("Annotating", unit=" sequences", leave=False) as bar:
            for table in tables:
                tally.add(table)
                bar.update(len(table))
                yield table.drop_columns("found")

    write_table(counted(), out)
    if counts:
        write_table([tally.counts()], counts)
    if summary:
        from famnet.report.annotation import annotation_page

        with staged(summary) as path:
            page = annotation_page(tally, model.info, os.fspath(model_folder), options)
            path.write_text(page, "utf-8")
    return tally


def annotate(
    model: Annotator, inputs: list[StrPath], options: Options, model_folder: StrPath, **outputs: Any
) -> Tally:
    """From FASTA files to the `outputs` of `write_annotations`."""
    paths = [Path(path) for path in outputs.values() if path and path != "-"]
    refuse_clashes(paths, [*map(Path, inputs), *Path(model_folder).iterdir()])
    for path in paths:
        check_writable(path)
    sources = file_sources(inputs)
    samples, tables = [name for name, _ in sources], model.stream(sampled(sources), options)
    return write_annotations(model, options, samples, tables, model_folder=model_folder, **outputs)


def motifs(
    model: StrPath,
    fasta: StrPath,
    *,
    out: StrPath | None = None,
    top: int = 30,
    active: float = 0.7,
    meme: StrPath | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """The table of motifs. The folder `out` gets logos, sites and MEME's format too."""
    from famnet.motifs.filters import Filters
    from famnet.motifs.findings import find_motifs
    from famnet.report.motifs import FILES, write_motifs

    if top < 1 or not 0 < active <= 1:
        raise FamnetError("--top must be at least 1, and --active above 0 and at most 1")
    if out:
        refuse_clashes([Path(out, name) for name in FILES], [Path(p) for p in (fasta, meme) if p])
        check_writable(Path(out, FILES[0]))
    with torch_threads(usable_threads(threads)):
        filters = Filters(Stored.load(model))
        records = pd.DataFrame(read_fasta(fasta), columns=list(Record._fields))
        if not records.valid.any():
            raise FamnetError(f"{fasta} has no valid protein")
        if invalid := (~records.valid).sum():
            log.warning(f"Sequences left out as invalid: {invalid:,}")
        findings, sites = find_motifs(filters, records[records.valid], top, active, meme, 0)
    if not findings.motifs:
        log.warning(f"No filter is active in {active:.0%} of these proteins; try a lower --active")
    if out:
        write_motifs(sample_names([fasta])[0], findings, sites, Path(out))
    return findings.summary()
