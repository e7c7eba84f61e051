"""What `famnet hmmsearch` and `famnet hmmscan` share: HMMER's options."""

import argparse
import logging
import sys
from typing import Any

from famnet.cli.options import AddArgument
from famnet.support.errors import FamnetError

OUTPUTS = "o", "A", "tblout", "domtblout", "pfamtblout"
THRESHOLDS = {
    "-E": "report targets with this e-value or less (10)",
    "-T": "report targets with this score or more",
    "--domE": "as -E, for domains (10)",
    "--domT": "as -T, for domains",
    "--incE": "count targets with this e-value or less as significant (0.01)",
    "--incT": "as --incE, by score",
    "--incdomE": "as --incE, for domains (0.01)",
    "--incdomT": "as --incT, for domains",
    "--F1": "p-value of the MSV filter (0.02)",
    "--F2": "p-value of the Viterbi filter (0.001)",
    "--F3": "p-value of the Forward filter (0.00001)",
    "-Z": "number of targets, for e-values",
    "--domZ": "number of significant targets, for domains' e-values",
}
CUTOFFS = {"--cut_ga": "gathering", "--cut_tc": "trusted", "--cut_nc": "noise"}
PROFILE_THRESHOLDS = {"E", "T", "domE", "domT", "incE", "incT", "incdomE", "incdomT"}
NARROWEST = 120


def add_hmmer_arguments(add: AddArgument) -> None:
    """Add the options that both programs have."""
    add("hmms", metavar="HMMS", help="a file, folder or archive of profiles; - for standard input")
    add("sequences", metavar="SEQUENCES", help="proteins, also compressed; - for standard input")
    add("-o", metavar="FILE", help="the main output (default: standard output)")
    add("--tblout", metavar="FILE", help="a table of targets")
    add("--domtblout", metavar="FILE", help="a table of domains")
    add("--pfamtblout", metavar="FILE", help="a table of both, in Pfam's format")
    add("--acc", action="store_true", help="show accessions in place of names")
    add("--noali", action="store_true", help="leave out the alignments")
    add("--textw", metavar="N", type=int, default=NARROWEST, help="the width of lines (120)")
    add("--notextw", action="store_const", dest="textw", const=0, help="lines of any width")
    for option, meaning in THRESHOLDS.items():
        add(option, metavar="X", type=float, help=meaning)
    for option, name in CUTOFFS.items():
        add(option, action="append_const", dest="cutoffs", const=name, help=f"use {name} cut-offs")
    add("--max", action="store_true", help="turn all filters and screens off")
    add("--nobias", action="store_true", help="turn the composition filter off")
    add("--nonull2", action="store_true", help="do not correct scores for composition")
    add("--seed", metavar="N", type=int, default=42, help="of HMMER's sampling (42)")
    add("--cpu", metavar="N", type=int, help="threads (default: all usable cores)")


def _pipeline_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {option.lstrip("-"): getattr(args, option.lstrip("-")) for option in THRESHOLDS}
    options = {name: value for name, value in given.items() if value is not None}
    for name, value in options.items():
        if not (name.endswith("T") or value > 0):
            raise FamnetError(f"{name} must be above 0, not {value:g}")
    if args.cutoffs:
        if len(set(args.cutoffs)) > 1 or options.keys() & PROFILE_THRESHOLDS:
            raise FamnetError("--cut_ga, --cut_tc and --cut_nc go with no other threshold")
        options["bit_cutoffs"] = args.cutoffs[0]
    if args.max:
        options |= {"F1": 1.0, "F2": 1.0, "F3": 1.0}
    return options | {
        "bias_filter": not (args.nobias or args.max),
        "null2": not args.nonull2,
        "seed": args.seed,
    }


def run_with(args: argparse.Namespace, scan: bool) -> None:
    """Run hmmscan or hmmsearch."""
    from famnet.search.hmmer_programs import run_hmmer
    from famnet.search.hmmer_text import Style

    if args.hmms == args.sequences == "-":
        raise FamnetError("only one of the inputs can be standard input")
    if 0 != args.textw < NARROWEST:
        raise FamnetError(f"--textw must be at least {NARROWEST}")
    outputs = {name: path for name in OUTPUTS if (path := getattr(args, name, None))}
    style = Style(scan, args.acc, not args.noali, args.textw)
    threads = 1 if args.cpu == 0 else args.cpu
    logging.getLogger("famnet").setLevel(logging.INFO if sys.stderr.isatty() else logging.WARNING)
    run_hmmer(
        args.hmms, args.sequences, outputs, style, _pipeline_options(args), threads, args.format
    )
