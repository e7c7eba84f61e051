"""File locks: which job has which GPU, and whether a run is still alive."""

import fcntl
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

MOST_SHARING = 64  # jobs on one GPU


def _take(file: IO[str]) -> bool:
    """Lock a file until it is closed, or its process ends, unless another process has it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _visible_gpus() -> list[str]:
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name.strip() for name in listed.split(",") if name.strip()]
    import torch

    return list(map(str, range(torch.cuda.device_count())))  # this does not start CUDA


@contextmanager
def exclusive_gpu(locks: Path) -> Iterator[None]:
    """Hide all GPUs but one that no other job holds.

    If all are held, as when more jobs are allowed than there are GPUs, they are shared evenly.
    """
    names = _visible_gpus()
    if len(names) < 2:  # as under SLURM, which has already chosen
        yield
        return
    locks.mkdir(parents=True, exist_ok=True)
    for attempt, name in enumerate(names * MOST_SHARING):
        label = re.sub(r"\W", "_", f"{platform.node()} {name} {attempt // len(names)}")
        with (locks / label).open("w") as lock:
            if _take(lock):
                os.environ["CUDA_VISIBLE_DEVICES"] = name
                yield
                return
    yield


def mark_running(state: Path, local: bool | None = None) -> IO[str]:
    """Say that this process works in the folder, for as long as the returned file is open.

    The main process says if its jobs are `local`. Snakemake's locks outlive a run that is killed.
    They are removed if that run and its jobs were all on this host, and none of them is alive.
    """
    state.mkdir(exist_ok=True)
    file = (state / "famnet.running").open("a+")
    if local is not None:
        file.seek(0)
        before, host = file.read(), platform.node()
        if before == host and _take(file):
            for lock in (state / "locks").glob("*"):
                lock.unlink()
        file.truncate(0)
        ours = local and (before == host or not any((state / "locks").glob("*")))
        print(host if ours else "", end="", file=file, flush=True)
    with suppress(OSError):  # not every file system has locks
        fcntl.flock(file, fcntl.LOCK_SH)
    return file
