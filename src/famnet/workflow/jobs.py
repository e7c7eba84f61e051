"""A workflow job: its log, its device, and a record of what it used."""

import json
import logging
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from io import TextIOBase
from pathlib import Path
from typing import IO, Any

import pandas as pd

from famnet.support.errors import FamnetError
from famnet.support.progress import log
from famnet.support.startup import collect_rarely
from famnet.support.threads import usable_threads
from famnet.workflow.locks import exclusive_gpu, mark_running
from famnet.workflow.usage import cpu_seconds, peak_megabytes, processor

STATE = Path(".snakemake")


class _Tee(TextIOBase):
    """Writes to a job's log, and to the terminal with the job's name, a whole line at a time."""

    def __init__(self, file: IO[bytes], terminal: IO[str], name: str) -> None:
        self.file, self.terminal, self.name = file, terminal, name

    def write(self, text: str) -> int:
        for line in filter(str.strip, text.splitlines()):
            print(f"{self.name}: {line}", file=self.terminal, flush=True)
            with suppress(OSError):  # a full disk must still be reported
                self.file.write(f"{line}\n".encode(errors="replace"))
        return len(text)


class Job:
    """What Snakemake gave a script, and the cores and device that it may use."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output, self.params = snakemake.input, snakemake.output, snakemake.params
        self.wildcards, self.gpu = snakemake.wildcards, snakemake.resources.get("gpu")
        self.threads = usable_threads(snakemake.threads)
        self.usage: dict[str, Any] = {"threads": self.threads, "processor": processor()}

    @property
    def wanted_device(self) -> str:
        """`auto` if the job was given a GPU."""
        return "auto" if self.gpu else "cpu"

    def using(self, device: str) -> str:
        """Note the device that the job has settled on, and return it."""
        if device == "cuda":
            import torch

            self.usage["gpu"] = torch.cuda.get_device_name()
        elif self.gpu is not None:
            log.warning(f"{'no usable GPU' if self.gpu else 'gpu=0'}: running on the CPU")
        return device

    @property
    def shard(self) -> slice:
        """This job's share of the work."""
        return slice(int(self.wildcards.shard), None, int(self.wildcards.shards))

    @contextmanager
    def unfinished(self) -> Iterator[Path]:
        """A folder for work that is kept if the job fails. Snakemake would delete an output."""
        folder = Path(f"{self.output[0]}.unfinished")
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


def save_tables(tables: dict[str, pd.DataFrame], folder: str) -> None:
    """Write each table as Parquet, under its name."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_parquet(Path(folder, f"{name}.parquet"), index=False)


@contextmanager
def running(snakemake: Any) -> Iterator[Job]:
    """Log the job, end a user's error in one line, and record what it used beside its log."""
    name, path = " ".join([snakemake.rule, *snakemake.wildcards]), Path(snakemake.log[0])
    started = time.perf_counter()
    collect_rarely()
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("wb", buffering=0))
            stack.enter_context(redirect_stderr(_Tee(file, sys.stderr, name)))  # type: ignore[type-var]
            log.addHandler(logging.StreamHandler())
            log.setLevel(logging.INFO)
            stack.enter_context(mark_running(STATE))
            job = Job(snakemake)
            if job.gpu:
                stack.enter_context(exclusive_gpu(STATE / "gpus"))
                if chosen := os.environ.get("CUDA_VISIBLE_DEVICES"):
                    log.info(f"CUDA_VISIBLE_DEVICES={chosen}")
            yield job
            used = {"seconds": time.perf_counter() - started, "peak_mb": peak_megabytes()}
            used["total_cpu_seconds"] = cpu_seconds()
            path.with_suffix(".json").write_text(json.dumps(job.usage | used))
        except (FamnetError, OSError) as error:
            log.error(f"error: {error}")
            sys.exit(1)
        except Exception:
            log.exception("failed")
            sys.exit(1)
