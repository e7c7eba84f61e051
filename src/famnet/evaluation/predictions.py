"""A model's best family for each test protein, however unsure it is."""

import numpy as np
import pandas as pd

from famnet.model.model import Model
from famnet.model.scoring import call_all
from famnet.sequences.packed import Packed


def predict(
    model: Model, proteins: pd.DataFrame, threads: int, mode: str | None = None
) -> pd.DataFrame:
    """id, family, predicted (empty if the method finds nothing) and confidence."""
    mode = model.pick_mode(mode)
    calls = call_all(model.method, Packed.of(proteins.sequence), mode, threads)
    names = np.append(model.families.family.to_numpy(object), "")
    return proteins[["id", "family"]].assign(
        predicted=pd.array(names[calls.matches["family"]], str),
        confidence=model.calibrations[mode](calls),
    )
