"""What each filter leaves of a dataset, beside the paper's counts."""

from collections.abc import Iterator

from famnet.datasets.published_counts import COUNTS, PAPERS_MAX_LENGTH
from famnet.report.blocks import Block, Cell
from famnet.report.results import Results


def origin(results: Results, dataset: str) -> str:
    """A sentence on whether a dataset's files are the published ones, if there is any to say."""
    source = results.config.dataset(dataset).source
    differing = None if source == "files" else results.differing_files[source]
    if differing == []:
        return " The files match their pinned checksums, so the data are the published ones."
    if source == "files" or not results.config.mirror:
        return ""
    if differing is None:
        return (
            " The files came from a mirror, and famnet cannot tell if they are the published ones."
        )
    return (
        f" The files came from a mirror, and differ from the published ones "
        f"({', '.join(differing)}). So this is not the paper's benchmark."
    )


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
        caption = (
            f"What is left after each filter. Source: {dataset.source}.{origin(results, name)}"
        )
        if strays := results.counts(name)[0].get("left_out"):
            caption += f" Records that could not be used, and are left out: {strays:,}."
        yield Block(name, caption, header[: len(rows[0])], rows)
