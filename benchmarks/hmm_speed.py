"""Building and searching profiles, against MUSCLE 3.8 and HMMER's own programs, on one core."""

import tempfile
from pathlib import Path

import pandas as pd
from common import dataset, parser, proteins, run, seconds, show, write_fasta

from famnet.model.stages import build_profiles
from famnet.model.training_set import TrainingSet
from famnet.profiles.align import find_muscle
from famnet.profiles.library import Library
from famnet.profiles.settings import ProfileSettings
from famnet.sequences.packed import Packed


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

    def search() -> None:
        library = Library(hmms.read_bytes(), list(map(len, built.final)), built["columns"].tolist())
        library.search(Packed.of(test.sequence))

    options = "--cpu", 0, "--noali", "-o", "/dev/null", "-Z", len(built), "--tblout", work / "hits"
    row = {
        "task": f"search {len(test):,} proteins, {len(built)} families",
        "ours s": seconds(search, 2),
    }
    return [
        row
        | {
            "baseline": name,
            "baseline s": seconds(lambda name=name: run(name, *options, hmms, query), 2),
        }
        for name in ("hmmsearch", "hmmscan")
    ]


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
