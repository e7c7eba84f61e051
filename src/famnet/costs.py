"""What a job asks a scheduler for, and how long a run is likely to take.

The figures are rounded up from measurements: see docs/clusters.md.
"""

import math
from typing import Any, NamedTuple

from famnet.config import PAPERS_NETWORK, REMOTE, Config
from famnet.methods.base import Method
from famnet.networks.settings import LoopSettings
from famnet.report import published

PROTEINS_PER_MB = 3200  # of a dataset's Parquet file
MARGIN, LEAST_MINUTES, MOST_MINUTES = 4, 15, 1440  # longer work resumes in a later attempt
GPU_CORES = 40  # a GPU does the work of at least so many cores
PROFILE_MS = 3  # to align one protein, and build its share of a profile
SHARDED_MS = 1  # a method that takes less for a protein predicts a fold in one job
SHARD_BYTES = 200_000  # of FASTA; with less, a job would take as long to start as to work
CALIBRATION_CASES = 20_000
WARNED_HOURS = 2


class Need(NamedTuple):
    """Megabytes for any job, and for each megabyte of input; core minutes for each of those."""

    memory: int
    memory_per_mb: float
    minutes_per_mb: float

    def megabytes(self, size: float, attempt: int) -> int:
        return math.ceil((self.memory + self.memory_per_mb * size) * attempt)

    def minutes(self, core_minutes: float, cores: float, attempt: int) -> int:
        return math.ceil(min(LEAST_MINUTES + MARGIN * core_minutes / cores, MOST_MINUTES) * attempt)


SMALL = Need(1000, 3, 0.001)
STREAM = Need(1500, 0, 0.002)
TABLES = Need(1200, 6, 0.002)
ARCHIVE = Need(1500, 20, 0.02)  # compressed, and mostly repeats
PROFILES = Need(2500, 3, 0.02)
NETWORK = Need(3500, 5, 0)  # CUDA's libraries take gigabytes of the host's memory
MODEL = Need(2000, 4, 0.03)
EMBEDDINGS = Need(5000, 12, 0)
MOTIFS = Need(2500, 4, 0.1)  # MEME can take an hour
TIMING = Need(5000, 0.2, 0.02)
SEARCH = Need(3000, 4, 1.5)
DIAMOND = Need(3000, 16, 3)
COMPARISON = Need(1500, 10, 0.02)


def training_minutes(kind: type[Method], settings: Any, proteins: float) -> float:
    """On one core, as if there were as many families as a dataset of this size usually has."""
    if not isinstance(settings, LoopSettings):
        return 0
    epochs = settings.epochs_for(math.ceil(proteins + 1), math.ceil(2 * math.sqrt(proteins)))
    slowed = 200 if getattr(settings, "literal", False) else 1
    return kind.cost.epoch * slowed * epochs * proteins / 60_000


def calling_minutes(kind: type[Method], proteins: float) -> float:
    return kind.cost.call * proteins / 60_000


def profile_minutes(proteins: float) -> float:
    return PROFILE_MS * proteins / 60_000


def _dataset_minutes(config: Config, name: str) -> float:
    """Core minutes, if it is one of the papers' datasets. The size of any other is unknown."""
    own, total = config.datasets[name], 0.0
    proteins = published.size(own.source, own.min_family_size)
    for dataset, split, method in config.evaluations():
        if dataset != name or config.external(method):
            continue
        kind, settings = config.kind(method), config.checked_settings(method)
        if split == REMOTE:
            tasks = own.max_tasks.get(method) or len(own.tasks.only) or published.TASKS
            size = published.TASK_SIZE if proteins else 0
            total += tasks * training_minutes(kind, settings, size)
        else:
            trained = proteins * (1 - 1 / own.folds)
            fold = training_minutes(kind, settings, trained) + calling_minutes(
                kind, proteins - trained
            )
            total += len(own.fold_numbers) * fold
    if own.grid:
        points = len(config.grid.filters) * len(config.grid.hidden)
        network = config.kind(PAPERS_NETWORK), config.checked_settings(PAPERS_NETWORK)
        total += points * training_minutes(*network, proteins * (1 - 1 / own.folds))
    return total + len(own.fold_numbers) * len(own.fold_splits) * profile_minutes(proteins)


def forecast(config: Config, cores: int, gpu_jobs: int | None) -> str | None:
    """What to tell a user who has no GPU, if the run is long. `gpu_jobs` may run at once."""
    used = min(cores, (gpu_jobs or cores) * config.threads)
    hours = sum(_dataset_minutes(config, name) for name in config.running) / 60 / used
    if hours < WARNED_HOURS:
        return None
    advice = f" With --resources gpu=0, training could use all {cores}." if used < cores else ""
    return (
        f"No GPU is in use. On {used} cores, the whole run on the full databases is likely to take "
        f"about {float(f'{hours:.2g}'):,.0f} hours.{advice} For a smaller run, add "
        "--config 'run=[gds]', or try `famnet demo`."
    )
