"""What a job asks a scheduler for, and how long a run is likely to take.

The figures are rounded up from measurements: see docs/clusters.md.
"""

import math
from typing import Any, NamedTuple

from famnet.datasets.published_counts import BENCHMARK_TASK_SIZE, BENCHMARK_TASKS, expected_size
from famnet.evaluation.experiment import PAPERS_NETWORK, REMOTE
from famnet.methods.base import Method
from famnet.networks.hyperparameters import LoopSettings
from famnet.workflow.config import Config

PROTEINS_PER_MB = 3200  # of a dataset's Parquet file
MARGIN = 4
LEAST_MINUTES = 15
MOST_MINUTES = 1440  # longer work resumes in a later attempt
GPU_CORES = 40  # a GPU does the work of at least this many cores
PROFILE_MS = 3  # to align one protein, and build its share of a profile
SHARDED_MS = 1  # a method that takes less for a protein predicts a fold in one job
SHARD_BYTES = 200_000  # of FASTA; with less, a job would take as long to start as to work
ANNOTATION_MS = {"fast": 0.1, "balanced": 0.5}  # for a protein
SLOWEST_ANNOTATION_MS = 30  # with all of KOfam, or with an unknown model's default mode
CALIBRATION_CASES = 20_000
WARNED_HOURS = 2


class Demand(NamedTuple):
    """Megabytes for any job, and for each megabyte of input; core minutes for each of those."""

    memory: int
    memory_per_mb: float
    minutes_per_mb: float

    def megabytes(self, size: float, attempt: int) -> int:
        """The memory to ask for, given `size` megabytes of input."""
        return math.ceil((self.memory + self.memory_per_mb * size) * attempt)

    def minutes(self, core_minutes: float, cores: float, attempt: int) -> int:
        """The run time to ask for."""
        return math.ceil(min(LEAST_MINUTES + MARGIN * core_minutes / cores, MOST_MINUTES) * attempt)


SMALL = Demand(1000, 3, 0.001)
STREAM = Demand(1500, 0, 0.002)
TABLES = Demand(1200, 6, 0.002)
ARCHIVE = Demand(1500, 20, 0.02)  # compressed, and mostly repeats
PROFILES = Demand(2500, 3, 0.02)
NETWORK = Demand(3500, 5, 0)  # CUDA's libraries take gigabytes of the host's memory
MODEL = Demand(2000, 4, 0.03)
EMBEDDINGS = Demand(5000, 12, 0)
MOTIFS = Demand(2500, 4, 0.1)  # MEME can take an hour
TIMING = Demand(5000, 0.2, 0.02)
ANNOTATION = Demand(3000, 1, 0)
GENES = Demand(2500, 0, 0.1)
DIAMOND = Demand(3000, 16, 3)
COMPARISON = Demand(1500, 10, 0.02)


def training_minutes(method_class: type[Method], settings: Any, proteins: float) -> float:
    """On one core, as if there were as many families as a dataset of this size usually has."""
    if not isinstance(settings, LoopSettings):
        return 0
    epochs = settings.epochs_for(math.ceil(proteins + 1), math.ceil(2 * math.sqrt(proteins)))
    slowed = 200 if getattr(settings, "literal", False) else 1
    return method_class.cost.epoch * slowed * epochs * proteins / 60_000


def calling_minutes(method_class: type[Method], proteins: float) -> float:
    """Core minutes to predict."""
    return method_class.cost.call * proteins / 60_000


def profile_minutes(proteins: float) -> float:
    """Core minutes to build profiles."""
    return PROFILE_MS * proteins / 60_000


def _dataset_minutes(config: Config, name: str) -> float:
    """Core minutes, if it is one of the papers' datasets. The size of any other is unknown."""
    dataset, total = config.datasets[name], 0.0
    proteins = expected_size(dataset.source, dataset.min_family_size)
    for evaluated, split, method in config.evaluations():
        if evaluated != name or config.external(method):
            continue
        method_class, settings = config.method_class(method), config.checked_settings(method)
        if split == REMOTE:
            tasks = dataset.max_tasks.get(method) or len(dataset.tasks.only) or BENCHMARK_TASKS
            size = BENCHMARK_TASK_SIZE if proteins else 0
            total += tasks * training_minutes(method_class, settings, size)
        else:
            trained = proteins * (1 - 1 / dataset.folds)
            fold = training_minutes(method_class, settings, trained) + calling_minutes(
                method_class, proteins - trained
            )
            total += len(dataset.fold_numbers) * fold
    if dataset.grid:
        points = len(config.grid.filters) * len(config.grid.hidden)
        network = config.method_class(PAPERS_NETWORK), config.checked_settings(PAPERS_NETWORK)
        total += points * training_minutes(*network, proteins * (1 - 1 / dataset.folds))
    return total + len(dataset.fold_numbers) * len(dataset.fold_splits) * profile_minutes(proteins)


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
