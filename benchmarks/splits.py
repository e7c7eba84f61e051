"""The report for cog_swissprot, with the random, cluster and open splits."""

from pathlib import Path

import pandas as pd
from common import parser, proteins, show, workflow, write_fasta


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--work", type=Path, required=True, help="keeps the results")
    arguments.add_argument("--epochs", type=int, help="of famnet; by default, its own")
    args = arguments.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    if not (args.work / "labels.tsv").exists():
        table = proteins(args.data, "cog_swissprot")
        write_fasta(args.work / "proteins.faa", table)
        table[["id", "family"]].to_csv(args.work / "labels.tsv", sep="\t", index=False)
    dataset = {
        "source": "files",
        "fasta": "proteins.faa",
        "labels": "labels.tsv",
        "splits": ["random", "cluster", "open"],
        "folds": 20,
        "tested_folds": 1,
        "methods": ["famnet", "phmm", "best_hit"],
    }
    epochs = {"epochs": args.epochs} if args.epochs else {}
    methods = {"famnet": epochs | {"max_aligned": 50}, "phmm": {"max_aligned": 50}}
    config = {"run": ["cog_swissprot"], "shards": 1, "threads": 1, "methods": methods}
    workflow(args.work, config | {"datasets": {"cog_swissprot": dataset}})
    summary = pd.read_csv(args.work / "results/summary.tsv", sep="\t")
    show(summary[summary.metric.str.contains("accuracy|assigned")].to_dict("records"), 4)


if __name__ == "__main__":
    main()
