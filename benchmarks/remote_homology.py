"""Remote homology on a FASTA file of SCOP domains, through the workflow."""

import lzma
from pathlib import Path

import pandas as pd
from common import parser, show, workflow

from famnet.datasets.releases import FILES

ALL_TASKS = "esm", "esm_8m", "esm_150m", "phmm", "best_hit"
SOME_TASKS = "convres", "convres_augmented", "deepfam", "famnet", "blstm"


def main() -> None:
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("--work", type=Path, required=True, help="keeps the results")
    add("--methods", nargs="+", default=[*ALL_TASKS, *SOME_TASKS])
    add("--epochs", type=int, default=150, help="of convres and blstm")
    add("--tasks", type=int, default=12, help="of the networks that are trained for each task")
    add("--develop", action="store_true", help="test families of 5 to 9 domains instead")
    add("--cores", default="all")
    args = arguments.parse_args()

    domains = args.work / "mirror/astral175" / FILES["astral175"].file
    if not domains.exists():
        domains.parent.mkdir(parents=True)
        domains.write_bytes(lzma.decompress((args.data / "scop95.fasta.xz").read_bytes()))
    dataset = {
        "methods": args.methods,
        "max_tasks": dict.fromkeys(SOME_TASKS, args.tasks),
        "tasks": {"min_test": 5, "max_test": 9} if args.develop else {},
    }
    methods = {
        "convres": {"epochs": args.epochs},
        "blstm": {"epochs": args.epochs},
        "convres_augmented": {"method": "convres", "substitutions": 1.0, "crops": 0.5},
        "esm_8m": {"method": "esm", "model": "facebook/esm2_t6_8M_UR50D"},
        "esm_150m": {"method": "esm", "model": "facebook/esm2_t30_150M_UR50D"},
    }
    config = {"mirror": "mirror", "run": ["astral175"], "shards": 2, "threads": 1}
    workflow(
        args.work,
        config | {"datasets": {"astral175": dataset}, "methods": methods},
        cores=args.cores,
    )

    tasks = pd.read_parquet(args.work / "results/comparisons/astral175/remote/tasks.parquet")
    shared = tasks[tasks.groupby("task").method.transform("size") == len(args.methods)]
    for table in tasks, shared:
        means = table.groupby("method", sort=False).agg(
            {"task": "size", "roc": "mean", "roc50": "mean", "seconds": "mean"}
        )
        show(means.reset_index().to_dict("records"), 4)


if __name__ == "__main__":
    main()
