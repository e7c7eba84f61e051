"""`famnet info`: describe a model or an HMM library."""

import argparse

from famnet.cli.options import AddArgument, add_model, open_model


def add_arguments(add: AddArgument) -> None:
    add_model(add)
    add("--families", action="store_true", help="list its families, as TSV")


def run(args: argparse.Namespace) -> None:
    from famnet.model.summary import as_text
    from famnet.support.tables import write_table

    model = open_model(args)
    if args.families:
        shown = ["family", "accession", "group", "description", "proteins", "length", "columns"]
        write_table([model.families.filter(shown)], None)
    else:
        print(as_text(model.facts()))
