"""`famnet info`: describe a model."""

import argparse

from famnet.cli.options import AddArgument


def add_arguments(add: AddArgument) -> None:
    add("model", metavar="MODEL")


def run(args: argparse.Namespace) -> None:
    from famnet.model import summary
    from famnet.model.store import StoredModel

    info = StoredModel.load(args.model).info
    print(summary.as_text(summary.results(info) + summary.provenance(info)))
