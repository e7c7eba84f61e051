"""The summary page of `famnet predict`."""

from typing import Any

from famnet.annotation.annotator import Options
from famnet.annotation.tally import Tally
from famnet.model import summary
from famnet.report.pages import render

MOST_BARS = 40


def annotation_page(tally: Tally, info: dict[str, Any], model: str, options: Options) -> str:
    """The page as HTML."""
    statuses, groups = tally.statuses(), tally.groups()
    by_group = (groups.group != "").any()
    if by_group:
        bars = [
            (row.group or "no group", row.group_description, row.proteins)
            for row in groups.itertuples()
        ]
    else:
        found = tally.counts().iloc[:, 1:].sum()
        bars = list(zip(tally.families.family, tally.families.description, found, strict=True))
    left_out = max(0, len(bars) - MOST_BARS)
    if left_out:
        bars = sorted(bars, key=lambda bar: -bar[2])[:MOST_BARS]
    run = [
        ("Model", model),
        ("Mode", options.mode + (", with alignments" if options.align else "")),
        ("Least confidence", f"{options.min_confidence:g}"),
    ]
    return render(
        "annotation.html",
        totals=statuses.sum().to_dict(),
        samples=statuses.to_dict("index"),
        by_group=by_group,
        bars=bars,
        left_out=left_out,
        facts=run + summary.results(info) + summary.provenance(info),
    )
