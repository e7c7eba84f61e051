"""The report's first tables: how accurate each method is, and at what cost."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from famnet.report.blocks import Block, Cell, Picture, p_value, percent, rounded
from famnet.report.figures import logarithmic, picture
from famnet.report.headline import is_winner
from famnet.report.results import Results

HEADER = [
    "Method", "Top-1 (%)", "Top-5 (%)", "Macro F1", "MCC", "p", "Assigned and right (%)",
    "Training (s)", "Proteins/s", "Peak (MB)",
]  # fmt: skip


def with_interval(row: pd.Series, scale: int, digits: int, strong: bool = False) -> Cell:
    """A value, with its interval in small type."""
    value, low, high = (f"{scale * row[key]:.{digits}f}" for key in ("value", "low", "high"))
    return Cell(value, "" if pd.isna(row.low) else f"{low}–{high}", strong)


def _against_speed(results: Results, dataset: str, split: str, numbers: pd.DataFrame) -> Picture:
    def draw(axes: Axes) -> None:
        for method, point in numbers.iterrows():
            style = results.style(str(method))
            if pd.isna(point.speed):
                axes.axhline(100 * point.value, linestyle="--", clip_on=False, **style)
                continue
            axes.plot(point.speed, 100 * point.value, "o", markersize=7, clip_on=False, **style)
            axes.vlines(point.speed, 100 * point.low, 100 * point.high, style["color"])
        axes.set(xlabel="Proteins per second on one core", ylabel="Top-1 accuracy (%)")
        axes.set_ylim(top=min(axes.get_ylim()[1], 100))
        logarithmic(axes, "x")

    table = numbers.set_axis(["accuracy", "low", "high", "proteins_per_second"], axis=1)
    name, title = f"accuracy-speed.{dataset}.{split}", f"{dataset}, {split} folds"
    return picture(name, title, table.rename_axis("method").reset_index(), draw)


def _caption(results: Results, dataset: str, split: str, units: int) -> str:
    settings = results.config.dataset(dataset)
    unit = "clusters" if "cluster" in settings.splits else "proteins"
    meaning = {
        "random": "Close relatives are on both sides, so expect less on distant proteins.",
        "cluster": f"No cluster of {settings.cluster_identity:.0%} identity is on both sides.",
        "open": "Only proteins whose family was trained on count here.",
    }[split]
    return (
        f"{len(settings.fold_numbers)} of {settings.folds} folds tested. {meaning} Small figures "
        f"are 95% intervals from resampling {units:,} {unit}."
    )


def overview(results: Results) -> Iterator[Block]:
    """A table and a plot for each dataset and split."""
    for place, (dataset, split) in enumerate(results.compared("cluster", "random", "open")):
        scores, costs = results.scores(dataset, split).loc["family"], results.costs(dataset, split)
        accuracy = scores.loc["accuracy"].sort_values(
            ["value", "p"], ascending=False, na_position="first"
        )
        rows = [
            [
                results.name_cell(method),
                with_interval(top1, 100, 2, is_winner(accuracy, str(method))),
                with_interval(scores.loc["top5", method], 100, 2),
                with_interval(scores.loc["macro_f1", method], 1, 3),
                with_interval(scores.loc["mcc", method], 1, 3),
                Cell(p_value(top1.p)),
                Cell(
                    percent(scores.value["assigned_right", method]),
                    f"{percent(scores.value['assigned_wrong', method])} assigned and wrong",
                ),
                Cell(rounded(costs.training[method])),
                Cell(rounded(costs.speed[method])),
                Cell(
                    rounded(costs.training_mb[method]),
                    f"{rounded(costs.calling_mb[method])} to predict"
                    * pd.notna(costs.calling_mb[method]),
                ),
            ]
            for method, top1 in accuracy.iterrows()
        ]
        timed = accuracy[["value", "low", "high"]].join(costs.speed)
        caption = _caption(results, dataset, split, int(accuracy.units.iloc[0]))
        if place == 0:
            caption += (
                " Top-1 counts each protein's best family, however unsure. A protein with no hit "
                "counts as an error. p is from a paired test of top-1 against the method with the "
                "highest value, with Holm's correction; bold marks a significant lead over all "
                "others. At the default confidence, a protein is assigned and right, assigned and "
                "wrong, or left unknown. "
                "Training is the sum of one fold's jobs, which may have shared their cores. Speed "
                "is per second of one CPU core, on the test folds, with the model loaded."
            )
        if drawn := timed.speed.notna().any():
            caption += " In the plot, up and to the right is better."
            caption += " A line is a method of unknown speed." * bool(timed.speed.isna().any())
        pictures = [_against_speed(results, dataset, split, timed)] if drawn else []
        yield Block(f"{dataset}, {split} folds", caption, HEADER, rows, pictures)
