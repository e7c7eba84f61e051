"""What every source gives, how it is filtered, and how it is stored."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from famnet.support.errors import FamnetError
from famnet.support.files import StrPath

FAMILY_COLUMNS = ["family", "group", "description", "categories", "group_description"]


def count(step: str, proteins: pd.DataFrame) -> dict:
    """How many proteins and families are left after a filter."""
    return {"step": step, "proteins": len(proteins), "families": proteins.family.nunique()}


def task_table(tasks: dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]) -> pd.DataFrame:
    """From each remote-homology task's rows, and which of them are positive and are tested."""
    rows, positive, test = map(np.concatenate, zip(*tasks.values(), strict=True))
    numbers = np.repeat(np.arange(len(tasks)), [len(columns[0]) for columns in tasks.values()])
    task = pd.Categorical.from_codes(numbers, list(tasks))
    return pd.DataFrame({"task": task, "row": rows, "positive": positive, "test": test})


@dataclass(frozen=True)
class Dataset:
    """`proteins` has id, family and sequence; and aligned and test_only where they apply.

    `families` has FAMILY_COLUMNS, and supergroup if the groups have parents. `counts` says what
    was left after each filter. A benchmark comes with its `tasks`.
    """

    proteins: pd.DataFrame
    families: pd.DataFrame
    counts: list[dict] = field(default_factory=list)
    tasks: pd.DataFrame | None = None

    @property
    def test_only(self) -> np.ndarray:
        """The proteins that are never trained on."""
        return np.asarray(self.proteins.get("test_only", np.zeros(len(self.proteins), bool)))

    def trained_up_to(self, length: int | None) -> "Dataset":
        """Mark longer proteins as `test_only`."""
        if length is None:
            return self
        proteins = self.proteins.assign(test_only=self.proteins.sequence.str.len() > length)
        if proteins.test_only.all():
            raise FamnetError(f"every protein is longer than max_trained_length ({length})")
        step = count(f"of these, trained on: length <= {length}", proteins[~proteins.test_only])
        return Dataset(proteins, self.families, [*self.counts, step])

    def filtered(self, max_length: int | None, min_family_size: int) -> "Dataset":
        """Drop long proteins, and then small families."""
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
        """Write the tables into a folder that exists."""
        folder = Path(folder)
        self.proteins.to_parquet(folder / "proteins.parquet", index=False, row_group_size=65536)
        self.families.to_parquet(folder / "families.parquet", index=False)
        (folder / "counts.json").write_text(json.dumps(self.counts, indent=1))
        if self.tasks is not None:
            self.tasks.to_parquet(folder / "tasks.parquet", index=False)

    @classmethod
    def load(cls, folder: StrPath, rows: np.ndarray | None = None) -> Self:
        """`rows` is a mask of the proteins to read. They keep their row numbers as the index."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        folder, parts, first = Path(folder), [], 0
        with pq.ParquetFile(folder / "proteins.parquet") as file:
            for group in range(file.num_row_groups):
                part = file.read_row_group(group, use_threads=False)
                parts.append(part if rows is None else part.filter(rows[first : first + len(part)]))
                first += len(part)
        proteins = pa.concat_tables(parts).to_pandas()
        return cls(
            proteins if rows is None else proteins.set_axis(np.flatnonzero(rows)),
            pd.read_parquet(folder / "families.parquet"),
            json.loads((folder / "counts.json").read_text()),
        )


def read_columns(folder: StrPath, *names: str) -> pd.DataFrame:
    """Some columns of a dataset's proteins, and test_only."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(Path(folder) / "proteins.parquet") as file:
        proteins = file.read([*names, "test_only"]).to_pandas()  # one that is absent is skipped
    return proteins.assign(test_only=proteins.get("test_only", False))


def read_lengths(folder: StrPath) -> np.ndarray:
    """The length of each of a dataset's proteins."""
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with pq.ParquetFile(Path(folder) / "proteins.parquet") as file:
        batches = file.iter_batches(columns=["sequence"])
        return np.concatenate([pc.binary_length(batch["sequence"]).to_numpy() for batch in batches])
