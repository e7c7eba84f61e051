"""Running totals of an annotation. Their size depends on samples and families alone."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from famnet.annotation.annotator import STATUSES


class Tally:
    def __init__(self, samples: list[str], families: pd.DataFrame) -> None:
        self.families, self._rows = families, {sample: row for row, sample in enumerate(samples)}
        self._found = np.zeros((len(samples), len(families)), np.int32)
        self._statuses = np.zeros((len(samples), len(STATUSES)), np.int64)
        self._called = np.zeros(len(families), np.int64)

    def add(self, table: pa.Table) -> None:
        """Count the rows of an annotated table."""
        samples = table["sample"].combine_chunks().dictionary_encode()
        sample_rows = np.array([self._rows[name] for name in samples.dictionary.tolist()], int)
        rows, found = sample_rows[samples.indices.to_numpy()], table["found"].combine_chunks()
        statuses = pc.index_in(table["status"], pa.array(STATUSES)).to_numpy()
        np.add.at(self._statuses, (rows, statuses), 1)
        owners, families = pc.list_parent_indices(found).to_numpy(), found.flatten().to_numpy()
        np.add.at(self._found, (rows[owners], families), 1)
        np.add.at(self._called, families[np.diff(owners, prepend=-1) > 0], 1)

    def counts(self) -> pd.DataFrame:
        """How many of each sample's proteins have each family, as their call or in `also`."""
        matrix = pd.DataFrame(self._found, columns=self.families.family.tolist())
        matrix.insert(0, "sample", list(self._rows), allow_duplicates=True)
        return matrix

    def statuses(self) -> pd.DataFrame:
        """Each sample's number of proteins with each status."""
        return pd.DataFrame(self._statuses, index=list(self._rows), columns=STATUSES)

    def groups(self) -> pd.DataFrame:
        """Assigned proteins by their family's group; "" stands for no group."""
        groups = self.families.assign(proteins=self._called).groupby("group", as_index=False)
        return groups.agg({"group_description": "first", "proteins": "sum"})

    def __str__(self) -> str:
        totals = self.statuses().sum()
        parts = ", ".join(f"{totals[status]:,} {status}" for status in STATUSES)
        return f"{totals.sum():,} sequences: {parts}"
