"""What each filter leaves of a dataset, beside the paper's counts."""

from collections.abc import Iterator

from famnet.report import published
from famnet.report.blocks import Block, Cell
from famnet.report.results import Results


def counts(results: Results) -> Iterator[Block]:
    for name, own in results.config.running.items():
        quoted, rows = published.COUNTS.get(own.source, {}), []
        for step in results.counts(name):
            comparable = "size" not in step["step"] or own.max_length == published.MAX_LENGTH
            paper = quoted.get(step["step"] if comparable else "", (None, None)) if quoted else ()
            values = step["proteins"], step["families"], *paper
            rows.append(
                [Cell(step["step"]), *(Cell("" if v is None else f"{v:,}") for v in values)]
            )
        header = ["Proteins kept", "Proteins", "Families", "Paper's proteins", "Paper's families"]
        mirrored = ", from a mirror" if results.config.mirror and own.source != "files" else ""
        caption = f"What is left after each filter. Source: {own.source}{mirrored}."
        yield Block(name, caption, header[: len(rows[0])], rows)
