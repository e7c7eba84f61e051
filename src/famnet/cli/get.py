"""`famnet get`: download an HMM library, or COG and train a model on it."""

import argparse
import shlex

from famnet.cli.options import AddArgument


def add_arguments(add: AddArgument) -> None:
    add("name", type=str.lower, choices=["pfam", "kofam", "ncbifam", "cog"])
    add("--to", metavar="DIR", help="default: famnet's folder among the user's data")
    add("--mirror", metavar="FOLDER_OR_URL", help="holds SOURCE/FILE, in place of the servers")


def run(args: argparse.Namespace) -> None:
    from famnet.model.summary import as_text
    from famnet.workflow.get import get

    model = get(args.name, args.to, args.mirror)
    print(as_text(model.facts()))
    print(f"Ready: famnet predict {shlex.quote(args.to or args.name)} proteome.faa")
