"""`famnet predict`: annotate proteins or genomes with a model or an HMM library."""

import argparse
import time

from famnet.cli.options import (
    AddArgument,
    add_device,
    add_genes,
    add_mode,
    add_model,
    add_threads,
    open_model,
)

FORMATS = ["tsv", "csv", "parquet", "gff3", "anvio", "kegg-mapper"]


def add_arguments(add: AddArgument) -> None:
    add_model(add)
    add("inputs", metavar="INPUT", nargs="+", help="FASTA, GenBank, EMBL or a folder; - for stdin")
    add_genes(add)
    add("-o", "--out", help=".tsv, .csv, .parquet or .gff3, also .gz (default: standard output)")
    add("--format", type=str.lower, choices=FORMATS, help="default: by the suffix")
    add("--assigned-only", action="store_true", help="leave out proteins with no family")
    add("--domains", metavar="FILE", help="write a row for each domain")
    add("--counts", metavar="FILE", help="write the sample-by-family table")
    add("--group-counts", metavar="FILE", help="write the sample-by-group table")
    add("--summary", metavar="PAGE", help="write an HTML page that compares the samples")
    add("--proteins", metavar="FILE", help="write the proteins as FASTA")
    add_mode(add)
    add("--min-confidence", metavar="P", type=float, help="below it, unknown (default: 0.5)")
    add("--align", action="store_true", help="give every call HMMER's score and coordinates")
    add_threads(add)
    add_device(add)


def run(args: argparse.Namespace) -> None:
    from dataclasses import fields

    from famnet.report.annotation_files import Outputs, annotate
    from famnet.support.progress import log

    started = time.perf_counter()
    outputs = Outputs(**{field.name: getattr(args, field.name) for field in fields(Outputs)})
    settings = {
        name: getattr(args, name) for name in ("mode", "min_confidence", "align", "threads")
    }
    closing = annotate(lambda: open_model(args), args.inputs, args.genes, outputs, **settings)
    log.info(f"{closing} in {time.perf_counter() - started:.1f} s")
