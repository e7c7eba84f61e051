"""`famnet train`: train a model on your own families."""

import argparse
from pathlib import Path

from famnet.cli.options import AddArgument, add_device, add_threads
from famnet.support.errors import FamnetError

METHODS_HELP = "famnet (default), deepfam, phmm, kmer_lr, protvec_lr, convres, blstm, esm, best_hit"


def add_arguments(add: AddArgument) -> None:
    several = {"nargs": "+", "action": "extend", "type": Path}
    add("--fasta", metavar="FILE", help="proteins, with --labels", **several)
    add(
        "--labels",
        metavar="FILE",
        help="table: id, family, and optionally group and description",
        **several,
    )
    add(
        "--families",
        metavar="DIR",
        help="or a folder with a FASTA file or alignment per family",
        **several,
    )
    add("--out", metavar="DIR", required=True, help="the model directory to write")
    add("--method", default="famnet", help=METHODS_HELP)
    add("--epochs", metavar="N", type=int, help="famnet's default follows the data")
    add("--set", metavar="NAME=VALUE", action="append", default=[], help="a setting of the method")
    add("--seed", metavar="N", type=int, default=0, help="default: 0")
    add(
        "--background",
        metavar="FASTA",
        help="proteins that belong to none of the families",
        **several,
    )
    add("--force", action="store_true", help="replace a model that is already in --out")
    add_threads(add)
    add_device(add)


def run(args: argparse.Namespace) -> None:
    import yaml

    from famnet.annotation.api import train
    from famnet.model import summary

    settings = {} if args.epochs is None else {"epochs": args.epochs}
    for name, _, value in (pair.partition("=") for pair in args.set):
        try:
            settings[name] = yaml.safe_load(value)
        except yaml.YAMLError:
            raise FamnetError(f"--set {name}: cannot read the value {value!r}") from None
    options = {k: v for k, v in vars(args).items() if k not in ("run", "set", "epochs")}
    if taken := settings.keys() & options.keys():
        raise FamnetError(f"--set takes a method's settings; use --{min(taken)}")
    model = train(**options, **settings)
    print(summary.as_text([*summary.results(model.info), ("Saved in", args.out)]))
