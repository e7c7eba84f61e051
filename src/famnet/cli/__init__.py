"""The `famnet` command. Each subcommand imports what it needs, and only calls the library."""

import argparse
import logging
import os
import sys
from collections.abc import Callable
from functools import partial

from famnet import __version__
from famnet.cli import (
    demo,
    explain,
    get,
    hmmscan,
    hmmsearch,
    info,
    motifs,
    predict,
    train,
    workflow,
)
from famnet.search.hmmer_text import banner
from famnet.support.errors import FamnetError
from famnet.support.startup import collect_rarely, stop_on_sigterm


def _with_banner(program: str, usual: Callable[[], str]) -> str:
    return f"{banner(program)}\n{usual()}"


def parser() -> argparse.ArgumentParser:
    """The parser of all subcommands. Each sets `run`."""
    top = argparse.ArgumentParser(prog="famnet", description="Assign proteins to families.")
    top.add_argument("--version", action="version", version=f"famnet {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for module in get, predict, explain, train, info, motifs, hmmsearch, hmmscan, demo, workflow:
        name, _, summary = str(module.__doc__).removeprefix("`famnet ").partition("`: ")
        command = commands.add_parser(name, help=summary.rstrip("."))
        if name.startswith("hmm"):  # pipelines read HMMER's version from the help
            command.format_help = partial(_with_banner, name, command.format_help)  # type: ignore[method-assign]
        command.set_defaults(run=module.run)
        module.add_arguments(command.add_argument)
    return top


def main() -> int:
    """Run the command, and return its exit status."""
    stop_on_sigterm()
    passed_on = sys.argv[1:2] == ["workflow"]  # its arguments are Snakemake's
    args = parser().parse_args(["workflow", "--", *sys.argv[2:]] if passed_on else None)
    collect_rarely()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log = logging.getLogger("famnet")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (FamnetError, OSError) as error:
        print(f"famnet: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
