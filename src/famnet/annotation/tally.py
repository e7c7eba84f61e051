"""Running totals of an annotation. Their size depends on samples and families alone."""

from collections import Counter

import numpy as np
import pandas as pd

from famnet.annotation.annotator import Chunk

STATUSES = ["assigned", "unknown", "invalid"]


class Tally:
    def __init__(self, samples: list[str], families: pd.DataFrame) -> None:
        self.families, self._rows = families, {sample: row for row, sample in enumerate(samples)}
        self._found = np.zeros((len(samples), len(families)), np.int32)
        self._statuses: Counter[tuple[str, str]] = Counter()
        self._groups: Counter[str] = Counter()

    def add(self, chunk: Chunk) -> None:
        table = chunk.table
        self._statuses.update(zip(table["sample"].tolist(), table.status.tolist(), strict=True))
        self._groups.update(table.group[table.status == "assigned"].fillna("").tolist())
        rows = np.array([self._rows[sample] for sample, _ in chunk.found], int)
        np.add.at(self._found, (rows, np.array([family for _, family in chunk.found], int)), 1)

    def counts(self) -> pd.DataFrame:
        """How many of each sample's proteins have each family, as their call or in `also`."""
        matrix = pd.DataFrame(self._found, columns=self.families.family.tolist())
        matrix.insert(0, "sample", list(self._rows), allow_duplicates=True)
        return matrix

    def statuses(self) -> pd.DataFrame:
        rows = [[self._statuses[sample, status] for status in STATUSES] for sample in self._rows]
        return pd.DataFrame(rows, index=list(self._rows), columns=STATUSES)

    def groups(self) -> pd.DataFrame:
        """Assigned proteins by their family's group; "" stands for no group."""
        groups = self.families[["group", "group_description"]].drop_duplicates("group")
        proteins = [self._groups[group] for group in groups.group]
        return groups.assign(proteins=proteins).sort_values("group", ignore_index=True)

    def __str__(self) -> str:
        totals = self.statuses().sum()
        parts = ", ".join(f"{totals[status]:,} {status}" for status in STATUSES)
        return f"{totals.sum():,} sequences: {parts}"
