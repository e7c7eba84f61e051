"""What the workflow's scripts share."""

import json
import logging
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from dataclasses import replace
from functools import cached_property
from io import TextIOBase
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from famnet import machine
from famnet.errors import FamnetError
from famnet.evaluation.exchange import unique_ids
from famnet.methods import method_named
from famnet.methods.base import Lesson
from famnet.model.stages import lesson_for
from famnet.model.training_set import TrainingSet
from famnet.runtime import log, pick_device, usable_threads
from famnet.sequences.packed import Packed
from famnet.sources.tables import Dataset, read_columns
from famnet.splits.folds import tested_in
from famnet.startup import collect_rarely

STATE = Path(".snakemake")
MOST_MONITORED = 20_000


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
    """A rule's inputs as famnet's objects. The wildcard `part` is SPLIT/FOLD, or final."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output, self.params = snakemake.input, snakemake.output, snakemake.params
        self.wildcards, self.gpu = snakemake.wildcards, snakemake.resources.get("gpu")
        self.part = self.wildcards.get("part") or self.params.get("part")
        self.threads = usable_threads(snakemake.threads)
        self.usage: dict[str, Any] = {"threads": self.threads, "processor": machine.processor()}

    @cached_property
    def device(self) -> str:
        device = pick_device("auto") if self.gpu else "cpu"
        if device == "cuda":
            import torch

            self.usage["gpu"] = torch.cuda.get_device_name()
        elif self.gpu is not None:
            log.warning(f"{'no usable GPU' if self.gpu else 'gpu=0'}: running on the CPU")
        return device

    @property
    def folder(self) -> Path:
        return Path(self.input.proteins).parent

    @property
    def shard(self) -> slice:
        return slice(int(self.wildcards.shard), None, int(self.wildcards.shards))

    @cached_property
    def tested(self) -> np.ndarray:
        if self.part == "final":
            return np.zeros(len(read_columns(self.folder, "family")), bool)
        fold = int(self.part.partition("/")[2])
        return tested_in(pd.read_parquet(self.input.folds), fold)

    @cached_property
    def trained(self) -> np.ndarray:
        trained = ~self.tested & ~read_columns(self.folder, "family").test_only.to_numpy()
        if not trained.any():
            raise FamnetError("this fold leaves no protein to train on")
        return trained

    def proteins(self, rows: np.ndarray | None = None) -> pd.DataFrame:
        return Dataset.load(self.folder, rows).proteins

    def unique_ids(self) -> pd.Series:
        return unique_ids(read_columns(self.folder, "id").id)

    def training_set(self) -> TrainingSet:
        import pyarrow as pa

        data = TrainingSet.of(Dataset.load(self.folder, self.trained), self.params.seed)
        pa.default_memory_pool().release_unused()  # the text is no longer needed
        return data

    def profiles(self) -> pd.DataFrame | None:
        shards = [pd.read_parquet(path) for path in self.input.profiles]
        return pd.concat(shards) if shards else None

    def _embeddings(self) -> np.ndarray | None:
        return np.load(self.input.embeddings[0], "r") if self.input.embeddings else None

    @property
    def settings(self) -> Any:
        return method_named(self.params.method).Settings(**self.params.settings)

    def _training_settings(self) -> Any:
        """With the files that the workflow found for the method."""
        keys = method_named(self.params.method).downloads
        return replace(self.settings, **dict(zip(keys, self.input.files, strict=True)))

    def lesson(self) -> Lesson:
        """A holdout's network is monitored on a sample of the proteins that are held out."""
        data, embeddings = self.training_set(), self._embeddings()
        own = None if embeddings is None else embeddings[self.trained]
        lesson = lesson_for(data, self._training_settings(), self.device, self.profiles(), own)
        if not self.part.startswith("holdout"):
            return lesson
        proteins = self.proteins(self.tested)
        proteins = proteins[proteins.family.isin(data.families.family)]
        proteins = proteins.iloc[:: 1 + len(proteins) // MOST_MONITORED]
        labels = pd.Index(data.families.family).get_indexer(proteins.family)
        monitored = Packed.of(proteins.sequence), labels
        return replace(lesson, monitored=monitored if len(labels) else None)

    def pool(self) -> Lesson:
        """All proteins, for remote-homology tasks to pick from."""
        dataset = Dataset.load(self.folder)
        proteins, parents = dataset.proteins, dataset.families.set_index("family").group
        return Lesson(
            Packed.of(proteins.sequence),
            pd.factorize(proteins.family, sort=True)[0],
            self._training_settings(),
            self.params.seed,
            self.device,
            embeddings=self._embeddings(),
            groups=pd.factorize(proteins.family.map(parents).fillna(""))[0],
        )

    @contextmanager
    def unfinished(self) -> Iterator[Path]:
        """A folder for work that is kept if the job fails. Snakemake would delete an output."""
        folder = Path(f"{self.output[0]}.unfinished")
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


def save_tables(tables: dict[str, pd.DataFrame], folder: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_parquet(Path(folder, f"{name}.parquet"), index=False)


@contextmanager
def job(snakemake: Any) -> Iterator[Job]:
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
            stack.enter_context(machine.mark_running(STATE))
            own = Job(snakemake)
            if own.gpu:
                stack.enter_context(machine.own_gpu(STATE / "gpus"))
                if chosen := os.environ.get("CUDA_VISIBLE_DEVICES"):
                    log.info(f"CUDA_VISIBLE_DEVICES={chosen}")
            yield own
            used = {"seconds": time.perf_counter() - started, "peak_mb": machine.peak_megabytes()}
            used["total_cpu_seconds"] = machine.cpu_seconds()
            path.with_suffix(".json").write_text(json.dumps(own.usage | used))
        except (FamnetError, OSError) as error:
            log.error(f"error: {error}")
            sys.exit(1)
        except Exception:
            log.exception("failed")
            sys.exit(1)
