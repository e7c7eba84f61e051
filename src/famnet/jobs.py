"""What the workflow's scripts share."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import TextIOBase
from pathlib import Path
from typing import IO, Any

import pandas as pd

from famnet.errors import FamnetError
from famnet.methods import method_named
from famnet.model.training_set import TrainingSet
from famnet.runtime import log, pick_device, usable_threads
from famnet.sources.tables import Dataset


class _Tee(TextIOBase):
    """Writes to a job's log, and to the terminal with the job's name, a whole line at a time."""

    def __init__(self, file: IO[str], terminal: IO[str], name: str) -> None:
        self.file, self.terminal, self.name = file, terminal, name

    def write(self, text: str) -> int:
        for line in filter(str.strip, text.splitlines()):
            print(line, file=self.file, flush=True)
            print(f"{self.name}: {line}", file=self.terminal, flush=True)
        return len(text)


@contextmanager
def job(snakemake: Any) -> Iterator[int]:
    """Log the job, and end a user's error in one line. Gives the threads that it may use."""
    name = " ".join([snakemake.rule, *snakemake.wildcards])
    with (
        Path(snakemake.log[0]).open("w", encoding="utf-8") as file,
        redirect_stderr(_Tee(file, sys.stderr, name)),  # type: ignore[type-var]
    ):
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
        try:
            yield usable_threads(snakemake.threads)
        except (FamnetError, OSError) as error:
            log.error(f"error: {error}")
            sys.exit(1)
        except Exception:
            log.exception("failed")
            sys.exit(1)


def device_of(snakemake: Any) -> str:
    device = pick_device("auto") if snakemake.resources.gpu else "cpu"
    if device == "cpu":
        reason = "no usable GPU" if snakemake.resources.gpu else "gpu=0"
        log.warning(f"{reason}: running on the CPU")
    return device


def input_dataset(snakemake: Any) -> Dataset:
    return Dataset.load(Path(snakemake.input.proteins).parent)


def fold_mask(snakemake: Any) -> pd.Series:
    """Which proteins the job's fold tests. Its wildcard `part` is SPLIT/FOLD."""
    fold = int(snakemake.wildcards.part.partition("/")[2])
    return pd.read_parquet(snakemake.input.folds, columns=["fold"]).fold == fold


def training_set(snakemake: Any) -> TrainingSet:
    """All but the job's test fold, or everything if `part` is final."""
    dataset = input_dataset(snakemake)
    if snakemake.wildcards.part != "final":
        dataset = Dataset(dataset.proteins[~fold_mask(snakemake)], dataset.families)
    return TrainingSet.of(dataset, snakemake.params.seed)


def input_profiles(snakemake: Any) -> pd.DataFrame | None:
    shards = [pd.read_parquet(path) for path in snakemake.input.profiles]
    return pd.concat(shards) if shards else None


def method_and_settings(snakemake: Any) -> tuple[str, Any]:
    method = snakemake.wildcards.method
    return method, method_named(method).Settings(**snakemake.params.settings)
