"""Loss curves."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from famnet.evaluation.experiment import PAPERS_NETWORK
from famnet.model.directory import INFO
from famnet.networks.hyperparameters import LOSS_CURVES
from famnet.report.blocks import Block, Picture
from famnet.report.figures import logarithmic, picture
from famnet.report.results import Results

MOST_POINTS = 200  # of one curve that are drawn


def _loss(
    results: Results, name: str, title: str, models: list[tuple[str, str]]
) -> Iterator[Picture]:
    """From (method, model directory)."""
    rows = [
        (method, model, curve, epoch, value)
        for model, (method, folder) in enumerate(models)
        for curve, values in json.loads(Path(folder, INFO).read_bytes()).items()
        if curve in LOSS_CURVES
        for epoch, value in enumerate(values, 1)
    ]
    table = pd.DataFrame(rows, columns=["method", "model", "curve", "epoch", "loss"])

    def draw(axes: Axes) -> None:
        labelled = set()
        for (method, _, curve), points in table.groupby(["method", "model", "curve"], sort=False):
            label = results.title(method) + ("" if curve == "loss" else ", held out")
            points = points.iloc[:: 1 + len(points) // MOST_POINTS]
            look = "-" if curve == "loss" else "--"
            style = results.style(method)
            style["label"] = None if label in labelled else label
            axes.plot(
                100 * points.epoch / points.epoch.max(),
                points.loss.clip(1e-4),
                look + "." * (len(points) < 10),
                linewidth=1,
                **style,
            )
            labelled.add(label)
        axes.set(xlabel="Training done (%)", ylabel="Cross-entropy", xlim=(0, 101))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        logarithmic(axes, "y")

    if rows:
        yield picture(f"loss.{name}", title, table, draw)


def losses(results: Results) -> Iterator[Block]:
    """A plot for each dataset and split."""
    pictures: list[Picture] = []
    for dataset, split in results.compared("cluster", "random", "open"):
        jobs = results.jobs_by_method(dataset, split).items()
        models = [(method, fold["model"]) for method, folds in jobs for fold in folds]
        pictures += _loss(results, f"{dataset}.{split}", f"{dataset}, {split} folds", models)
    for dataset in (name for name, settings in results.config.running.items() if settings.motifs):
        model = str(results.folder / "models" / dataset / PAPERS_NETWORK / "holdout/0")
        pictures += _loss(
            results, f"{dataset}.holdout", f"{dataset}, for motifs", [(PAPERS_NETWORK, model)]
        )
    if pictures:
        caption = (
            "Mean loss in each epoch, one line for each fold. A curve that still falls steeply "
            "wants more epochs. Methods that vary their examples have harder batches, so heights "
            "do not compare."
        )
        yield Block("", caption, pictures=pictures)
