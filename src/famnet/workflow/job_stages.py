"""The inputs of a training job, as the objects that training takes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from safetensors.numpy import load_file

from famnet.datasets.dataset import Dataset
from famnet.datasets.tasks import Task, spaced, tasks_in
from famnet.methods import method_named
from famnet.methods.base import TrainingInput
from famnet.model.stages import Stages
from famnet.model.training_set import TrainingSet
from famnet.sequences.packed import Packed
from famnet.workflow.jobs import Job
from famnet.workflow.partition import Partition

MOST_MONITORED = 20_000


def training_set(job: Job, partition: Partition) -> TrainingSet:
    """The proteins that the job trains on."""
    data = TrainingSet.of(Dataset.load(partition.folder, partition.trained), job.params.seed)
    pa.default_memory_pool().release_unused()  # the text is no longer needed
    return data


def method_settings(job: Job) -> Any:
    """The settings of the job's method."""
    return method_named(job.params.method).Settings(**job.params.settings)


def training_device(job: Job, settings: Any) -> str:
    """The GPU if the job has one that can train its method, or else the CPU."""
    return job.using(method_named(job.params.method).trusted_device(job.wanted_device, settings))


def _files(job: Job) -> dict[str, str]:
    return dict(
        zip(method_named(job.params.method).downloads, job.input.get("files", []), strict=False)
    )


def _monitored(partition: Partition, data: TrainingSet) -> tuple[Packed, np.ndarray] | None:
    """A sample of the test proteins, whose loss is followed while a holdout's network trains."""
    proteins = partition.proteins(partition.tested)
    proteins = proteins[proteins.family.isin(data.families.family)]
    proteins = proteins.iloc[:: 1 + len(proteins) // MOST_MONITORED]
    labels = pd.Index(data.families.family).get_indexer(proteins.family)
    return (Packed.of(proteins.sequence), labels) if len(labels) else None


def stages_of(job: Job, resume: Path | None = None) -> Stages:
    """The stages of training, with the products of earlier jobs filled in."""
    partition = Partition(job)
    data, settings = training_set(job, partition), method_settings(job)
    machine = job.threads, training_device(job, settings)
    stages = Stages(data, job.params.method, settings, *machine, _files(job), resume)
    if job.input.profiles:
        stages.profiles = pd.concat(map(pd.read_parquet, job.input.profiles)).sort_values(
            "number", ignore_index=True
        )
    if job.input.get("embeddings"):
        stages.embeddings = np.load(job.input.embeddings[0], "r")[partition.trained]
    if job.input.get("network"):
        stages.arrays = load_file(job.input.network[0])
    elif partition.part.startswith("holdout"):
        stages.monitored = _monitored(partition, data)
    return stages


def shard_of_tasks(job: Job) -> list[Task]:
    """The remote-homology tasks that are this job's."""
    table = pd.read_parquet(job.input.tasks)
    return list(tasks_in(table, spaced(list(table.task.unique()), job.params.most)[job.shard]))


def task_pool(job: Job) -> TrainingInput:
    """All proteins, for remote-homology tasks to pick from."""
    dataset = Dataset.load(Path(job.input.proteins).parent)
    proteins, parents = dataset.proteins, dataset.families.set_index("family").group
    built = None
    if job.input.get("profiles"):
        built = pd.read_parquet(job.input.profiles[0]).groupby("task").hmm.agg(list).to_dict()
    return TrainingInput(
        Packed.of(proteins.sequence),
        pd.factorize(proteins.family, sort=True)[0],
        replace(method_settings(job), **_files(job)),
        job.params.seed,
        training_device(job, method_settings(job)),
        embeddings=np.load(job.input.embeddings[0], "r") if job.input.get("embeddings") else None,
        task_profiles=built,
        groups=pd.factorize(proteins.family.map(parents).fillna(""))[0],
    )
