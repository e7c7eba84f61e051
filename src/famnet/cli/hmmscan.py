"""`famnet hmmscan`: search profiles with proteins, with HMMER's options and output."""

import argparse

from famnet.cli.hmmer_options import add_hmmer_arguments, run_with
from famnet.cli.options import AddArgument


def add_arguments(add: AddArgument) -> None:
    add_hmmer_arguments(add)
    add("--qformat", dest="format", metavar="NAME", help="the format of the proteins")


def run(args: argparse.Namespace) -> None:
    run_with(args, scan=True)
