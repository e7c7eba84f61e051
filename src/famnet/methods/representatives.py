"""Members that a model keeps, and the nearest of them: it tells close paralogues apart."""

import json
from dataclasses import dataclass

import numpy as np

from famnet.kernels import residues
from famnet.search.domains import pairwise_domains, strongest
from famnet.sequences.packed import Packed, numbered_copies

ALIGNED = 2  # of a family's members, those that share most 3-mers with a protein are aligned to it


@dataclass(frozen=True)
class Representatives:
    """`labels` are the members' families, in rising order."""

    sequences: Packed
    labels: np.ndarray
    ids: list[str]

    def arrays(self) -> dict[str, np.ndarray]:
        """The form in which they are stored."""
        ids = np.frombuffer(json.dumps(self.ids).encode(), np.uint8)
        return {
            "codes": self.sequences.codes,
            "offsets": self.sequences.offsets,
            "labels": self.labels,
            "ids": ids,
        }

    @classmethod
    def of(cls, arrays: dict[str, np.ndarray]) -> "Representatives":
        """From what `arrays` gave."""
        sequences = Packed(arrays["codes"].copy(), arrays["offsets"].copy())
        return cls(sequences, arrays["labels"], json.loads(arrays["ids"].tobytes()))

    def nearest(
        self, queries: Packed, rows: np.ndarray, families: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The member of `families[i]` that is nearest to query `rows[i]`, or -1, and its bits."""
        firsts, lasts = (np.searchsorted(self.labels, families, side) for side in ("left", "right"))
        pairs, places = numbered_copies(lasts - firsts)
        numbers, members = firsts[pairs] + places, self.sequences
        shared = residues.shared_words(
            (queries.codes, queries.offsets), (members.codes, members.offsets), rows[pairs], numbers
        )
        # Chance alone shares more words between longer sequences.
        surplus = shared - queries.lengths[rows[pairs]] * members.lengths[numbers] / 5000
        chosen = np.lexsort((-surplus, pairs))[places < ALIGNED]
        pairs, numbers = pairs[chosen], numbers[chosen]
        found = pairwise_domains(queries, members.take(numbers), rows[pairs], np.arange(len(pairs)))
        found["family"], found["row"] = numbers[found["row"]], pairs[found["row"]]
        found = strongest(found, "row")
        nearest, bits = np.full(len(rows), -1), np.zeros(len(rows))
        nearest[found["row"]], bits[found["row"]] = found["family"], np.maximum(found["bits"], 0)
        return nearest, bits
