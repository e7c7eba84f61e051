"""Accuracy, rejection of outsiders, calibration and speed of each method, beside the peers."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from common import dataset, parser, proteins, show, write_fasta

import famnet
from famnet.model.calibration import THRESHOLD
from famnet.model.calibration_set import OUTSIDERS
from famnet.model.training import train_model
from famnet.support.threads import usable_threads


def split(data: Path, name: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Training proteins, test proteins, and proteins of other families."""
    if name == "genomes":
        table = proteins(data)
        known, rare = table[table.split == "train"], table[table.split == "rare"]
        return known, table[table.split == "test"], rare[~rare.family.isin(known.family)]
    table = proteins(data, "cog_swissprot")
    families = np.random.default_rng(0).permutation(sorted(table.family.unique()))
    left_out = table.family.isin(families[: len(families) // 5] if name == "swissprot-open" else [])
    test = table.split_cluster == "test"
    return table[~test & ~left_out], table[test & ~left_out], table[test & left_out]


def derived(test: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Halves and junk. They are made here, apart from the code that makes calibration's cases."""
    rng = np.random.default_rng(0)
    residues = list("ACDEFGHIKLMNPQRSTVWY")

    def half(sequence: str) -> str:
        start = rng.integers(len(sequence) // 2 + 1)
        return sequence[start : start + len(sequence) // 2]

    def plain(sequence: str) -> str:
        unit, size = rng.choice(residues, rng.integers(1, 7)), len(sequence)
        return "".join(np.resize(unit, size) if rng.integers(2) else rng.choice(unit, size))

    makers = {"half": half, "shuffled": lambda s: "".join(rng.permutation(list(s))), "plain": plain}
    return {name: test.assign(sequence=test.sequence.map(make)) for name, make in makers.items()}


def calibration_error(test: pd.DataFrame, outside: pd.DataFrame) -> float:
    """Over ten bins, with outsiders weighted to their stated share."""
    both = pd.concat(
        [test.assign(w=(1 - OUTSIDERS) / len(test)), outside.assign(w=OUTSIDERS / len(outside))]
    )
    gaps = both.w * (both.confidence - (both.predicted == both.family))
    return (
        gaps.groupby(np.minimum(both.confidence.to_numpy() * 10, 9).astype(int)).sum().abs().sum()
    )


def scores(calls: dict[str, pd.DataFrame], threshold: float) -> dict[str, float]:
    right = {name: part.predicted == part.family for name, part in calls.items()}
    kept = {name: part.confidence >= threshold for name, part in calls.items()}
    row = {"accuracy": right["test"].mean(), "kept": (right["test"] & kept["test"]).mean()}
    for name in calls.keys() - {"test"}:
        row[name] = (kept[name] & (right[name] | (name != "half"))).mean()
    return {name: 100 * row[name] for name in ("accuracy", "kept", *calls) if name in row}


def method_rows(name: str, known: pd.DataFrame, sets: dict, work: Path, threads: int) -> list[dict]:
    method, _, only = name.partition(":")
    folder, trained = work / method, {}
    if not folder.exists():
        start = time.perf_counter()
        train_model(dataset(known), method, threads=threads).save(folder)
        trained = {"training s": time.perf_counter() - start}
    model, rows = famnet.load(folder, "cpu"), []
    for mode in [only] if only else model.method.modes:
        model.predict(known.sequence[:200], mode=mode)  # compiles, if nothing is cached
        calls, rates = {}, {}
        for kind, part in sets.items():
            start = time.perf_counter()
            table = model.predict(part.sequence, mode=mode, min_confidence=0, threads=threads)
            calls[kind] = part.assign(
                predicted=table.family.fillna("").to_numpy(),
                confidence=table.confidence.fillna(0).to_numpy(),
            )
            if kind in ("test", "outside"):
                rates[f"{kind}/s"] = len(part) / (time.perf_counter() - start)
        error = (
            {"ECE %": 100 * calibration_error(calls["test"], calls["outside"])}
            if "outside" in sets
            else {}
        )
        rows.append(
            {"method": f"{method} {mode}", **scores(calls, THRESHOLD), **error, **rates, **trained}
        )
    return rows


def peer_row(peer: str, known: pd.DataFrame, sets: dict, work: Path, threads: int) -> dict:
    calls, rates = {}, {}
    if peer == "deepnog":
        peers.deepnog_weights(known, work)
    for name, part in sets.items():
        query, start = write_fasta(work / "query.faa", part), time.perf_counter()
        if peer == "deepnog":
            found = peers.deepnog(known, query, work).reindex(part.id)
            predicted, confidence = found.prediction, found.confidence
        else:
            flags = ["--sensitive"] if peer == "diamond-sensitive" else []
            predicted = peers.diamond(known, query, work, threads, *flags).reindex(part.id)
            confidence = predicted.notna()
        calls[name] = part.assign(predicted=predicted.to_numpy(), confidence=confidence.to_numpy())
        if name in ("test", "outside"):
            rates[f"{name}/s"] = len(part) / (time.perf_counter() - start)
    return {"method": peer, **scores(calls, 0.99), **rates}  # DeepNOG's advised threshold


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "--split", choices=["genomes", "swissprot", "swissprot-open"], default="genomes"
    )
    arguments.add_argument("--work", type=Path, required=True, help="keeps the trained models")
    ours, others = ["famnet", "phmm", "deepfam"], ["diamond", "diamond-sensitive", "deepnog"]
    arguments.add_argument("--methods", nargs="+", default=ours + others, help="or METHOD:MODE")
    args = arguments.parse_args()
    work, threads = args.work / args.split, usable_threads()
    work.mkdir(parents=True, exist_ok=True)

    known, test, outside = split(args.data, args.split)
    sets = {"test": test}
    if len(outside):
        sets |= {"outside": outside} | derived(test.sample(min(len(test), 10_000), random_state=0))
    print(
        f"{threads} threads; {len(known):,} training proteins in {known.family.nunique()} families"
    )
    print(", ".join(f"{name}: {len(table):,}" for name, table in sets.items()))
    rows = []
    for name in args.methods:
        job = name, known, sets, work, threads
        rows += method_rows(*job) if name not in others else [peer_row(*job)]
        print(rows[-1], file=sys.stderr)  # a later failure loses nothing
    show(rows)


if __name__ == "__main__":
    main()
