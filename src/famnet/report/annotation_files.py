"""The files of an annotation: the table, the counts and the summary page."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.inputs import file_sources, sampled
from famnet.annotation.tally import Tally
from famnet.support.files import StrPath, check_writable, refuse_clashes, staged
from famnet.support.progress import progress
from famnet.support.tables import write_table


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
        from famnet.report.summary_page import annotation_page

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
