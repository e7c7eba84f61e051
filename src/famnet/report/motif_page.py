"""Motifs on a page and in files: the DeepFam paper's Fig. 4."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from famnet.annotation.inputs import sample_names
from famnet.model.store import StoredModel
from famnet.motifs.filters import MotifFilters
from famnet.motifs.findings import BLOCKS, MEME, PROBE, PROSITE, Findings, find_motifs
from famnet.motifs.meme import minimal_format
from famnet.report.blocks import Block, Picture, percent
from famnet.report.figures import PALETTE, picture
from famnet.report.logos import logo
from famnet.report.pages import render, save_figures
from famnet.report.results import Results
from famnet.sequences.cleaning import Record
from famnet.sequences.fasta import read_fasta
from famnet.support.devices import torch_threads
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, check_writable, file_name, refuse_clashes, staged
from famnet.support.progress import log
from famnet.support.tables import write_table
from famnet.support.threads import usable_threads

FILES = FINDINGS, TABLE, SITES, MINIMAL, PAGE = (
    "findings.json", "motifs.tsv", "sites.tsv", "motifs.meme", "motifs.html",
)  # fmt: skip
SIDE_BY_SIDE = 4
ORIGINS = {
    BLOCKS: "Conserved in the alignment",
    MEME: "Found by MEME",
    PROSITE: "Conserved in Prosite's alignment",
    PROBE: "The same filter in Prosite's unseen domains",
}


def _side_by_side(prefix: str, findings: Findings) -> Iterator[list[tuple[str, Picture]]]:
    """For the independent motifs that are best matched: the filter, then all that matches it."""
    matches = findings.matches()
    leading = matches[matches.origin == (MEME if MEME in findings.others else BLOCKS)]
    leading = leading.sort_values("similarity", ascending=False).drop_duplicates("match")
    for name in leading.motif[:SIDE_BY_SIDE]:
        stack = [
            (name, "filter", 0, next(motif for motif in findings.motifs if motif.name == name))
        ]
        for row in matches[matches.motif == name].itertuples():
            other = next(motif for motif in findings.others[row.origin] if motif.name == row.match)
            label = f"{ORIGINS[row.origin]} ({row.match}): similarity {row.similarity:.2f}"
            stack.append((label, row.origin, row.offset, other))
        first = min(offset for _, _, offset, _ in stack)
        columns = max(offset + len(motif.frequencies) for _, _, offset, motif in stack) - first
        yield [
            (label, logo(f"{prefix}.{name}.beside.{origin}", motif, offset - first, columns))
            for label, origin, offset, motif in stack
        ]


def _places(prefix: str, table: pd.DataFrame, colour: str) -> Picture:
    def draw(axes: Axes) -> None:
        axes.barh(range(1, len(table) + 1), table.width, 0.7, table.start, color=colour)
        axes.set(
            xlabel="Residue", ylabel="Rank of the motif", xlim=(0, None), ylim=(len(table) + 1, 0)
        )

    return picture(
        f"{prefix}.places", "Where they lie", table[["motif", "start", "width"]], draw, 2.8
    )


def motif_blocks(prefix: str, findings: Findings, colour: str = PALETTE[1]) -> Iterator[Block]:
    """The logos of one set of proteins. File names start with `prefix`."""
    facts, table = findings.facts, findings.table
    title = f"Motifs of {facts['name']}"
    rule = (
        f"active in {facts['active']:.0%} or more of {facts['proteins']:,} proteins, where active "
        "means above what 95% of shuffled copies reach"
    )
    if table.empty:
        yield Block(title, f"No filter is {rule}.")
        return
    caption = (
        "Filters beside motifs that were found without the network, best matches first. A letter's "
        "height is in bits. Similarity is 1 for equal motifs."
    )
    if "domains" in facts:
        caption += (
            f" {facts['unseen']:,} of Prosite's {facts['domains']:,} domains are from proteins "
            "that the dataset lacks. Prosite is © SIB, CC BY-NC-ND 4.0."
        )
    if MEME not in findings.others:
        caption += " MEME was not at hand."
    if stacks := list(_side_by_side(prefix, findings)):
        yield Block(title, caption, logos=stacks)
    labels = (
        f"{rank}. {row.motif}: at residue {row.start:,}, active in {percent(row.active, 0)}%, "
        f"contrast {row.contrast:.1f}"
        for rank, row in enumerate(table.itertuples(), 1)
    )
    caption = (
        f"Filters that are {rule}. They are ranked by contrast: how far they fire above their mean "
        "in all of the model's families, in standard deviations. Places are medians over the "
        "proteins."
    )
    logos = [
        [(label, logo(f"{prefix}.{motif.name}", motif))]
        for label, motif in zip(labels, findings.motifs, strict=True)
    ]
    heading = f"The top {len(table)} filters of {facts['name']}"
    yield Block(
        heading,
        caption,
        pictures=[_places(prefix, table, colour)],
        logos=logos,
        folded=bool(stacks),
    )


def motifs(results: Results) -> Iterator[Block]:
    """The report's section on motifs."""
    for dataset, settings in results.config.running.items():
        for family in settings.motifs:
            path = results.folder / "motifs" / dataset / file_name(family) / FINDINGS
            if path.exists():
                yield from motif_blocks(
                    f"motifs.{dataset}.{file_name(family)}", Findings.read(path)
                )
            else:
                yield Block(f"Motifs of {family}", f"{family} is not a family of {dataset}.")


def write_motifs(name: str, findings: Findings, sites: pd.DataFrame, folder: Path) -> None:
    """Write the tables, the figures and the page."""
    findings.facts["name"] = name
    blocks = list(motif_blocks("motifs", findings))
    page = render("report.html", title="famnet motifs", findings=[], sections={"": blocks})
    texts = {FINDINGS: findings.to_json(), MINIMAL: minimal_format(findings.motifs), PAGE: page}
    for file, text in texts.items():
        with staged(folder / file) as path:
            path.write_text(text, "utf-8")
    write_table([findings.summary()], folder / TABLE)
    write_table([sites], folder / SITES)
    save_figures(blocks, folder / "figures")


def motifs_of_file(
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
    if top < 1 or not 0 < active <= 1:
        raise FamnetError("--top must be at least 1, and --active above 0 and at most 1")
    if out:
        refuse_clashes([Path(out, name) for name in FILES], [Path(p) for p in (fasta, meme) if p])
        check_writable(Path(out, FILES[0]))
    with torch_threads(usable_threads(threads)):
        filters = MotifFilters(StoredModel.load(model))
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
