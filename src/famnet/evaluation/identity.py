"""How close each test protein is to the nearest one in training."""

import numpy as np

from famnet.search.diamond import Database, Sensitivity
from famnet.sequences.packed import Packed

HITS = 10
CLOSE = 0.5  # DIAMOND's default mode finds nearly all that is closer than this


def nearest_identity(tested: Packed, trained: Packed, threads: int) -> np.ndarray:
    """Identical residues as a share of the shorter protein, in the best hit by that measure.

    It is 0 where DIAMOND finds no hit.
    """
    database, identity = Database(trained), np.zeros(len(tested))
    modes: list[Sensitivity] = ["default", "sensitive"]
    for mode in modes:
        rows = np.flatnonzero(identity < CLOSE)
        # Masked repeats would not count as identical.
        hits = database.search(tested.take(rows), mode, HITS, threads, masked=False)
        queries = rows[hits["query"]]
        shorter = np.minimum(tested.lengths[queries], trained.lengths[hits.reference])
        np.maximum.at(identity, queries, hits.identical.to_numpy() / shorter)
    return identity
