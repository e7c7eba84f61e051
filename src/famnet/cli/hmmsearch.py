"""`famnet hmmsearch`: search proteins with profiles, with HMMER's options and output."""

import argparse

from famnet.cli.hmmer_options import add_hmmer_arguments, run_with
from famnet.cli.options import AddArgument


def add_arguments(add: AddArgument) -> None:
    add_hmmer_arguments(add)
    add("-A", metavar="FILE", help="an alignment of the significant hits, as Stockholm")
    add("--tformat", dest="format", metavar="NAME", help="the format of the proteins")


def run(args: argparse.Namespace) -> None:
    run_with(args, scan=False)
