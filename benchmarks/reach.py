"""`famnet predict` beside its peers, from FASTA to a table. Ratios are their time over famnet's."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import peers
from common import run, seconds, write_fasta
from workbench import THREADS, Rows, Workbench, extrapolated

import famnet

COUNT, MODES = 100_000, ("fast", "balanced")
Timer = Callable[[Path], float]


def _hmmsearch(bench: Workbench, model: Path, fasta: Path) -> float:
    options = "--cpu", THREADS, "--noali", "-o", os.devnull, "--tblout", bench.out
    return seconds(lambda: run("hmmsearch", *options, model / "profiles.h3m", fasta))


def _diamond(bench: Workbench, known: pd.DataFrame, name: str, fasta: Path, *flags: str) -> float:
    (work := bench.work / name).mkdir(exist_ok=True)
    peers.diamond(known, bench.fasta(1), work, THREADS)  # makes the database
    return seconds(lambda: peers.diamond(known, fasta, work, THREADS, *flags), 1 if flags else 2)


def _scaled(bench: Workbench, queries: pd.DataFrame, timer: Timer, count: int) -> float:
    return extrapolated(lambda subset: timer(bench.fasta(subset, queries)), count, COUNT)


def _beside_peers(
    bench: Workbench, queries: pd.DataFrame, model: Path, theirs: dict[str, Callable[[], float]]
) -> Rows:
    fasta = bench.fasta(COUNT, queries)
    ours = {mode: bench.predict(fasta, mode, model, 2)["s"] for mode in MODES}
    thorough = partial(bench.predict, mode="thorough", model=model)
    ours["thorough"] = _scaled(bench, queries, lambda subset: thorough(subset)["s"], 3000)
    yield from ({"program": f"famnet {mode}", "s": taken} for mode, taken in ours.items())
    for name, timed in theirs.items():
        taken = timed()
        yield {"program": name, "s": taken} | {
            mode: taken / subset for mode, subset in ours.items()
        }


def _aligners(bench: Workbench, queries: pd.DataFrame) -> dict[str, Callable[[], float]]:
    diamond = partial(_diamond, bench, bench.known, "genomes", bench.fasta(COUNT, queries))
    hmmsearch = partial(_hmmsearch, bench, bench.model)
    return {
        "DIAMOND": diamond,
        "DIAMOND --sensitive": lambda: diamond("--sensitive"),
        "hmmsearch (extrapolated)": lambda: _scaled(bench, queries, hmmsearch, 3000),
    }


def reach(bench: Workbench) -> Rows:
    """Against 568 families. `thorough` is extrapolated from 3,000 proteins."""

    def deepnog(fasta: Path) -> float:
        peers.deepnog_weights(bench.known, bench.work / "genomes")
        return seconds(lambda: peers.deepnog(bench.known, fasta, bench.work / "genomes"))

    queries = bench.swissprot
    others = {"DeepNOG (extrapolated)": lambda: _scaled(bench, queries, deepnog, 3000)}
    yield from _beside_peers(bench, queries, bench.model, _aligners(bench, queries) | others)


def members(bench: Workbench) -> Rows:
    """As `reach`, on test proteins of the model's families. Swiss-Prot's are mostly not."""
    queries = bench.genomes.query("split == 'test'").sample(frac=1, random_state=0)
    yield from _beside_peers(bench, queries, bench.model, _aligners(bench, queries))


def many_families(bench: Workbench) -> Rows:
    """All 3,173 families of cog_genomes, with the accuracy on its test proteins."""
    tested = bench.genomes.split == "test"
    model, test = bench.trained("all", bench.genomes[~tested]), bench.genomes[tested]
    hmmsearch = partial(_scaled, bench, bench.swissprot, partial(_hmmsearch, bench, model), 1000)
    for row in _beside_peers(
        bench, bench.swissprot, model, {"hmmsearch (extrapolated)": hmmsearch}
    ):
        if (mode := row["program"].removeprefix("famnet ")) != row["program"]:
            called = famnet.load(model, "cpu").predict(test.sequence, mode=mode, min_confidence=0)
            row["accuracy"] = 100 * (called.family == test.family.to_numpy()).mean()
        yield row


def databases(bench: Workbench) -> Rows:
    """DIAMOND with a database eight times as large, and with little input. famnet's model stays."""
    cases = {
        "swissprot": [bench.swissprot.query(f"split_cluster == '{s}'") for s in ("train", "test")],
        "genomes": [bench.known, bench.genomes.query("split != 'train'")],
    }
    for name, (known, queries) in cases.items():
        fasta = write_fasta(bench.work / "queries.faa", queries)
        yield {
            "case": f"{len(queries):,} against {len(known):,} of {name}",
            "DIAMOND s": _diamond(bench, known, name, fasta),
            **{f"{mode} s": bench.predict(fasta, mode)["s"] for mode in MODES},
        }
