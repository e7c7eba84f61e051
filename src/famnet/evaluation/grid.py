"""One point of the DeepFam paper's grid (Section 2.1.6), scored without the test fold."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from famnet.datasets.folds import HOLDOUT_FOLDS, random_folds
from famnet.methods.base import TrainingInput
from famnet.methods.deepfam import DeepFam
from famnet.model.stages import fit_network
from famnet.sequences.packed import Packed


def validation_error(
    proteins: pd.DataFrame, settings: Any, seed: int, device: str, threads: int, resume: Path
) -> dict[str, float]:
    """Train on nine tenths of a training fold's `proteins`, and score the other tenth."""
    held_out = random_folds(proteins, HOLDOUT_FOLDS, seed).fold.to_numpy() == 0
    labels, names = pd.factorize(proteins.family[~held_out], sort=True)
    training = TrainingInput(
        Packed.of(proteins.sequence[~held_out]), labels, settings, seed, device
    )
    classifier = DeepFam.open(fit_network(DeepFam, training, threads, resume), settings, device)
    batches = Packed.of(proteins.sequence[held_out]).batches(8192)
    called = np.concatenate([classifier.predict(batch).log_p.argmax(1) for _, batch in batches])
    wrong = called != names.get_indexer(proteins.family[held_out])
    shape = {"filters": len(settings.widths) * settings.filters, "hidden": settings.hidden}
    return shape | {"proteins": len(wrong), "error": wrong.mean()}
