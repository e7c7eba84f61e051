"""The files of an annotation: the table, the counts and the summary page."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.inputs import file_sources, sampled
from famnet.annotation.tally import Tally
from famnet.sequences.formats import refuse_sequence_file
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, check_writable, refuse_clashes
from famnet.support.progress import progress
from famnet.support.tables import TABLE_SUFFIXES, check_suffix, open_compressing, write_table

PAGE_SUFFIXES = "html", "htm"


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

    rows = counted()
    try:
        write_table(rows, out)
    except BrokenPipeError:  # as with `| head`; the other outputs still count every protein
        if not (counts or summary):
            raise
        deque(rows, maxlen=0)
    if counts:
        write_table([tally.counts()], counts)
    if summary:
        from famnet.report.summary_page import annotation_page

        with open_compressing(summary) as file:
            page = annotation_page(tally, model.info, os.fspath(model_folder), options)
            file.write(page.encode())
    return tally


def _check_outputs(outputs: dict[str, Any], inputs: list[Path]) -> None:
    """Refuse, before any work, an output that would destroy something or could not be written."""
    named = {option: path for option, path in outputs.items() if path not in (None, "-")}
    if sum(path == "-" for path in outputs.values()) + (outputs.get("out") is None) > 1:
        raise FamnetError(
            "only one output can go to standard output; give the table a file with -o"
        )
    refuse_clashes(list(map(Path, named.values())), inputs)
    for option, path in named.items():
        refuse_sequence_file(path)
        check_suffix(path, PAGE_SUFFIXES if option == "summary" else TABLE_SUFFIXES)
        check_writable(path)


def annotate(
    model: Annotator, inputs: list[StrPath], options: Options, model_folder: StrPath, **outputs: Any
) -> Tally:
    """From FASTA files to the `outputs` of `write_annotations`."""
    _check_outputs(outputs, [*map(Path, inputs), *Path(model_folder).iterdir()])
    sources = file_sources(inputs)
    samples, tables = [name for name, _ in sources], model.stream(sampled(sources), options)
    return write_annotations(model, options, samples, tables, model_folder=model_folder, **outputs)
