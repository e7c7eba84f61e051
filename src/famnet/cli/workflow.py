"""`famnet workflow`: run the workflow here; takes Snakemake's arguments."""

import argparse
import sys

from famnet.cli.options import AddArgument
from famnet.workflow.launch import run_snakemake


def add_arguments(add: AddArgument) -> None:
    add("arguments", nargs="*")


def run(args: argparse.Namespace) -> None:
    sys.exit(run_snakemake(args.arguments))
