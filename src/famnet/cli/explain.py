"""`famnet explain`: say why some proteins got their calls."""

import argparse

from famnet.cli.options import AddArgument, add_genes, add_mode, add_model, open_model


def add_arguments(add: AddArgument) -> None:
    add_model(add)
    add("input", metavar="INPUT", help="as for predict")
    add("ids", metavar="ID", nargs="+", help="the proteins to explain")
    add_genes(add)
    add_mode(add)


def run(args: argparse.Namespace) -> None:
    from famnet.annotation.explanation import explain

    model = open_model(args)
    print(
        "\n".join(explain(model, args.input, args.ids, args.genes, model.options(args.mode))),
        end="",
    )
