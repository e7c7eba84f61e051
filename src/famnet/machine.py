"""What a job runs on, what it has used, and which of a host's GPUs is its own."""

import fcntl
import os
import platform
import re
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    name = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    return name[1] if name else platform.processor() or platform.machine()


def cpu_seconds() -> float:
    """Of all threads, and of the programs that this process has waited for."""
    return sum(os.times()[:4])


def peak_megabytes() -> float:
    owners = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(owner).ru_maxrss for owner in owners)
    return peak / 1024 ** (2 if sys.platform == "darwin" else 1)


def _visible_gpus() -> list[str]:
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name.strip() for name in listed.split(",") if name.strip()]
    import torch

    return list(map(str, range(torch.cuda.device_count())))  # this does not start CUDA


@contextmanager
def own_gpu(locks: Path) -> Iterator[None]:
    """Hide all GPUs but one that no other job holds. A lock ends with its process.

    If all are held, as when more jobs are allowed than there are GPUs, they are shared evenly.
    """
    names = _visible_gpus()
    if len(names) < 2:  # as under SLURM, which has already chosen
        yield
        return
    locks.mkdir(parents=True, exist_ok=True)
    for attempt, name in enumerate(cycle(names)):
        label = re.sub(r"\W", "_", f"{platform.node()} {name} {attempt // len(names)}")
        with (locks / label).open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            os.environ["CUDA_VISIBLE_DEVICES"] = name
            yield
            return
