"""`famnet demo`: run the demo in this folder."""

import argparse
from pathlib import Path

from famnet.cli.options import AddArgument
from famnet.support.errors import FamnetError
from famnet.workflow.launch import run_snakemake


def add_arguments(add: AddArgument) -> None:
    add("--configfile", metavar="FILE", nargs=1, default=[], help="changes to its settings")


def run(args: argparse.Namespace) -> None:
    options = ["--cores", "all", "--resources", "gpu=0", "--configfile", "famnet:config/demo.yaml"]
    if run_snakemake(["all", "annotate", *options, *args.configfile]):
        raise FamnetError("the demo failed; the messages above say where")
    print(f"Annotations: {Path('results/annotations/annotations.tsv').resolve()}")
    print(f"Report: {Path('results/report.html').resolve()}")
