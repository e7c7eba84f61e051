"""Running totals of an annotation. Their size depends on samples and families alone."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from famnet.annotation.rows import STATUSES

NO_GROUP = "no group"


class Tally:
    def __init__(self, samples: list[str], families: pd.DataFrame) -> None:
        self.families, self._rows = families, {sample: row for row, sample in enumerate(samples)}
        self._found = np.zeros((len(samples), len(families)), np.int32)
        self._statuses = np.zeros((len(samples), len(STATUSES)), np.int64)
        self._called = np.zeros_like(self._found)

    def add(self, table: pa.Table) -> None:
        """Count the rows of an annotated table."""
        samples = table["sample"].combine_chunks().dictionary_encode()
        sample_rows = np.array([self._rows[name] for name in samples.dictionary.tolist()], int)
        rows, found = sample_rows[samples.indices.to_numpy()], table["found"].combine_chunks()
        statuses = pc.index_in(table["status"], pa.array(STATUSES)).to_numpy()
        np.add.at(self._statuses, (rows, statuses), 1)
        owners, families = pc.list_parent_indices(found).to_numpy(), found.flatten().to_numpy()
        np.add.at(self._found, (rows[owners], families), 1)
        first = np.diff(owners, prepend=-1) > 0
        np.add.at(self._called, (rows[owners[first]], families[first]), 1)

    def counts(self) -> pd.DataFrame:
        """How many of each sample's proteins have each family, as their call or in `also`."""
        matrix = pd.DataFrame(self._found, columns=self.families.family.tolist())
        matrix.insert(0, "sample", list(self._rows), allow_duplicates=True)
        return matrix

    def statuses(self) -> pd.DataFrame:
        """Each sample's number of proteins with each status."""
        return pd.DataFrame(self._statuses, index=list(self._rows), columns=STATUSES)

    def groups(self) -> pd.DataFrame:
        """[sample, group]: each assigned protein counts once, in the group of its call."""
        groups = self.families.group.replace("", NO_GROUP).to_numpy()
        return pd.DataFrame(self._called.T, columns=list(self._rows)).groupby(groups).sum().T

    def group_counts(self) -> pd.DataFrame:
        """`groups`, with the samples as the first column."""
        return self.groups().reset_index(names="sample", allow_duplicates=True)

    def __str__(self) -> str:
        totals = self.statuses().sum()
        parts = ", ".join(f"{totals[status]:,} {status}" for status in STATUSES)
        return f"{totals.sum():,} sequences: {parts}"
