"""Searching HMM libraries, as whole commands, beside pyhmmer and hmmsearch: speed and rows."""

import gzip
import lzma
import os
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd
from avx2 import AVX2
from common import parser, show
from workbench import FAMNET, command

SEARCHES = {  # the library's file, and its options
    "pfam": ("Pfam-A.hmm", "--cut_ga"),
    "pfam-size": ("pfam-size.h3m", "--cut_ga"),
    "pfam-size-default": ("pfam-size.h3m",),
    "kofam-size": ("kofam-size.h3m",),
}
LARGEST_EVALUE = 0.01  # of the rows that are compared at default thresholds


def rows_of(path: Path) -> set[tuple[str, ...]]:
    """Each row as printed, without its description."""
    return {tuple(line.split()[:18]) for line in path.read_text().splitlines() if line[0] != "#"}


def kofamscan_calls(rows: set[tuple[str, ...]], ko_list: Path) -> set[tuple[str, str]]:
    table = pd.read_csv(ko_list, sep="\t", na_values="-", index_col=0, quoting=3)
    bars, columns = table.threshold.to_dict(), table.score_type.map({"domain": 8}).fillna(5)
    return {(row[0], row[2]) for row in rows if float(row[int(columns[row[2]])]) >= bars[row[2]]}


def agreement(search: str, ours: Path, theirs: Path, libraries: Path) -> dict:
    expected = rows_of(theirs)
    if search == "kofam-size":
        expected = kofamscan_calls(expected, libraries / "kofam-size.ko_list")
        found = set(
            pd.read_csv(ours, sep="\t")[["id", "family"]].itertuples(index=False, name=None)
        )
    else:
        found = rows_of(ours)
    others = len(found - expected)
    if search == "pfam-size-default":
        expected = {row for row in expected if float(row[4]) <= LARGEST_EVALUE}
    lost = expected - found
    best = max((float(row[5]) for row in lost if len(row) > 2), default=None)
    return {"rows": len(expected), "lost": len(lost), "best lost": best, "others": others}


def one_protein(work: Path) -> Path:
    (work / "one.faa").write_text(">a\nMKVLAAGIWEGHHPQRSTTADELKRVFDAYGEVLSVKIMKDETGKSRGFGFVSFE\n")
    return work / "one.faa"


def compare(
    search: str, fasta: Path, threads: int, libraries: Path, work: Path, peers: list[str]
) -> dict:
    name, *options = SEARCHES[search]
    library, ours, theirs = (
        (work if search == "pfam" else libraries) / name,
        work / "a.tsv",
        work / "b",
    )

    def hmmsearch(cpus: int, table: Path) -> tuple:
        outputs = "-o", os.devnull, "--tblout", table, "--domtblout", work / "domains"
        return "hmmsearch", "--cpu", cpus, "--noali", *options, *outputs, library, fasta

    words = *FAMNET, *hmmsearch(threads, ours)
    if search == "kofam-size":
        rule = "--thresholds", libraries / "kofam-size.ko_list", "--threads", threads
        words = *FAMNET, "predict", library, fasta, *rule, "-o", os.devnull, "--domains", ours
    script = sys.executable, Path(__file__).with_name("pyhmmer_search.py"), library, fasta, threads
    commands = {
        "hmmsearch": hmmsearch(threads * (threads > 1), theirs),
        "pyhmmer": (*script, theirs, work / "domains", *["gathering"] * bool(options)),
    }
    with_avx2 = "env", *(f"{k}={v}" for k, v in AVX2.items())
    for prefix in with_avx2, ():  # to compile the kernels, and prepare the library
        command(*prefix, *(one_protein(work) if word is fasta else word for word in words))
    narrow, row = command(*with_avx2, *words), command(*words)
    timed = {peer: command(*commands[peer]) for peer in peers}
    fastest = min(timed.values(), key=lambda run: run["s"])
    return (
        {"search": search, "proteins": fasta.stem, "threads": threads, **row}
        | {f"{peer} {key}": run[key] for peer, run in timed.items() for key in ("s", "cores")}
        | {"ratio": fastest["s"] / row["s"], "with AVX2": fastest["s"] / narrow["s"]}
        | agreement(search, ours, theirs, libraries)
    )


def starting(libraries: Path, work: Path) -> Iterator[dict]:
    library = libraries / "pfam-size.h3m"
    words = *FAMNET, "predict", library, one_protein(work), "-o", os.devnull
    command(*words)
    os.utime(library)  # so that it is prepared again
    yield {"work": "preparing pfam-size", **command(*words)}
    yield {"work": "one protein", **command(*words, repeats=5)}


def main() -> None:
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("--libraries", type=Path, required=True, help="see docs/performance.md")
    add("--work", type=Path, required=True)
    add("--searches", nargs="*", choices=SEARCHES, default=list(SEARCHES))
    add("--proteins", nargs="+", default=["metagenome", "ecoli", "yeast"], help="NAME or NAME+NAME")
    add("--threads", nargs="+", type=int, default=[1, 2])
    add("--peers", nargs="+", default=["hmmsearch", "pyhmmer"])
    add("--starting", action="store_true", help="also time preparing, and one protein")
    args, rows = arguments.parse_args(), []
    args.work.mkdir(parents=True, exist_ok=True)
    if not (pfam := args.work / "Pfam-A.hmm").exists():
        pfam.write_bytes(gzip.decompress((args.libraries / "pfam/Pfam-A.hmm.gz").read_bytes()))
    for search, name, threads in product(args.searches, args.proteins, args.threads):
        parts = (lzma.decompress((args.data / f"{p}.faa.xz").read_bytes()) for p in name.split("+"))
        (fasta := args.work / f"{name}.faa").write_bytes(b"".join(parts))
        rows.append(compare(search, fasta, threads, args.libraries, args.work, args.peers))
        print(rows[-1], file=sys.stderr, flush=True)  # a later failure loses nothing
    show(rows)
    if args.starting:
        show(list(starting(args.libraries, args.work)))


if __name__ == "__main__":
    main()
