"""Options that several subcommands take."""

from collections.abc import Callable

AddArgument = Callable[..., object]


def add_threads(add: AddArgument) -> None:
    """Add `--threads`."""
    add("--threads", metavar="N", type=int, help="default: all usable cores")


def add_device(add: AddArgument) -> None:
    """Add `--device`."""
    add("--device", choices=["auto", "cpu", "cuda"], default="auto")
