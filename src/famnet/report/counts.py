"""What each filter leaves of a dataset, beside the paper's counts."""

from collections.abc import Iterator

from famnet.datasets.published_counts import COUNTS, PAPERS_MAX_LENGTH
from famnet.report.blocks import Block, Cell
from famnet.report.results import Results


def counts(results: Results) -> Iterator[Block]:
    """A table for each dataset."""
    for name, dataset in results.config.running.items():
        quoted, rows = COUNTS.get(dataset.source, {}), []
        for step in results.counts(name):
            comparable = "size" not in step["step"] or dataset.max_length == PAPERS_MAX_LENGTH
            paper = quoted.get(step["step"] if comparable else "", (None, None)) if quoted else ()
            values = step["proteins"], step["families"], *paper
            rows.append(
                [Cell(step["step"]), *(Cell("" if v is None else f"{v:,}") for v in values)]
            )
        header = ["Proteins kept", "Proteins", "Families", "Paper's proteins", "Paper's families"]
        mirrored = ", from a mirror" if results.config.mirror and dataset.source != "files" else ""
        caption = f"What is left after each filter. Source: {dataset.source}{mirrored}."
        yield Block(name, caption, header[: len(rows[0])], rows)
