"""Building and searching profiles, against MUSCLE 3.8 and HMMER's own programs."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import dataset, parser, proteins, run, seconds, show, write_fasta

from famnet.hmm.align import find_muscle
from famnet.hmm.build import ProfileSettings, build_profiles
from famnet.hmm.library import Library
from famnet.model.training_set import TrainingSet
from famnet.sequences.packed import Packed
from famnet.support.threads import ordered_map


def every(table: pd.DataFrame, step: int) -> pd.DataFrame:
    return table[table.family.isin(sorted(table.family.unique())[::step])]


def profiles(table: pd.DataFrame) -> pd.DataFrame:
    return build_profiles(TrainingSet.of(dataset(table), 0), ProfileSettings(), threads=1)


def building(name: str, table: pd.DataFrame, work: Path) -> dict:
    def baseline() -> None:
        for _, members in table.groupby("family"):
            run(
                find_muscle(),
                "-quiet",
                "-in",
                write_fasta(work / "f.faa", members),
                "-out",
                work / "f.afa",
            )
            run("hmmbuild", "--amino", "--cpu", 0, work / "f.hmm", work / "f.afa")

    task = f"build {table.family.nunique()} families of {name}, {len(table):,} proteins"
    ours = seconds(lambda: profiles(table), 2)
    return {
        "task": task,
        "ours s": ours,
        "baseline": "MUSCLE + hmmbuild",
        "baseline s": seconds(baseline),
    }


def searching(train: pd.DataFrame, test: pd.DataFrame, work: Path) -> list[dict]:
    built, hmms, query = profiles(train), work / "all.hmm", write_fasta(work / "query.faa", test)
    hmms.write_bytes(b"".join(built.final))
    run("hmmpress", hmms)

    def search(threads: int) -> None:
        sizes, sequences = list(map(len, built.final)), Packed.of(test.sequence)
        library = Library(hmms.read_bytes(), sizes, built["columns"].tolist())
        chunks = map(sequences.take, np.array_split(np.arange(len(test)), 2))
        list(ordered_map(library.search, chunks, threads))

    rows = []
    for threads in 1, 2:
        options = (
            "--cpu",
            0 if threads == 1 else threads,
            "--noali",
            "-o",
            os.devnull,
            "-Z",
            len(built),
        )
        task = f"search {len(test):,} proteins, {len(built)} families, {threads} threads"
        ours = seconds(partial(search, threads), 3)
        for name in "hmmsearch", "hmmscan":
            theirs = seconds(
                partial(run, name, *options, "--tblout", work / "hits", hmms, query), 3
            )
            rows.append({"task": task, "ours s": ours, "baseline": name, "baseline s": theirs})
    return rows


def main() -> None:
    data = parser(__doc__).parse_args().data
    genomes, swissprot = proteins(data), proteins(data, "cog_swissprot")
    train, test = genomes[genomes.split == "train"], genomes[genomes.split == "test"]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        rows = [
            building(
                "cog_swissprot", every(swissprot[swissprot.split_random == "train"], 50), work
            ),
            building("cog_genomes", every(train, 12), work),
            *searching(every(train, 3), test.sample(2000, random_state=0), work),
        ]
    show([row | {"ratio": row["baseline s"] / row["ours s"]} for row in rows])


if __name__ == "__main__":
    main()
