"""The workflow at full size, and how each rule grows. Each mirror holds a stand-in for COG 2014."""

import argparse
import json
import tempfile
from pathlib import Path

import pandas as pd
from common import seconds, show, workflow

COGS = ["cog-500", "cog-250", "cog-100"]


def usage(work: Path) -> pd.DataFrame:
    logs = work / "results/logs"
    jobs = {path.relative_to(logs): json.loads(path.read_text()) for path in logs.rglob("*.json")}
    table = pd.DataFrame(jobs.values(), [path.parts[0].removesuffix(".json") for path in jobs])
    return table.groupby(level=0).agg(
        {"total_cpu_seconds": "sum", "seconds": "sum", "peak_mb": "max"}
    )


def full_size(mirror: Path, work: Path) -> None:
    config = {"mirror": str(mirror), "run": COGS, "methods": {"deepfam": {"epochs": 1}}}
    print(f"planning the default run: {seconds(lambda: workflow(work, {}, '--dry-run')):.1f} s")
    taken = seconds(lambda: workflow(work, config, "datasets"))
    print(f"three datasets and their folds: {taken:.0f} s", flush=True)
    largest = {"methods": ["deepfam"], "tested_folds": 1, "timed": False}
    workflow(work, config | {"run": COGS[-1:], "datasets": {COGS[-1]: largest}})
    print(f"report: {(work / 'results/report.html').stat().st_size / 1e6:.2f} MB")
    show(usage(work).reset_index(names="rule").to_dict("records"), 0)
    for path in sorted((work / "results").glob("[dsm]*/*")):
        print(
            path.relative_to(work),
            sum(file.stat().st_size for file in path.rglob("*")) // 10**6,
            "MB",
        )


def every_rule(mirror: Path, work: Path, least: int) -> pd.DataFrame:
    """`least` grows with the mirror, so that families get larger but no more numerous."""
    dataset = {
        "min_family_size": least,
        "splits": ["cluster"],
        "tested_folds": 1,
        "methods": ["famnet", "best_hit"],
        "motifs": ["COG0001"],
    }
    small = {"epochs": 1, "filters": 64, "hidden": 256}
    config = {
        "mirror": str(mirror),
        "run": ["cog-500"],
        "shards": 1,
        "threads": 1,
        "datasets": {"cog-500": dataset},
        "methods": {"famnet": small, "deepfam": small, "best_hit": {"sensitivity": "fast"}},
        "grid": {"filters": [64], "hidden": [256]},
        "timing": {"trials": 1},
        "motifs": {"prosite": {}},
    }
    workflow(work, config, "all", "export")
    print(json.loads((work / "results/datasets/cog-500/counts.json").read_text())[-1], flush=True)
    return usage(work).drop(columns="seconds")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--full", type=Path, help="a mirror of 1,674,176 proteins")
    arguments.add_argument("--growth", type=Path, nargs=2, help="mirrors of 16,742 and 167,418")
    arguments.add_argument("--work", type=Path, help="keeps the results")
    args = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = args.work or Path(folder)
        if args.full:
            full_size(args.full.resolve(), work / "full")
        if args.growth:
            tables = [
                every_rule(m.resolve(), work / str(n), n)
                for m, n in zip(args.growth, (25, 250), strict=True)
            ]
            both = tables[0].join(tables[1].add_suffix(" at 10x"))
            show(both.reset_index(names="rule").to_dict("records"), 1)


if __name__ == "__main__":
    main()
