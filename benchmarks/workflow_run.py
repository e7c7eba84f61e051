"""Run the workflow on a mirror served on loopback: are its counts right, and what reruns?"""

import argparse
import json
import re
import tempfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pandas as pd
from common import seconds, show, workflow

from famnet.datasets.dataset import Dataset


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def check_counts(work: Path, mirror: str, expected: dict) -> None:
    wanted = {
        f"{source}-{least}": (source, int(least), expected[source]["single_family_proteins"], kept)
        for source in ("cog2014", "cog2020", "cog2024")
        for least, kept in expected[source]["length_at_most_1000_by_min_family_size"].items()
        if kept["proteins"]
    }
    datasets = {
        name: {"source": source, "max_length": 1000, "min_family_size": least}
        for name, (source, least, _, _) in wanted.items()
    }
    workflow(work, {"mirror": mirror, "run": list(datasets), "datasets": datasets}, "datasets")
    rows = []
    for name, (_, _, single, kept) in wanted.items():
        counts = json.loads((work / "results/datasets" / name / "counts.json").read_text())
        found = counts[1]["proteins"], counts[-1]["proteins"], counts[-1]["families"]
        equal = found == (single, kept["proteins"], kept["families"])
        rows.append({"dataset": name, "one COG, kept, families": found, "as expected": equal})
    show(rows)


def check_other_sources(work: Path, mirror: str, expected: dict) -> None:
    workflow(work, {"mirror": mirror, "run": ["gds", "scop167", "astral175"]}, "datasets")
    gds = Dataset.load(work / "results/datasets/gds")
    found = {
        "proteins": len(gds.proteins),
        "classes": gds.families[["supergroup", "group", "family"]].nunique().tolist(),
        "longer_than_1000": int(gds.test_only.sum()),
    }
    print("gds:", found, "as expected:", found == expected["gds"])
    for name in "scop167", "astral175":
        tasks = pd.read_parquet(work / f"results/datasets/{name}/folds/remote.parquet")
        part = np.where(tasks.positive, "pos-", "neg-") + np.where(tasks.test, "test", "train")
        found = pd.crosstab(tasks.task, part).to_dict("index")
        sizes = (
            (found, expected["scop167"])
            if name == "scop167"
            else (set(found), set(expected["scop167"]))
        )
        print(f"{name}: {len(found)} tasks, as expected:", sizes[0] == sizes[1])


def check_reruns(work: Path, mirror: str) -> None:
    config = {
        "mirror": mirror,
        "run": ["cog-100"],
        "shards": 2,
        "datasets": {"cog-100": {"min_family_size": 50, "tested_folds": 1, "timed": False}},
        "methods": {"deepfam": {"epochs": 3}, "famnet": {"epochs": 10}},
    }
    print(f"first run: {seconds(lambda: workflow(work, config)):.0f} s")
    print((work / "results/metrics.tsv").read_text())
    print("second run does nothing:", "Nothing to be done" in workflow(work, config))
    config["methods"]["deepfam"]["epochs"] = 2
    output = workflow(work, config)
    print("after changing deepfam, rules:", sorted(set(re.findall(r"rule (\w+):", output))))
    print("and methods:", sorted(set(re.findall(r"method=(\w+)", output))))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--data", type=Path, required=True, help="a mirror with expected.json")
    arguments.add_argument("--work", type=Path, help="keeps the results")
    args = arguments.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=args.data))
    Thread(target=server.serve_forever, daemon=True).start()
    mirror = f"http://127.0.0.1:{server.server_port}"
    with tempfile.TemporaryDirectory() as folder:
        work = args.work or Path(folder)
        work.mkdir(exist_ok=True)
        expected = json.loads((args.data / "expected.json").read_text())
        check_counts(work, mirror, expected)
        check_other_sources(work, mirror, expected)
        check_reruns(work, mirror)


if __name__ == "__main__":
    main()
