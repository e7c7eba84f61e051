"""What the benchmarks share: their data, a clock, and a table of results."""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from famnet.datasets.dataset import FAMILY_COLUMNS, Dataset
from famnet.sequences.fasta import read_fasta


def parser(description: str | None, required: bool = True) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, required=required, help="see docs/accuracy.md")
    return arguments


def proteins(data: Path, name: str = "cog_genomes") -> pd.DataFrame:
    return pd.read_csv(data / f"{name}.tsv.xz", sep="\t", dtype=str, keep_default_na=False)


def demo_proteins(count: int) -> pd.DataFrame:
    """For a machine that has no data: stretches of the demo's proteins, a third of them `test`."""
    demo = Path(__file__).parents[1] / "demo"
    sequences = {record.id: record.sequence for record in read_fasta(demo / "synthetases.faa.xz")}
    table = pd.read_csv(demo / "synthetases.tsv", sep="\t")
    table["split"] = np.where(table.index % 3, "train", "test")
    table = table.sample(count, replace=True, random_state=0, ignore_index=True)
    texts = [sequences[name][k % 100 :][:330] for k, name in enumerate(table.id)]
    return table.assign(id=table.index.map(str), sequence=texts)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def write_fasta(path: Path, table: pd.DataFrame) -> Path:
    path.write_text("".join(f">{row.id}\n{row.sequence}\n" for row in table.itertuples()))
    return path


def run(*command: object, **options: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr[-3000:]}")
    return done.stdout + done.stderr


def workflow(work: Path, config: dict, *targets: str, cores: object = 64) -> str:
    work.mkdir(parents=True, exist_ok=True)
    (work / "run.json").write_text(json.dumps(config))
    gpus = 1 if shutil.which("nvidia-smi") else 0
    options = "--cores", cores, "--resources", f"gpu={gpus}", "--configfile", "run.json"
    return run(sys.executable, "-m", "famnet", "workflow", *targets, *options, cwd=work)


def dataset(table: pd.DataFrame) -> Dataset:
    families = table[["family"]].drop_duplicates().reindex(columns=FAMILY_COLUMNS, fill_value="")
    return Dataset(table[["id", "family", "sequence"]].reset_index(drop=True), families)


def show(rows: list[dict], digits: int = 2) -> None:
    print(
        pd.DataFrame(rows).to_string(
            index=False, na_rep="", float_format=f"{{:,.{digits}f}}".format
        )
    )
    print(flush=True)
