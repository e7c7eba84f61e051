"""`famnet motifs`: show the motifs that a model finds in proteins."""

import argparse

from famnet.cli.options import AddArgument, add_threads


def add_arguments(add: AddArgument) -> None:
    add("model", metavar="MODEL", help="a famnet or deepfam model directory")
    add("fasta", metavar="FASTA", help="related proteins, such as one family's")
    add("-o", "--out", metavar="DIR", help="also write logos, sites, a page and MEME's format")
    add("--top", metavar="N", type=int, default=30, help="default: 30")
    add("--active", metavar="P", type=float, default=0.7, help="least share of the proteins (0.7)")
    add("--meme", metavar="FILE", help="MEME's result for the same proteins, to compare with")
    add_threads(add)


def run(args: argparse.Namespace) -> None:
    from famnet.report.motif_page import motifs_of_file
    from famnet.support.tables import write_table

    write_table([motifs_of_file(**{k: v for k, v in vars(args).items() if k != "run"})], None)
