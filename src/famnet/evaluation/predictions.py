"""A model's best family for each test protein, however unsure it is."""

import numpy as np
import pandas as pd

from famnet.model.model import Model
from famnet.model.scoring import call_all
from famnet.sequences.packed import Packed


def predict(
    model: Model, proteins: pd.DataFrame, threads: int, mode: str | None = None
) -> pd.DataFrame:
    """id, family, predicted (empty if the method finds nothing), confidence, and rank.

    `rank` is the place of the true family among the best five, or 0.
    """
    mode = model.pick_mode(mode)
    calls = call_all(model.method, Packed.of(proteins.sequence), mode, threads)
    names = np.append(model.families.family.to_numpy(object), "")
    truth = pd.Index(model.families.family).get_indexer(proteins.family)[:, None]
    found = (calls.ranking() == truth) & (truth >= 0)
    return proteins[["id", "family"]].assign(
        predicted=pd.array(names[calls.matches["family"]], str),
        confidence=model.confidence(calls, mode),
        rank=((found.argmax(1) + 1) * found.any(1)).astype(np.int8),
    )
