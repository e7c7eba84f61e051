"""Options that several subcommands take."""

import argparse
from collections.abc import Callable
from typing import Any

AddArgument = Callable[..., object]


def add_threads(add: AddArgument) -> None:
    """Add `--threads`."""
    add("--threads", metavar="N", type=int, help="default: all usable cores")


def add_device(add: AddArgument) -> None:
    """Add `--device`."""
    add("--device", choices=["auto", "cpu", "cuda"], default="auto")


def add_mode(add: AddArgument) -> None:
    """Add `--mode`."""
    add("--mode", choices=["fast", "balanced", "thorough"], help="famnet's default: balanced")


def add_genes(add: AddArgument) -> None:
    """Add `--genes`."""
    add("--genes", choices=["genome", "metagenome", "cds"], help="how to get proteins from DNA")


def add_model(add: AddArgument) -> None:
    """Add MODEL, and the files that go with it."""
    add("model", metavar="MODEL", help="a model, a name from `famnet get`, or HMMs")
    add("--thresholds", metavar="KO_LIST", help="for a library: KofamScan's thresholds")
    add("--clans", metavar="PFAM_DAT", help="for a library: Pfam's clans, to resolve overlaps")
    add("--names", metavar="TABLE", help="descriptions and groups for the families")


def open_model(args: argparse.Namespace) -> Any:
    """Open what the options of `add_model` name."""
    from famnet.annotation.api import load

    files = {name: getattr(args, name) for name in ("thresholds", "clans", "names")}
    return load(args.model, getattr(args, "device", "cpu"), **files)
