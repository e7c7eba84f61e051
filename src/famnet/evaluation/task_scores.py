"""Running remote-homology tasks, and keeping each one that is finished."""

import hashlib
import time
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from famnet.datasets.tasks import Task
from famnet.methods.base import Method, TrainingInput
from famnet.support.devices import torch_threads
from famnet.support.files import file_name, staged
from famnet.support.progress import log


def _finished(folder: Path, identity: str, task: Task) -> Path:
    digest = hashlib.sha256(f"{identity} {task.name}".encode())
    for array in task.train, task.positive, task.test:
        digest.update(np.ascontiguousarray(array).data)
    return folder / f"{digest.hexdigest()}.parquet"


def run_tasks(
    method: type[Method], training: TrainingInput, tasks: list[Task], threads: int, folder: Path
) -> pd.DataFrame:
    """`task`, `row`, `score` and the task's `seconds`. Tasks in `folder` are not run again."""
    identity = training.identity()
    paths = {task.name: _finished(folder, identity, task) for task in tasks}
    left = [task for task in tasks if not paths[task.name].exists()]
    if len(left) < len(tasks):
        log.info(f"Resuming with {len(tasks) - len(left)} of {len(tasks)} tasks finished")
    size = method.tasks_at_once(training)
    for group in (left[first : first + size] for first in range(0, len(left), size)):
        started = time.perf_counter()
        with torch_threads(threads) if "network" in method.stages else nullcontext():
            scored = list(method.score_tasks(training, group))
        seconds = (time.perf_counter() - started) / len(group)
        for task, scores in scored:
            table = {"task": task.name, "row": task.test, "score": scores.astype(float)}
            with staged(paths[task.name]) as path:
                pd.DataFrame(table).assign(seconds=seconds).to_parquet(path, index=False)
            log.info(f"Task {task.name}: {seconds:.1f} s")
    return pd.concat([pd.read_parquet(path) for path in paths.values()] or [pd.DataFrame()])


def write_tasks(
    scored: Iterable[pd.DataFrame], tasks: pd.DataFrame, ids: pd.Series, folder: Path
) -> None:
    """A file for each task, with the truth beside the scores."""
    tested = tasks[tasks.test].groupby("task", observed=True).positive
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in pd.concat(table for table in scored if len(table)).groupby(
        "task", observed=True
    ):
        table = table.assign(id=ids.array[table.row], positive=tested.get_group(name).to_numpy())
        columns = ["task", "id", "positive", "score", "seconds"]
        table[columns].astype({"task": str}).to_parquet(
            folder / f"{file_name(str(name))}.parquet", index=False
        )
