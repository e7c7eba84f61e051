"""The workflow's report."""

import json
from collections import defaultdict
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from famnet.methods import METHODS
from famnet.model.store import read_info
from famnet.report import figures, published
from famnet.report.pages import render

LIBRARIES = "snakemake", "torch", "pyhmmer", "kalign-python", "numba"


def _dataset(name: str, settings: dict[str, Any], counts_file: str) -> dict[str, Any]:
    counts = json.loads(Path(counts_file).read_text())
    quoted = published.COUNTS if settings["source"] == published.SOURCE else {}
    for step in counts:
        after_other_length = (
            "size" in step["step"] and settings["max_length"] != published.MAX_LENGTH
        )
        step["paper"] = None if after_other_length else quoted.get(step["step"])
    same = counts[-1]["paper"] == (counts[-1]["proteins"], counts[-1]["families"])
    return {"name": name, "counts": counts, "quoted": bool(quoted), "same": same, **settings}


def _table(metrics: pd.DataFrame, metric: str) -> dict[tuple[str, str], dict[str, float]]:
    """The mean and standard deviation over folds, by (dataset, method)."""
    values = metrics[metrics.metric == metric].groupby(["dataset", "method"]).value
    return values.agg(["mean", "std"]).to_dict("index")


def _method(name: str, info: dict[str, Any]) -> dict[str, Any]:
    kind, settings = METHODS[name], info["settings"]
    defaults = json.loads(json.dumps(asdict(kind.Settings())))
    return {
        "name": name,
        "title": kind.title,
        "departures": kind.departures(kind.Settings(**settings)),
        "changed": {key: value for key, value in settings.items() if value != defaults.get(key)},
        "settings": settings,
    }


def workflow_page(
    metrics: pd.DataFrame,
    datasets: dict[str, dict[str, Any]],
    counts: list[str],
    models: list[tuple[tuple[str, str, int], str]],
    mirrored: bool,
) -> str:
    """`counts` has a file for each of `datasets`; `models` has a folder for each evaluation."""
    methods, curves, seed = {}, defaultdict[str, dict](dict), None
    for (dataset, method, _), folder in models:
        info = read_info(folder)
        methods[method], seed = _method(method, info), info["seed"]
        if info["loss"]:
            curves[dataset].setdefault(method, []).append(info["loss"])
    return render(
        "workflow.html",
        datasets=[
            _dataset(*item, file) for item, file in zip(datasets.items(), counts, strict=True)
        ],
        methods=list(methods.values()),
        tables={metric: _table(metrics, metric) for metric in metrics.metric.unique()},
        losses={
            dataset: {method: figures.loss_curves(method, own) for method, own in by_method.items()}
            for dataset, by_method in curves.items()
        },
        published=published,
        mirrored=mirrored,
        seed=seed,
        versions={library: version(library) for library in LIBRARIES},
    )
