"""What every source gives, how it is filtered, and how it is stored."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from famnet.errors import FamnetError
from famnet.files import StrPath

FAMILY_COLUMNS = ["family", "group", "description", "categories", "group_description"]


def count(step: str, proteins: pd.DataFrame) -> dict:
    return {"step": step, "proteins": len(proteins), "families": proteins.family.nunique()}


@dataclass(frozen=True)
class Dataset:
    """`proteins` has id, family, sequence and, for curated alignments, aligned.

    `families` has FAMILY_COLUMNS, and `counts` says what was left after each filter.
    """

    proteins: pd.DataFrame
    families: pd.DataFrame
    counts: list[dict] = field(default_factory=list)

    def filtered(self, max_length: int | None, min_family_size: int) -> "Dataset":
        kept, counts = self.proteins[["family"]], list(self.counts)
        if max_length is not None:
            kept = kept[self.proteins.sequence.str.len() <= max_length]
            counts.append(count(f"length <= {max_length}", kept))
        sizes = kept.family.value_counts()
        if min_family_size > 1:
            kept = kept[kept.family.isin(sizes.index[sizes >= min_family_size])]
            counts.append(count(f"family size >= {min_family_size}", kept))
        if kept.empty:
            raise FamnetError(
                f"no family is left: the largest has {max(sizes, default=0):,} proteins within "
                f"max_length ({max_length}), and min_family_size is {min_family_size}"
            )
        families = self.families[self.families.family.isin(kept.family.unique())]
        proteins = self.proteins.loc[kept.index].reset_index(drop=True)
        return Dataset(proteins, families.reset_index(drop=True), counts)

    def save(self, folder: StrPath) -> None:
        folder = Path(folder)
        self.proteins.to_parquet(folder / "proteins.parquet", index=False, row_group_size=65536)
        self.families.to_parquet(folder / "families.parquet", index=False)
        (folder / "counts.json").write_text(json.dumps(self.counts, indent=1))

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        folder = Path(folder)
        return cls(
            pd.read_parquet(folder / "proteins.parquet"),
            pd.read_parquet(folder / "families.parquet"),
            json.loads((folder / "counts.json").read_text()),
        )
