"""A job's dataset, divided into the proteins that it trains on and those that it tests."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from famnet.datasets.dataset import Dataset, read_columns
from famnet.datasets.folds import tested_in
from famnet.evaluation.exchange import unique_ids
from famnet.support.errors import FamnetError
from famnet.workflow.jobs import Job


class Partition:
    """`part` is SPLIT/FOLD, or `final` for the whole dataset."""

    def __init__(self, job: Job) -> None:
        self.input, self.folder = job.input, Path(job.input.proteins).parent
        self.part = job.wildcards.get("part") or job.params.get("part")

    @cached_property
    def tested(self) -> np.ndarray:
        """A mask of the test proteins."""
        if self.part == "final":
            return np.zeros(len(read_columns(self.folder, "family")), bool)
        fold = int(self.part.partition("/")[2])
        return tested_in(pd.read_parquet(self.input.folds), fold)

    @cached_property
    def trained(self) -> np.ndarray:
        """A mask of the training proteins."""
        trained = ~self.tested & ~read_columns(self.folder, "family").test_only.to_numpy()
        if not trained.any():
            raise FamnetError("this fold leaves no protein to train on")
        return trained

    def proteins(self, rows: np.ndarray | None = None) -> pd.DataFrame:
        """Read the proteins of a mask, or all."""
        return Dataset.load(self.folder, rows).proteins

    def unique_ids(self) -> pd.Series:
        """An id for each protein that no other has."""
        return unique_ids(read_columns(self.folder, "id").id)
