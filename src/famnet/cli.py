"""The `famnet` command. Each subcommand imports what it needs, and only calls the library."""

import argparse
import logging
import os
import signal
import sys
import time
from pathlib import Path

from famnet import FamnetError, __version__
from famnet.startup import collect_rarely

log = logging.getLogger("famnet")


def _train(args: argparse.Namespace) -> None:
    import yaml

    from famnet.commands import train
    from famnet.model import summary

    settings = {} if args.epochs is None else {"epochs": args.epochs}
    for name, _, value in (pair.partition("=") for pair in args.set):
        try:
            settings[name] = yaml.safe_load(value)
        except yaml.YAMLError:
            raise FamnetError(f"--set {name}: cannot read the value {value!r}") from None
    options = "out", "method", "seed", "background", "force", "threads", "device", "families"
    if taken := settings.keys() & {"fasta", "labels", *options}:
        raise FamnetError(f"--set takes a method's settings; use --{min(taken)}")
    given = {name: getattr(args, name) for name in options}
    model = train(args.fasta, args.labels, **given, **settings)
    print(summary.as_text([*summary.results(model.info), ("Saved in", args.out)]))


def _predict(args: argparse.Namespace) -> None:
    from famnet.commands import annotate, load

    started = time.perf_counter()
    model = load(args.model, args.device)
    options = model.options(args.mode, args.min_confidence, args.align, args.threads)
    outputs = {"out": args.out, "counts": args.counts, "summary": args.summary}
    tally = annotate(model, args.inputs, options, model_folder=args.model, **outputs)
    log.info(
        f"{tally} ({options.mode}, {model.method.device}, {time.perf_counter() - started:.1f} s)"
    )


def _motifs(args: argparse.Namespace) -> None:
    from famnet.commands import motifs
    from famnet.tables import write_table

    options = {name: getattr(args, name) for name in ("out", "top", "active", "meme", "threads")}
    write_table([motifs(args.model, args.fasta, **options)], None)


def _info(args: argparse.Namespace) -> None:
    from famnet.model import summary
    from famnet.model.store import Stored

    info = Stored.load(args.model).info
    print(summary.as_text(summary.results(info) + summary.provenance(info)))


def _pipeline() -> Path:
    """The folder with the Snakefile: inside an installed package, or the checkout."""
    package = Path(__file__).parent
    return package / "pipeline" if (package / "pipeline").is_dir() else package.parents[1]


def _shipped(before: str, argument: str) -> str:
    """`famnet:PATH` is a file of famnet's, and so is the profile slurm, unless the user has one."""
    option, equals, value = (
        argument.rpartition("=") if argument.startswith("--") else ("", "", argument)
    )
    if (option or before) == "--profile" and value in ("slurm", "profiles/slurm"):
        own = Path(value), Path.home() / ".config/snakemake" / value
        value = value if any(map(Path.exists, own)) else "famnet:profiles/slurm"
    if value.startswith("famnet:"):
        value = str(_pipeline() / value.removeprefix("famnet:"))
    return option + equals + value


def _snakemake(arguments: list[str]) -> list[str]:
    given = map(_shipped, ["", *arguments], arguments)
    return [sys.executable, "-m", "snakemake", "-s", str(_pipeline() / "Snakefile"), *given]


def _demo(args: argparse.Namespace) -> None:
    import subprocess

    options = ["--cores", "all", "--resources", "gpu=0", "--configfile", "famnet:config/demo.yaml"]
    if subprocess.run(_snakemake(["all", "annotate", *options, *args.configfile])).returncode:
        raise FamnetError("the demo failed; the messages above say where")
    print(f"Annotations: {Path('results/annotations/annotations.tsv').resolve()}")
    print(f"Report: {Path('results/report.html').resolve()}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="famnet", description="Assign proteins to families.")
    parser.add_argument("--version", action="version", version=f"famnet {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    train = commands.add_parser("train", help="train a model on your own families")
    train.set_defaults(run=_train)
    add = train.add_argument
    add("--fasta", metavar="FILE", help="proteins, with --labels")
    add("--labels", metavar="FILE", help="table: id, family, and optionally group and description")
    add("--families", metavar="DIR", help="or a folder with a FASTA file or alignment per family")
    add("--out", metavar="DIR", required=True, help="the model directory to write")
    add(
        "--method",
        default="famnet",
        help="famnet (default), deepfam, phmm, kmer_lr, protvec_lr, convres, blstm, esm, best_hit",
    )
    add("--epochs", metavar="N", type=int, help="famnet's default follows the data")
    add(
        "--set", metavar="NAME=VALUE", action="append", default=[], help="any setting of the method"
    )
    add("--seed", metavar="N", type=int, default=0, help="default: 0")
    add("--background", metavar="FASTA", help="proteins that belong to none of the families")
    add("--force", action="store_true", help="replace a model that is already in --out")

    predict = commands.add_parser("predict", help="annotate proteins with a model")
    predict.set_defaults(run=_predict)
    add = predict.add_argument
    add("model", metavar="MODEL", help="a model directory")
    add("inputs", metavar="INPUT", nargs="+", help="FASTA, also compressed; - for standard input")
    add("-o", "--out", help=".tsv, .tsv.gz, .csv or .parquet (default: standard output)")
    add("--mode", choices=["fast", "balanced", "thorough"], help="famnet's default: balanced")
    add("--min-confidence", metavar="P", type=float, help="below it, unknown (default: 0.5)")
    add("--align", action="store_true", help="give every call coordinates and coverage")
    add("--counts", metavar="FILE", help="write the sample-by-family matrix")
    add("--summary", metavar="PAGE", help="write an HTML summary")

    motifs = commands.add_parser("motifs", help="show the motifs that a model finds in proteins")
    motifs.set_defaults(run=_motifs)
    add = motifs.add_argument
    add("model", metavar="MODEL", help="a famnet or deepfam model directory")
    add("fasta", metavar="FASTA", help="related proteins, such as one family's")
    add("-o", "--out", metavar="DIR", help="also write logos, sites, a page and MEME's format")
    add("--top", metavar="N", type=int, default=30, help="default: 30")
    add(
        "--active",
        metavar="P",
        type=float,
        default=0.7,
        help="the least share of the proteins (0.7)",
    )
    add("--meme", metavar="FILE", help="MEME's result for the same proteins, to compare with")

    for command in train, predict, motifs:
        command.add_argument("--threads", metavar="N", type=int, help="default: all usable cores")
    for command in train, predict:
        command.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")

    info = commands.add_parser("info", help="describe a model")
    info.set_defaults(run=_info)
    info.add_argument("model", metavar="MODEL")
    demo = commands.add_parser("demo", help="run the demo in this folder")
    demo.set_defaults(run=_demo)
    demo.add_argument(
        "--configfile", metavar="FILE", nargs=1, default=[], help="changes to its settings"
    )
    commands.add_parser("workflow", help="run the workflow here; takes Snakemake's arguments")
    return parser


def main() -> int:
    if sys.argv[1:2] == ["workflow"]:
        os.execv(sys.executable, _snakemake(sys.argv[2:]))
    args = _parser().parse_args()
    collect_rarely()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # to clean up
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
