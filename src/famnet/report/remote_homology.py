"""Remote homology: the ConvRes paper's figures, from this run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from famnet.datasets.published_counts import BENCHMARK_TASKS
from famnet.datasets.releases import BENCHMARK
from famnet.evaluation import published
from famnet.evaluation.experiment import REMOTE
from famnet.report.blocks import Block, Cell, Picture, p_value, rounded
from famnet.report.counts import origin
from famnet.report.figures import logarithmic, picture
from famnet.report.headline import is_winner
from famnet.report.overview import with_interval
from famnet.report.results import Results

NAMES = {"roc": "ROC", "roc50": "ROC50"}


def _is_benchmark(results: Results, dataset: str) -> bool:
    tasks = results.table(dataset, REMOTE, "tasks").task.nunique()
    return results.config.dataset(dataset).source == BENCHMARK and tasks == BENCHMARK_TASKS


def _as_in(results: Results, dataset: str, figure: int) -> str:
    return f", as in Fig. {figure}" * (results.config.dataset(dataset).source == BENCHMARK)


def _means(results: Results, dataset: str, tasks: pd.DataFrame, shared: pd.DataFrame) -> Block:
    scores, count = results.scores(dataset, REMOTE).loc["task"], shared.task.nunique()
    methods, partly = list(tasks.method.unique()), 0 < len(shared) < len(tasks)
    header = ["Method", "Tasks", "ROC", "p", "ROC50", "p", "Seconds a task"]
    header += [f"{name} on {count} shared" for name in NAMES.values()] * partly
    rows = []
    for method in methods:
        row = [results.name_cell(method), Cell(str((tasks.method == method).sum()))]
        for metric in NAMES:
            score, winner = scores.loc[metric, method], is_winner(scores.loc[metric], method)
            row += [with_interval(score, 1, 3, winner), Cell(p_value(score.p))]
        row.append(Cell(rounded(tasks.seconds[tasks.method == method].mean())))
        rows.append(
            row + [Cell(f"{shared[m][shared.method == method].mean():.3f}") for m in NAMES] * partly
        )
    caption = (
        "Each task tests a family that training never saw, against other superfamilies. Means over "
        "tasks, with 95% intervals from resampling them; 1 is perfect. ROC50 is the area up to 50 "
        "false positives. A protein with no hit ranks last. p is from a paired test against the "
        "method with the highest mean, on the tasks that both ran, with Holm's correction. Seconds "
        "are for training and scoring."
    )
    config = results.config
    built_in = [method for method in methods if not config.external(method)]
    if pretrained := [
        method for method in built_in if "embed" in config.method_class(method).stages
    ]:
        caption += (
            f" The pre-training of {' and '.join(map(results.title, pretrained))} saw these "
            "sequences, without their labels. Embedding them is not in the seconds."
        )
    if _is_benchmark(results, dataset):
        for name, (roc, roc50) in published.REMOTE_SCORES.items():
            texts = f"{name} (quoted)", str(BENCHMARK_TASKS), f"{roc:.3f}", "", f"{roc50:.3f}"
            rows.append([Cell(text) for text in texts] + [Cell("")] * (len(header) - len(texts)))
        caption += " Quoted rows are from Håndstad et al. (2007), not measured here."
        caption += origin(results, dataset)
    elif config.dataset(dataset).source != "files":
        caption += " These are not the 102 tasks of SCOP 1.67, so published scores do not compare."
    return Block(f"Means on {dataset}", caption, header, rows)


def _exceeding(results: Results, dataset: str, tasks: pd.DataFrame, metric: str) -> Picture:
    def draw(axes: Axes) -> None:
        for method, scores in tasks.groupby("method", sort=False):
            steps = np.r_[0, np.sort(scores[metric]), 1], np.r_[len(scores), len(scores) : -1 : -1]
            axes.step(*steps, where="pre", **results.style(method))
        axes.set(xlabel=NAMES[metric], ylabel="Tasks that reach it", xlim=(0, 1.01), ylim=(0, None))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))

    count = tasks.task.nunique()
    return picture(
        f"{metric}.{dataset}.{count}",
        f"{dataset}, {count} task{'s' * (count > 1)}",
        tasks[["method", "task", metric]],
        draw,
    )


def _times(results: Results, dataset: str, tasks: pd.DataFrame) -> Block:
    def draw(axes: Axes) -> None:
        for method, timed in tasks.groupby("method", sort=False):
            axes.plot(
                np.searchsorted(names, timed.task),
                timed.seconds,
                "o",
                **results.style(method),
            )
        axes.set(xlabel="Task", ylabel="Seconds")
        if len(names) <= 20:
            axes.set_xticks(range(len(names)), [name[:14] for name in names], rotation=90)
        logarithmic(axes, "y")

    names = np.sort(tasks.task.unique().astype(object))
    quoted = " and ".join(
        f"{s:,} s for {results.title(m)}" for m, s in published.TASK_SECONDS.items()
    )
    caption = (
        "Time to train and score each task; lower is better. Tasks that share a GPU share their "
        "time."
    )
    if _is_benchmark(results, dataset):
        caption += f" On its own hardware, the paper reports {quoted}."
    drawn = picture(
        f"task-time.{dataset}", dataset, tasks[["method", "task", "seconds"]], draw, 3.8
    )
    return Block(
        f"Training time on {dataset}{_as_in(results, dataset, 3)}", caption, pictures=[drawn]
    )


def _by_task(results: Results, dataset: str, tasks: pd.DataFrame) -> Block:
    methods = list(tasks.method.unique())
    table = tasks.pivot(index="task", columns="method", values=list(NAMES)).round(3)
    columns = [(metric, method) for method in methods for metric in NAMES]
    header = ["Task", *(f"{results.title(method)} {NAMES[metric]}" for metric, method in columns)]
    lines = table[columns].reset_index().astype(object)
    caption = "Each task's scores. Type to search, and click a heading to sort."
    return Block(
        f"Each task of {dataset}",
        caption,
        header,
        searchable=lines.where(lines.notna(), None).to_numpy().tolist(),
    )


def remote_homology(results: Results) -> Iterator[Block]:
    """The blocks for each dataset that has tasks."""
    for dataset, _ in results.compared(REMOTE):
        tasks = results.table(dataset, REMOTE, "tasks")
        shared = tasks[tasks.groupby("task").method.transform("size") == tasks.method.nunique()]
        complete = tasks[tasks.groupby("method").task.transform("size") == tasks.task.nunique()]
        yield _means(results, dataset, tasks, shared)
        groups = [
            group
            for group in (complete, shared if len(shared) < len(tasks) else tasks[:0])
            if len(group)
        ]
        pictures = [
            _exceeding(results, dataset, group, metric) for group in groups for metric in NAMES
        ]
        caption = "How many tasks reach a score. The further up and right a line stays, the better."
        if pictures:
            yield Block(
                f"Tasks of {dataset} by score{_as_in(results, dataset, 2)}",
                caption,
                pictures=pictures,
            )
        if len(timed := (shared if len(shared) else tasks).dropna()):
            yield _times(results, dataset, timed)
        yield _by_task(results, dataset, tasks)
