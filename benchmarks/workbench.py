"""What the timings of whole commands share: their inputs, their model, and a clock."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from common import dataset, proteins, seconds, write_fasta

from famnet.model.training import train_model
from famnet.support.threads import usable_threads

FAMNET, THREADS = (sys.executable, "-m", "famnet"), usable_threads()
Rows = Iterator[dict]
# A small Python starts each command, so that this process's memory is not counted.
LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print("\\n", usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(bool(status))
"""


def command(*words: object, repeats: int = 1) -> dict[str, float]:
    """The best time; and in the last run, the cores that were busy and the peak memory."""
    launch, runs = [sys.executable, "-IS", "-c", LAUNCHER, *map(str, words)], []
    times = [
        seconds(lambda: runs.append(subprocess.run(launch, capture_output=True)))
        for _ in range(repeats)
    ]
    if runs[-1].returncode:
        raise RuntimeError(runs[-1].stderr.decode()[-3000:])
    cpu_seconds, kilobytes = map(float, runs[-1].stdout.split()[-2:])
    return {"s": min(times), "cores": cpu_seconds / times[-1], "MB": kilobytes / 1024}


def extrapolated(time_for: Callable[[int], float], count: int, wanted: int) -> float:
    """From `count` proteins and a tenth of them, so that starting counts once."""
    few, many = time_for(count // 10), time_for(count)
    return many + (many - few) * (wanted - count) / (count - count // 10)


class Workbench:
    """Queries are Swiss-Prot proteins, on which nothing was tuned."""

    def __init__(self, data: Path, work: Path, vectors: Path) -> None:
        self.data, self.work, self.vectors, self.out = data, work, vectors, work / "out.tsv"
        self.genomes = proteins(data)
        self.known = self.genomes[self.genomes.split == "train"]
        self.swissprot = proteins(data, "cog_swissprot").sample(frac=1, random_state=0)

    def trained(self, name: str, table: pd.DataFrame, method: str = "famnet") -> Path:
        if not (self.work / name).exists():
            train_model(dataset(table), method).save(self.work / name)
        return self.work / name

    @cached_property
    def model(self) -> Path:
        return self.trained("genomes/famnet", self.known)

    def fasta(self, count: int, table: pd.DataFrame | None = None) -> Path:
        """They repeat if there are too few."""
        table = self.swissprot if table is None else table
        return write_fasta(self.work / f"{count}.faa", table.iloc[np.arange(count) % len(table)])

    def peptides(self, count: int) -> Path:
        first = self.swissprot[:count]
        return write_fasta(
            self.work / "peptides.faa", first.assign(sequence=first.sequence.str[5:25])
        )

    def fusions(self, count: int) -> Path:
        """Each is 90 proteins end to end: about 30,000 residues."""
        chains = ["".join(self.swissprot.sequence[k::100][:90]) for k in range(count)]
        return write_fasta(self.work / "long.faa", self.swissprot[:count].assign(sequence=chains))

    def predict(
        self,
        fasta: Path,
        mode: str | None = None,
        model: Path | None = None,
        repeats: int = 1,
        device: str = "cpu",
    ) -> dict[str, float]:
        options = ["-o", self.out, "--device", device, *(["--mode", mode] if mode else [])]
        return command(*FAMNET, "predict", model or self.model, fasta, *options, repeats=repeats)
