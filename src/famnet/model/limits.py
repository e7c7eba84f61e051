"""What holds a family's confidence down: sequences that it shares, and background proteins."""

from typing import Any

import numpy as np
import pandas as pd

from famnet.model.training_set import TrainingSet

BELOW_THRESHOLD = -0.2  # the log odds that a family's best background protein is given
RECOVERY = 2.0  # log odds above that protein's, at which a call is no longer held down


def shared_sequences(data: TrainingSet) -> tuple[np.ndarray, list[dict[str, Any]]]:
    """Each family's highest confidence, and the pairs of families that have sequences in common.

    A sequence that k families share belongs to each with a chance of 1 / k.
    """
    table = pd.DataFrame({"hash": data.sequences.hashes(), "label": data.labels}).drop_duplicates()
    owners = table.groupby("hash").label.transform("size")
    shared, names = table[owners > 1], data.families.family.to_numpy(object)
    # Each family is paired with the next that has the sequence, so the list stays short.
    shared = (
        shared.sort_values(["hash", "label"])
        .assign(other=lambda t: t.groupby("hash").label.shift(-1))
        .dropna()
    )
    pairs = shared.groupby(["label", "other"]).size().sort_values(ascending=False, kind="stable")
    listed = [
        {"families": [names[a], names[int(b)]], "sequences": int(n)} for (a, b), n in pairs.items()
    ]
    return (1 / owners).groupby(table.label).mean().to_numpy(), listed


def log_odds_of(chances: np.ndarray) -> np.ndarray:
    """The logit, kept finite."""
    chances = np.clip(chances, 1e-12, 1 - 1e-12)
    return np.log(chances / (1 - chances))


def held_down(log_odds: np.ndarray, bars: np.ndarray) -> np.ndarray:
    """Lower calls so that those at their family's bar fall below the threshold. Order is kept."""
    excess = np.maximum(bars - BELOW_THRESHOLD, 0)
    return log_odds - excess * np.clip(1 - (log_odds - bars) / RECOVERY, 0, 1)
