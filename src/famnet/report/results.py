"""A finished run's files, as the report's sections ask for them."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from famnet.datasets.origin import differing_files
from famnet.evaluation.experiment import REMOTE, Experiment
from famnet.methods import METHODS
from famnet.report.blocks import Cell
from famnet.report.figures import PALETTE

HARDEST_FIRST = "cluster", "random", "open", REMOTE


@dataclass
class Results:
    """`jobs` has (dataset, split, method, each fold's logs and model) for built-in methods."""

    folder: Path
    config: Experiment
    jobs: list[tuple[str, str, str, list[dict[str, Any]]]]

    def compared(self, *splits: str) -> list[tuple[str, str]]:
        """Each (dataset, split) of the run among `splits`, hardest split first."""
        return [
            (name, split)
            for name, dataset in self.config.running.items()
            for split in HARDEST_FIRST
            if split in dataset.splits and split in splits
        ]

    def table(self, dataset: str, split: str, name: str) -> pd.DataFrame:
        """One of a comparison's tables; empty if it has none of that name."""
        path = self.folder / "comparisons" / dataset / split / f"{name}.parquet"
        return pd.read_parquet(path) if path.exists() else pd.DataFrame()

    def scores(self, dataset: str, split: str) -> pd.DataFrame:
        """The summary, indexed by level, metric and method."""
        return (
            self.table(dataset, split, "summary")
            .set_index(["level", "metric", "method"])
            .sort_index()
        )

    def jobs_by_method(self, dataset: str, split: str) -> dict[str, list[dict[str, Any]]]:
        """The logs and the model of each fold."""
        return {job[2]: job[3] for job in self.jobs if tuple(job[:2]) == (dataset, split)}

    def counts(self, dataset: str) -> list[dict[str, Any]]:
        """What was left of a dataset after each filter."""
        return json.loads((self.folder / "datasets" / dataset / "counts.json").read_text())

    @cached_property
    def methods(self) -> list[str]:
        """All methods of the run."""
        return list(dict.fromkeys(method for _, _, method in self.config.evaluations()))

    @cached_property
    def differing_files(self) -> dict[str, list[str] | None]:
        """By source, the downloads that are not the published files; None if that is unknown."""
        sources = {dataset.source for dataset in self.config.running.values()} - {"files"}
        return {name: differing_files(name, self.folder / "downloads" / name) for name in sources}

    def title(self, method: str) -> str:
        """A method's name for readers."""
        return METHODS[method].title if method in METHODS else method

    def colour(self, method: str) -> str:
        """A method's colour in every figure."""
        return PALETTE[list(dict.fromkeys([*METHODS, *self.methods])).index(method) % len(PALETTE)]

    def style(self, method: str) -> dict[str, Any]:
        """matplotlib's arguments for a method's line."""
        return {"color": self.colour(method), "label": self.title(method)}

    def name_cell(self, method: str) -> Cell:
        """A table cell with a method's name and colour."""
        return Cell(self.title(method), colour=self.colour(method))

    @staticmethod
    def usage(logs: list[str]) -> pd.DataFrame:
        """What each job recorded. Nothing if a record is missing, since a total would mislead."""
        paths = [Path(log).with_suffix(".json") for log in logs]
        rows = (
            [json.loads(path.read_text()) for path in paths] if all(map(Path.exists, paths)) else []
        )
        columns = ["seconds", "peak_mb", "proteins", "cpu_seconds", "threads", "processor", "gpu"]
        return pd.DataFrame(rows, columns=columns)

    def costs(self, dataset: str, split: str) -> pd.DataFrame:
        """By method: seconds to train a fold, proteins per second of one core, and peak MB."""
        rows = {}
        for method, folds in self.jobs_by_method(dataset, split).items():
            training, calling = (
                self.usage([log for fold in folds for log in fold[phase]])
                for phase in ("training", "calling")
            )
            timed = calling.cpu_seconds.sum() > 0 and calling.gpu.isna().all()
            rows[method] = {
                "training": training.seconds.sum(min_count=1) / len(folds)
                if len(training)
                else None,
                "speed": calling.proteins.sum() / calling.cpu_seconds.sum() if timed else None,
                "training_mb": training.peak_mb.max(),
                "calling_mb": calling.peak_mb.max(),
            }
        columns = ["training", "speed", "training_mb", "calling_mb"]
        table = pd.DataFrame(list(rows.values()), list(rows), columns, float)
        return table.reindex(self.config.methods_of(dataset))
