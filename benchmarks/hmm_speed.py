"""Building profiles, against MUSCLE 3.8 and hmmbuild."""

import tempfile
from pathlib import Path

import pandas as pd
from common import dataset, parser, proteins, run, seconds, show, write_fasta

from famnet.hmm.align import find_muscle
from famnet.hmm.build import ProfileSettings
from famnet.model.profiles import profile_table
from famnet.model.training_set import TrainingSet


def every(table: pd.DataFrame, step: int) -> pd.DataFrame:
    return table[table.family.isin(sorted(table.family.unique())[::step])]


def profiles(table: pd.DataFrame) -> pd.DataFrame:
    return profile_table(TrainingSet.of(dataset(table), 0), ProfileSettings(), threads=1)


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


def main() -> None:
    data = parser(__doc__).parse_args().data
    genomes, swissprot = proteins(data), proteins(data, "cog_swissprot")
    train = genomes[genomes.split == "train"]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        rows = [
            building(
                "cog_swissprot", every(swissprot[swissprot.split_random == "train"], 50), work
            ),
            building("cog_genomes", every(train, 12), work),
        ]
    show([row | {"ratio": row["baseline s"] / row["ours s"]} for row in rows])


if __name__ == "__main__":
    main()
