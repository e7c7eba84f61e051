"""Whole jobs from files to files. The command line, the workflow and Python all call these."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.inputs import file_sources
from famnet.annotation.tally import Tally
from famnet.files import StrPath, check_writable, refuse_clashes, staged
from famnet.model import train as training
from famnet.model.store import Stored, check_target
from famnet.runtime import log, progress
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
        method: `famnet`, `deepfam` or `phmm`.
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


def annotate(
    model: Annotator,
    inputs: list[StrPath],
    options: Options,
    *,
    out: StrPath | None = None,
    counts: StrPath | None = None,
    summary: StrPath | None = None,
    model_folder: StrPath,
) -> Tally:
    """Stream FASTA files to a table, and write the counts and the summary page if asked."""
    outputs = [Path(path) for path in (out, counts, summary) if path not in (None, "-") and path]
    refuse_clashes(outputs, [*map(Path, inputs), *Path(model_folder).iterdir()])
    for path in outputs:
        check_writable(path)
    sources = file_sources(inputs)
    tally = Tally([sample for sample, _ in sources], model.families)

    def tables() -> Iterator[pd.DataFrame]:
        with progress("Annotating", unit=" sequences", leave=False) as bar:
            for chunk in model.stream(sources, options):
                tally.add(chunk)
                bar.update(len(chunk.table))
                yield chunk.table

    write_table(tables(), out)
    if counts:
        write_table([tally.counts()], counts)
    if summary:
        from famnet.report.annotation import annotation_page

        with staged(summary) as path:
            page = annotation_page(tally, model.info, os.fspath(model_folder), options)
            path.write_text(page, "utf-8")
    return tally
