"""The family of a protein's best DIAMOND hit among the training proteins."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd

from famnet.datasets.tasks import Task
from famnet.methods.base import Arrays, Calls, Components, Cost, Method, Scored, TrainingInput
from famnet.methods.evidence import best_of, complexity, ranked, without
from famnet.search.diamond import Database, Sensitivity
from famnet.search.matches import DIAMOND, MATCH, no_matches
from famnet.sequences.packed import Packed
from famnet.support.settings import Settings

HITS = 25  # DIAMOND's default
MOST_FAMILIES = 8  # of one protein's hits


@dataclass(frozen=True, kw_only=True)
class BestHitSettings(Settings):
    sensitivity: Sensitivity = "sensitive"


class BestHit(Method):
    title = "DIAMOND best hit"
    Settings = BestHitSettings
    cost = Cost(0, 20)
    stages = ("references",)
    modes = ("thorough",)
    needs_diamond = True

    def __init__(self, components: Components, settings: BestHitSettings, device: str) -> None:
        super().__init__(components, settings, device)
        assert components.arrays is not None
        self.database = Database(Packed(components.arrays["codes"], components.arrays["offsets"]))
        self.labels, self.threads = components.arrays["labels"], 1

    @staticmethod
    def departures(settings: BestHitSettings) -> str:
        return (
            f"DIAMOND in its {settings.sensitivity} mode, at its default "
            f"e-value; the top five are the families among its {HITS} best hits."
        )

    @classmethod
    def fit(cls, training: TrainingInput) -> Arrays:
        sequences = training.sequences
        return {"codes": sequences.codes, "offsets": sequences.offsets, "labels": training.labels}

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        for task in tasks:
            positives = Database(training.sequences.take(task.train[task.positive]))
            queries = training.sequences.take(task.test)
            hits = positives.search(queries, training.settings.sensitivity, 1, 1)
            bits = hits.set_index("query").bits.reindex(range(len(queries)), fill_value=-np.inf)
            yield task, bits.to_numpy()

    def chunk_size(self, mode: str) -> int:
        return 200_000  # each run of DIAMOND indexes the whole database

    @contextmanager
    def using(self, threads: int) -> Iterator[int]:
        self.threads = threads
        yield 1

    def _hits(self, sequences: Packed, rows: np.ndarray, most: int) -> pd.DataFrame:
        """The best hit in each family, for each of `rows`."""
        search = sequences.take(rows), self.settings.sensitivity, most, self.threads
        hits = self.database.search(*search)
        hits = hits.assign(query=rows[hits["query"]], family=self.labels[hits.reference])
        return hits.drop_duplicates(["query", "family"]).groupby("query").head(MOST_FAMILIES)

    def call(self, sequences: Packed, mode: str, excluded: np.ndarray | None = None) -> Calls:
        hiding = np.zeros(len(sequences), bool) if excluded is None else excluded >= 0
        hits = pd.concat([
            self._hits(sequences, np.flatnonzero(~hiding), HITS),
            self._hits(sequences, np.flatnonzero(hiding), 0),  # its own family would fill a list
        ])  # fmt: skip
        matches = no_matches((len(sequences), MOST_FAMILIES))
        places = hits["query"].to_numpy(), hits.groupby("query").cumcount().to_numpy()
        for name, values in hits.assign(start=hits.start - 1, evidence=DIAMOND).items():
            if name in (MATCH.names or ()):
                matches[name][places] = values
        matches = without(matches, excluded)
        best, margin = best_of(matches, matches["bits"])
        best["row"], sequences = np.arange(len(best)), sequences.without_repeats()
        bits, lengths = np.maximum(best["bits"], 1), np.maximum(sequences.lengths, 1)
        features = {
            "bits": np.log(bits),
            "margin": np.log1p(margin),
            "density": np.log(bits / lengths),
            "coverage": (best["stop"] - best["start"]) / lengths,
            "complexity": complexity(best, sequences, self.components.families),
        }
        return Calls(best, features, lambda: ranked(matches["family"]))
