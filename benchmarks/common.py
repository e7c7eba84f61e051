"""What the benchmarks share: their data, a clock, and a table of results."""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from famnet.datasets.dataset import FAMILY_COLUMNS, Dataset


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, required=True, help="see docs/accuracy.md")
    return arguments


def proteins(data: Path, name: str = "cog_genomes") -> pd.DataFrame:
    return pd.read_csv(data / f"{name}.tsv.xz", sep="\t", dtype=str, keep_default_na=False)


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
    (work / "own.json").write_text(json.dumps(config))
    gpus = 1 if shutil.which("nvidia-smi") else 0
    options = "--cores", cores, "--resources", f"gpu={gpus}", "--configfile", "own.json"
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
