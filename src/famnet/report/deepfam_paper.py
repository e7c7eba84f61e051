"""The DeepFam paper's tables and figures, from this run."""

import json
from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from famnet.datasets.published_counts import COUNTS
from famnet.evaluation import published
from famnet.evaluation.experiment import PAPERS_NETWORK
from famnet.report.blocks import Block, Cell, percent
from famnet.report.counts import origin
from famnet.report.figures import logarithmic, picture
from famnet.report.overview import with_interval
from famnet.report.results import Results

LEVELS = {
    "gds": {"supergroup": "Family", "group": "Sub-family", "family": "Sub-subfamily"},
    "astral175": {"supergroup": "Fold", "group": "Superfamily", "family": "Family"},
    "": {"supergroup": "Supergroup", "group": "Group", "family": "Family"},
}


def _in_paper(results: Results, dataset: str) -> bool:
    return results.config.dataset(dataset).source in COUNTS


def _difference(source: str, counts: list[dict]) -> str:
    gaps = published.count_gaps(source, counts)
    if not (largest := max(map(abs, gaps), default=0)):
        return " The counts are the paper's."
    surplus = counts[-1]["proteins"] - COUNTS[source][counts[-1]["step"]][0]
    return (
        f" The counts differ from the paper's by at most {100 * largest:.2g}% (see Data), and the "
        f"final one by {surplus:+,} proteins."
    )


def _quoted(values: tuple[float, ...]) -> list[Cell]:
    return [Cell(f"{value:.2f}") for value in values]


def _accuracies(results: Results, dataset: str) -> Block:
    settings, scores = results.config.dataset(dataset), results.scores(dataset, "random")
    names = LEVELS.get(settings.source, LEVELS[""])
    levels = [level for level in names if level in scores.index]
    paper = published.accuracies(settings.source, results.counts(dataset), settings.folds)

    rows = []
    for method in results.config.methods_of(dataset):
        row = [with_interval(scores.loc[level, "accuracy", method], 100, 2) for level in levels]
        if paper:
            row += _quoted(paper.methods.get(method, ())) or [Cell("")] * len(paper.levels)
        rows.append([results.name_cell(method), *row])
    header = ["Method", *(names[level] for level in levels)]
    caption = "Accuracy (%) on random folds, with 95% intervals."
    if len(levels) > 1:
        caption += (
            " Methods predict the lowest level, and their calls are rolled up to its parents."
        )
    if settings.max_trained_length:
        caption += (
            f" Proteins over {settings.max_trained_length:,} residues are in every test fold, and "
            "never trained on."
        )
    if paper:
        header += [f"Quoted: {names[level].lower()}" for level in paper.levels]
        for name, values in paper.others.items():
            rows.append([Cell(f"{name} (quoted)"), *[Cell("")] * len(levels), *_quoted(values)])
        caption += (
            f" Quoted columns are from {paper.table} of {published.DEEPFAM}, not measured here"
        )
        caption += "; it takes the quoted rows from Davies et al. (2007)." if paper.others else "."
        caption += _difference(settings.source, results.counts(dataset)) + origin(results, dataset)
    elif settings.source in COUNTS:
        caption += (
            " The folds differ from the paper's, or the counts do by more than 1% (see Data). So "
            "this run is not the paper's benchmark, and its values are not shown."
        )
    table = "Table 3" if settings.source == "gds" else "Table 2"
    return Block(
        f"Accuracy on {dataset}{f', as in {table}' * _in_paper(results, dataset)}",
        caption,
        header,
        rows,
    )


def _grid(results: Results, dataset: str) -> Block:
    grid, folder = results.config.grid, results.folder / "grid" / dataset
    paths = [
        folder / f"{filters}x{hidden}.json" for filters in grid.filters for hidden in grid.hidden
    ]
    points = pd.DataFrame([json.loads(path.read_text()) for path in paths]).sort_values("filters")

    def draw(axes: Axes) -> None:
        for number, (hidden, line) in enumerate(points.groupby("hidden")):
            look = ["o-", "s--", "^:", "D-."][number % 4]
            axes.plot(
                line.filters,
                100 * line.error,
                look,
                color=results.colour(PAPERS_NETWORK),
                label=f"{hidden:,} hidden",
            )
        axes.set(xlabel="Filters", ylabel="Validation error (%)", xticks=points.filters.unique())

    error, count = points.error.mean(), points.proteins.iloc[0]
    caption = (
        "DeepFam's error by size of network; lower is better. Each point is one training, scored "
        f"on {count:,} proteins from the first training fold"
        f"{', where the paper used a test fold' * _in_paper(results, dataset)}. "
        f"Sampling alone moves a point by about {percent((error * (1 - error) / count) ** 0.5)} "
        "(one standard error)."
    )
    drawn = picture(f"grid.{dataset}", dataset, points, draw)
    return Block(
        f"The grid on {dataset}{', as in Fig. 2' * _in_paper(results, dataset)}",
        caption,
        pictures=[drawn],
    )


def _run_time(results: Results, as_in_paper: bool) -> Block:
    times = pd.read_csv(
        results.folder / "run_time.tsv", sep="\t", converters={"dataset": str, "method": str}
    )

    def draw(step: str, axes: Axes) -> None:
        for method, trials in times.groupby("method", sort=False):
            spread = trials.groupby("families")[step].agg(["mean", "min", "max"])
            axes.plot(spread["mean"], "o-", **results.style(method))
            axes.vlines(spread.index, spread["min"], spread["max"], results.colour(method))
        axes.set(xlabel="Families", ylabel="Seconds", xticks=times.families.unique())
        logarithmic(axes, "y")

    first = times.iloc[0]
    titles = {
        "predicting": f"Predicting {first.sequences:,} proteins",
        "loading": "Loading the model",
    }
    caption = (
        f"The mean and range of {times.trial.nunique()} trials on the CPU, with {first.threads} "
        f"thread{'s' if first.threads > 1 else ''} and nothing else of the workflow running; "
        "lower is better. Loading includes a "
        "first call of one protein, but not Python's imports."
    )
    pictures = [
        picture(f"run-time.{step}", title, times, partial(draw, step))
        for step, title in titles.items()
    ]
    return Block("Run time" + ", as in Fig. 3" * as_in_paper, caption, pictures=pictures)


def _blocks(results: Results, in_paper: bool) -> Iterator[Block]:
    running = results.config.running
    datasets = [name for name in running if _in_paper(results, name) == in_paper]
    for name, split in results.compared("random"):
        # With no paper to compare with and nothing to roll up, it would repeat the overview.
        if name in datasets and (in_paper or "group" in results.scores(name, split).index):
            yield _accuracies(results, name)
    yield from (_grid(results, name) for name in datasets if running[name].grid)
    if results.config.timed() and any(_in_paper(results, name) for name in running) == in_paper:
        yield _run_time(results, in_paper)


def deepfam_paper(results: Results) -> Iterator[Block]:
    """For the datasets that are made of the paper's sources."""
    return _blocks(results, True)


def other_data(results: Results) -> Iterator[Block]:
    """The same analyses for all other datasets, with no word of the paper."""
    return _blocks(results, False)
