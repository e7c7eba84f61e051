"""Where the methods fail: by identity, family size and length; on outsiders; and by family."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from famnet.evaluation.metrics import calibration_error
from famnet.report.blocks import Block, Cell, Picture, percent
from famnet.report.figures import picture
from famnet.report.overview import with_interval
from famnet.report.results import Results

AXES = {
    "identity": "Identity to the nearest training protein (%)",
    "size": "Training proteins in the family",
    "length": "Residues",
}
FEW_OUTSIDERS = 0.05
FEWEST_IN_BIN = 5


def _stratum(results: Results, dataset: str, split: str, by: str, table: pd.DataFrame) -> Picture:
    bins = table.drop_duplicates("order")

    def draw(axes: Axes) -> None:
        shifts = np.linspace(-0.15, 0.15, table.method.nunique() + 2)[1:-1]  # so that ties all show
        for shift, (method, points) in zip(
            shifts, table.groupby("method", sort=False), strict=True
        ):
            axes.plot(
                np.arange(len(points)) + shift, 100 * points.accuracy, "o-", **results.style(method)
            )
        axes.set_xticks(
            range(len(bins)), [f"{row.bin}\n{row.proteins:,}" for row in bins.itertuples()], size=8
        )
        axes.set(xlabel=AXES[by], ylabel="Top-1 accuracy (%)")

    numbers = table[["method", "bin", "proteins", "accuracy"]]
    return picture(f"by-{by}.{dataset}.{split}", f"{dataset}, {split} folds", numbers, draw)


def _identity_left(results: Results) -> Iterator[Block]:
    shares = {}
    for dataset, split in results.compared("cluster", "random"):
        bins = (
            results.table(dataset, split, "strata")
            .query("by == 'identity'")
            .drop_duplicates("order")
        )
        if len(bins):
            shares[f"{dataset}, {split}"] = (
                bins.set_index(["order", "bin"]).proteins / bins.proteins.sum()
            )
    if shares:
        table = pd.DataFrame(shares).sort_index().fillna(0)
        rows = [
            [Cell(name), *(Cell(percent(share, 1)) for share in column)]
            for name, column in table.items()
        ]
        caption = (
            "The share (%) of test proteins by identity to their nearest training protein: "
            "identical residues in DIAMOND's alignment, over the length of the shorter. Clusters "
            "are built around representatives, so members of two clusters can be closer than the "
            "threshold."
        )
        header = ["Folds", *table.index.get_level_values("bin")]
        yield Block("Identity that is left between the sides", caption, header, rows)


def strata(results: Results) -> Iterator[Block]:
    """Accuracy by identity, family size and length."""
    yield from _identity_left(results)
    for by, heading in zip(AXES, ("identity", "family size", "length"), strict=True):
        pictures = []
        for dataset, split in results.compared("cluster", "random"):
            table = results.table(dataset, split, "strata").loc[lambda rows, by=by: rows.by == by]
            if table.order.nunique() > 1:
                pictures.append(_stratum(results, dataset, split, by, table))
        if pictures:
            caption = "Under each bin is its number of test proteins: a bin of few is noisy."
            yield Block(f"Accuracy by {heading}", caption, pictures=pictures)


def _rejection(results: Results, dataset: str, curves: pd.DataFrame) -> Picture:
    def draw(axes: Axes) -> None:
        for method, curve in curves.groupby("method", sort=False):
            axes.step(100 * curve.accepted, 100 * curve.kept, where="post", **results.style(method))
        axes.set_xscale("symlog", linthresh=0.1, linscale=0.4)
        ticks = [0, 0.1, 1, 10, 100]
        axes.set_xticks(ticks, map(str, ticks))
        axes.set(xlabel="Outsiders accepted (%)", ylabel="Members accepted and right (%)")
        # Below its best with almost no outsider, a curve only runs down the axis.
        lowest = (
            100
            * curves[curves.accepted <= 0.001]
            .groupby("method")
            .kept.max()
            .reindex(curves.method.unique(), fill_value=0)
            .min()
        )
        margin = 0.1 * (100 - lowest) + 0.1
        axes.set(xlim=(0, 100), ylim=(max(lowest - 2 * margin, 0), 100 + margin / 4))

    return picture(f"rejection.{dataset}", dataset, curves, draw)


def _reliability(results: Results, dataset: str, split: str, bins: pd.DataFrame) -> Picture:
    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.8)
        for method, points in bins[bins.proteins >= FEWEST_IN_BIN].groupby("method", sort=False):
            axes.plot(points.confidence, points.right, "o-", **results.style(method))
        axes.set(xlabel="Confidence", ylabel="Share that is right")

    return picture(f"calibration.{dataset}.{split}", f"{dataset}, {split} folds", bins, draw)


def outsiders(results: Results) -> Iterator[Block]:
    """How each method treats proteins whose family it was not trained on."""
    for dataset, split in results.compared("open"):
        if (curves := results.table(dataset, split, "rejection")).empty:
            continue
        scores, rows = results.scores(dataset, split).loc["family"], []
        for method in results.config.methods_of(dataset):
            shares = (
                scores.loc[m, method]
                for m in ("assigned_right", "assigned_wrong", "outsiders_assigned")
            )
            kept = curves.kept[(curves.method == method) & (curves.accepted <= FEW_OUTSIDERS)]
            rows.append([
                results.name_cell(method),
                *(with_interval(row, 100, 2) for row in shares),
                Cell(percent(max(kept, default=0), 1)),
            ])  # fmt: skip
        header = [
            "Method",
            "Right (%)",
            "Wrong (%)",
            "Outsiders (%)",
            "Right at 5% (%)",
        ]
        caption = (
            "Whole families were left out of training; their proteins are the outsiders. The first "
            "three columns are what is accepted at the default confidence; a method that gives "
            "only scores accepts every hit. The fourth is read off the curve, where at most 5% of "
            "outsiders are accepted. On the curve, up and to the left is better."
        )
        yield Block(dataset, caption, header, rows, [_rejection(results, dataset, curves)])


def calibration(results: Results) -> Iterator[Block]:
    """Whether each method's confidence is the share of its calls that are right."""
    for dataset, split in results.compared("cluster", "random", "open"):
        if (bins := results.table(dataset, split, "reliability")).empty:
            continue
        rows = [
            [results.name_cell(str(method)), Cell(f"{calibration_error(table):.3f}")]
            for method, table in bins.groupby("method", sort=False)
        ]
        caption = (
            "On the diagonal, confidence equals the share of calls that are right. Above it, a "
            f"method is too modest. Bins of fewer than {FEWEST_IN_BIN} proteins are not drawn. The "
            "error is the mean distance from the diagonal."
        )
        if split != "open":
            caption += (
                " Confidence allows for proteins of unknown families, and these folds have none."
            )
        pictures = [_reliability(results, dataset, split, bins)]
        yield Block(
            f"{dataset}, {split} folds", caption, ["Method", "Calibration error"], rows, pictures
        )


def confusions(results: Results) -> Iterator[Block]:
    """The pairs of families that each method most often takes for each other."""
    for dataset, split in results.compared("cluster", "random", "open"):
        if len(pairs := results.table(dataset, split, "confusions")):
            pairs = pairs.sort_values("errors", ascending=False, kind="stable")
            lines = pairs.assign(method=pairs.method.map(results.title)).to_numpy(object).tolist()
            header = ["Method", "Family", "Other family", "Errors", "Tested"]
            caption = (
                "Errors are top-1 calls of either family for a member of the other. Tested is the "
                "number of test proteins in the two. Type a method's name to see only its pairs."
            )
            yield Block(f"{dataset}, {split} folds", caption, header, searchable=lines)


def families(results: Results) -> Iterator[Block]:
    """Accuracy for each family."""
    for dataset, split in results.compared("cluster", "random", "open"):
        table = results.table(dataset, split, "families")
        methods = results.config.methods_of(dataset)
        accuracy = results.scores(dataset, split).loc["family", "accuracy"]
        best = accuracy.index[accuracy.p.isna()][0]
        shares = [f"accuracy {method}" for method in methods]
        table = table.sort_values(f"accuracy {best}", kind="stable")
        table[shares] = (100 * table[shares]).round(1)
        described = ["description"] if (table.description != "").any() else []
        lines = (
            table[["family", "tested", *shares, "confused", *described]].to_numpy(object).tolist()
        )
        header = [
            "Family",
            "Tested",
            *map(results.title, methods),
            "Confused with",
            *map(str.title, described),
        ]
        caption = (
            f"Top-1 accuracy (%) by family, weakest first, and what {results.title(best)} most "
            "often takes its members for. Type to search, and click a heading to sort."
        )
        yield Block(f"{dataset}, {split} folds", caption, header, searchable=lines)
