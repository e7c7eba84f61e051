"""`famnet workflow`: run the workflow here; takes Snakemake's arguments."""

import argparse
import os
import sys

from famnet.cli.options import AddArgument
from famnet.workflow.launch import snakemake_command


def add_arguments(add: AddArgument) -> None:
    add("arguments", nargs=argparse.REMAINDER)


def run(arguments: list[str]) -> None:
    os.execv(sys.executable, snakemake_command(arguments))
