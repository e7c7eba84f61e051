"""Running remote-homology tasks, and keeping each one that is finished."""

import hashlib
import time
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from famnet.files import file_name, staged
from famnet.methods.base import Lesson, Method
from famnet.runtime import log, torch_threads
from famnet.splits.tasks import Task


def _finished(folder: Path, identity: str, task: Task) -> Path:
    digest = hashlib.sha256(f"{identity} {task.name}".encode())
    for array in task.train, task.positive, task.test:
        digest.update(np.ascontiguousarray(array).data)
    return folder / f"{digest.hexdigest()}.parquet"


def run_tasks(
    kind: type[Method], lesson: Lesson, tasks: list[Task], threads: int, folder: Path
) -> pd.DataFrame:
    """`task`, `row`, `score` and the task's `seconds`. Tasks in `folder` are not run again."""
    identity = lesson.identity()
    paths = {task.name: _finished(folder, identity, task) for task in tasks}
    left = [task for task in tasks if not paths[task.name].exists()]
    if len(left) < len(tasks):
        log.info(f"Resuming with {len(tasks) - len(left)} of {len(tasks)} tasks finished")
    size = kind.tasks_at_once(lesson)
    for group in (left[first : first + size] for first in range(0, len(left), size)):
        started = time.perf_counter()
        with torch_threads(threads) if "network" in kind.stages else nullcontext():
            scored = list(kind.score_tasks(lesson, group))
        seconds = (time.perf_counter() - started) / len(group)
        for task, scores in scored:
            own = {"task": task.name, "row": task.test, "score": scores.astype(float)}
            with staged(paths[task.name]) as path:
                pd.DataFrame(own).assign(seconds=seconds).to_parquet(path, index=False)
            log.info(f"Task {task.name}: {seconds:.1f} s")
    return pd.concat([pd.read_parquet(path) for path in paths.values()] or [pd.DataFrame()])


def write_tasks(
    scored: Iterable[pd.DataFrame], tasks: pd.DataFrame, ids: pd.Series, folder: Path
) -> None:
    """A file for each task, with the truth beside the scores."""
    tested = tasks[tasks.test].groupby("task", observed=True).positive
    folder.mkdir(parents=True, exist_ok=True)
    for name, own in pd.concat(own for own in scored if len(own)).groupby("task", observed=True):
        own = own.assign(id=ids.array[own.row], positive=tested.get_group(name).to_numpy())
        columns = ["task", "id", "positive", "score", "seconds"]
        own[columns].astype({"task": str}).to_parquet(
            folder / f"{file_name(str(name))}.parquet", index=False
        )
