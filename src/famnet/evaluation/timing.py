"""The DeepFam paper's run times (Section 3.3), with loading and predicting apart."""

import time

import numpy as np
import pandas as pd

from famnet.evaluation.predictions import predict
from famnet.model.model import Model
from famnet.model.store import StoredModel


def time_model(
    folder: str, proteins: pd.DataFrame, trials: int, count: int, threads: int, seed: int
) -> pd.DataFrame:
    """Loading includes one call, so that it counts what a model puts off until it is used.

    Every method gets the same draws of `count` proteins.
    """
    rng, rows = np.random.default_rng(seed), []
    for trial in range(-1, trials):  # the first pays for imports and compilation, and is dropped
        size = count if trial >= 0 else 1
        sample = proteins.iloc[rng.choice(len(proteins), size, replace=size > len(proteins))]
        started = time.perf_counter()
        model = Model(StoredModel.load(folder), "cpu")
        predict(model, sample[:1], threads)
        loaded = time.perf_counter()
        predict(model, sample, threads)
        times = {"loading": loaded - started, "predicting": time.perf_counter() - loaded}
        rows.append({"families": len(model.families), "sequences": size, "trial": trial, **times})
    return pd.DataFrame(rows[1:])
