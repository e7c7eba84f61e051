"""`famnet predict`: annotate proteins with a model."""

import argparse
import time

from famnet.cli.options import AddArgument, add_device, add_threads


def add_arguments(add: AddArgument) -> None:
    add("model", metavar="MODEL", help="a model directory")
    add("inputs", metavar="INPUT", nargs="+", help="FASTA, also compressed; - for standard input")
    add("-o", "--out", help=".tsv, .tsv.gz, .csv or .parquet (default: standard output)")
    add("--mode", choices=["fast", "balanced", "thorough"], help="famnet's default: balanced")
    add("--min-confidence", metavar="P", type=float, help="below it, unknown (default: 0.5)")
    add("--align", action="store_true", help="give every call coordinates and coverage")
    add("--counts", metavar="FILE", help="write the sample-by-family matrix")
    add("--summary", metavar="PAGE", help="write an HTML summary")
    add_threads(add)
    add_device(add)


def run(args: argparse.Namespace) -> None:
    from famnet.annotation.api import load
    from famnet.report.annotation_files import annotate
    from famnet.support.progress import log

    started = time.perf_counter()
    model = load(args.model, args.device)
    options = model.options(args.mode, args.min_confidence, args.align, args.threads)
    outputs = {"out": args.out, "counts": args.counts, "summary": args.summary}
    tally = annotate(model, args.inputs, options, model_folder=args.model, **outputs)
    seconds = time.perf_counter() - started
    log.info(f"{tally} ({options.mode}, {model.method.device}, {seconds:.1f} s)")
