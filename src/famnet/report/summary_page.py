"""The summary page of `famnet predict`, which compares the samples."""

from typing import Any

import numpy as np
import pandas as pd

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.tally import Tally
from famnet.report.pages import render

MOST_CATEGORIES = 30


def _categories(tally: Tally, counts: np.ndarray) -> tuple[str, list[list[Any]], int]:
    """What the rows are; (name, description, counts) for each; and how many are left out."""
    families = tally.families
    if (families.group != "").any():
        what, table = "group", tally.groups()
        titles = (
            families[families.group_description != ""].groupby("group").group_description.first()
        )
    else:
        what, table = "family", pd.DataFrame(counts, columns=families.family)
        titles = families.set_index("family").description
    totals = table.sum().loc[lambda sums: sums > 0]
    shown = totals.sort_values(ascending=False, kind="stable").index[:MOST_CATEGORIES]
    return (
        what,
        [[name, titles.get(name, ""), table[name].tolist()] for name in shown],
        len(totals) - len(shown),
    )


def annotation_page(tally: Tally, model: Annotator, options: Options) -> str:
    """The page as HTML. A script draws its figures and its table from the numbers in it."""
    statuses, counts = tally.statuses(), tally.counts().iloc[:, 1:].to_numpy()
    what, categories, left_out = _categories(tally, counts)
    found = np.flatnonzero(counts.any(0))
    labels = tally.families[["family", "group", "description"]].to_numpy(object)
    # A family's counts are one string, which is split only while the family is on view.
    texts = np.array(["", *map(str, range(1, counts.max(initial=0) + 1))], object)
    families = [
        [
            *labels[k],
            int(np.count_nonzero(counts[:, k])),
            int(counts[:, k].sum()),
            ",".join(texts[counts[:, k]]),
        ]
        for k in found
    ]
    return render(
        "annotation.html",
        totals=statuses.sum().to_dict(),
        what=what,
        left_out=left_out,
        absent=len(labels) - len(found),
        numbers={
            "samples": list(statuses.index),
            "statuses": statuses.to_numpy().tolist(),
            "categories": categories,
            "families": families,
        },
        facts=[("Model", model.name), ("Calls", model.rule(options)), *model.facts()],
    )
