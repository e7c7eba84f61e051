"""`famnet predict` beside its peers, from FASTA to a table. Ratios are their time over famnet's."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import peers
from common import seconds
from genomes import held_out
from workbench import THREADS, Rows, Workbench, command, extrapolated

COUNT = 100_000
# hmmsearch hands out proteins in blocks of 1,000, so fewer would leave its second thread idle.
HMMER_COUNT = 10_000
MODES = "fast", "balanced", "thorough"


def _hmmsearch(bench: Workbench, model: Path, queries: pd.DataFrame) -> dict[str, float]:
    options = "--cpu", THREADS, "--noali", "-o", os.devnull, "--tblout", bench.out
    return command("hmmsearch", *options, model / "profiles.h3m", bench.fasta(HMMER_COUNT, queries))


def _diamond(bench: Workbench, queries: pd.DataFrame, *flags: str) -> dict[str, float]:
    work, fasta = bench.work / "genomes", bench.fasta(COUNT, queries)
    peers.diamond(bench.known, bench.fasta(1), work, THREADS)  # makes the database
    return {"s": seconds(lambda: peers.diamond(bench.known, fasta, work, THREADS, *flags), 2)}


def _beside_peers(
    bench: Workbench, queries: pd.DataFrame, model: Path, others: dict[str, Callable[[], dict]]
) -> Rows:
    ours = {mode: bench.predict(bench.fasta(COUNT, queries), mode, model, 2) for mode in MODES[:2]}
    few = bench.predict(bench.fasta(HMMER_COUNT, queries), "thorough", model)
    ours["thorough"] = few | {"s": few["s"] * COUNT / HMMER_COUNT}  # extrapolated, like hmmsearch
    yield from ({"program": f"famnet {mode}", **timed} for mode, timed in ours.items())
    hmmer = _hmmsearch(bench, model, queries)
    theirs = {"hmmsearch (extrapolated)": hmmer | {"s": hmmer["s"] * COUNT / HMMER_COUNT}}
    for name, timed in (theirs | {name: run() for name, run in others.items()}).items():
        yield {"program": name, **timed} | {mode: timed["s"] / ours[mode]["s"] for mode in MODES}


def _with_diamond(bench: Workbench, queries: pd.DataFrame) -> Rows:
    diamond = partial(_diamond, bench, queries)
    others = {"DIAMOND": diamond, "DIAMOND --sensitive": partial(diamond, "--sensitive")}
    return _beside_peers(bench, queries, bench.model, others)


def reach(bench: Workbench) -> Rows:
    """Against 568 families."""
    yield from _with_diamond(bench, bench.swissprot)


def members(bench: Workbench) -> Rows:
    """As `reach`, on test proteins of the model's families. Swiss-Prot's are mostly not."""
    yield from _with_diamond(
        bench, bench.genomes.query("split == 'test'").sample(frac=1, random_state=0)
    )


def deepnog(bench: Workbench) -> Rows:
    """Extrapolated from 3,000 proteins."""
    work = bench.work / "genomes"
    peers.deepnog_weights(bench.known, work)

    def timed(count: int) -> float:
        return seconds(lambda: peers.deepnog(bench.known, bench.fasta(count), work))

    yield {"program": "DeepNOG", "s": extrapolated(timed, 3000, COUNT)}


def many_families(bench: Workbench) -> Rows:
    """The 2,597 families of the model that new_genomes.py trains."""
    model = bench.trained("all-famnet", held_out(bench.data)[0])
    yield from _beside_peers(bench, bench.swissprot, model, {})


def profiles_alone(bench: Workbench) -> Rows:
    """`phmm` with 3,173 families, and how often its best family is that of HMMER's best hit."""
    model = bench.trained("3173-phmm", bench.genomes.query("split != 'test'"), "phmm")
    hmmer, fasta = _hmmsearch(bench, model, bench.swissprot), bench.fasta(HMMER_COUNT)
    hits = pd.read_csv(
        bench.out, sep=r"\s+", comment="#", header=None, usecols=[0, 2, 5], dtype={0: str}
    )
    hits = hits[hits[5] == hits.groupby(0)[5].transform("max")]  # ties as printed all count
    best = set(zip(hits[0], hits[2].str.partition(".")[0], strict=True))
    script = sys.executable, Path(__file__).with_name("pyhmmer_search.py"), model / "profiles.h3m"
    pyhmmer = command(*script, fasta, THREADS, os.devnull, os.devnull)
    ours = bench.predict(fasta, model=model, repeats=2)
    called = pd.read_csv(bench.out, sep="\t", dtype={"id": str}).set_index("id").candidate
    same = [(name, called[name]) in best for name in hits[0].unique()]
    yield {"program": "phmm", **ours, "same best family %": 100 * sum(same) / len(same)}
    for name, timed in ("hmmsearch", hmmer), ("pyhmmer", pyhmmer):
        yield {"program": name, **timed, "ratio": timed["s"] / ours["s"]}
