"""The `profiles` stage: a profile HMM for each family."""

import numpy as np
import pandas as pd

from famnet.hmm.build import FamilyMembers, FamilyProfile, ProfileSettings, build
from famnet.hmm.library import Library
from famnet.model.training_set import TrainingSet
from famnet.support.progress import progress


def _members(data: TrainingSet, family: int, most: int) -> FamilyMembers:
    rows, name = data.members[family], data.families.family[family]
    if data.aligned is not None and data.aligned.iloc[rows].notna().all():
        rows = np.sort(rows)
        return FamilyMembers(
            name, data.aligned.iloc[rows].tolist(), True, data.held_out[rows].tolist()
        )
    rows = np.sort(rows[np.argsort(data.held_out[rows], kind="stable")][:most])
    texts = [data.sequences.text(row) for row in rows]
    return FamilyMembers(name, texts, False, data.held_out[rows].tolist())


def build_profiles(
    data: TrainingSet, settings: ProfileSettings, threads: int, shard: slice = slice(None)
) -> pd.DataFrame:
    """A row for each family of the shard: its number, and the fields of `FamilyProfile`."""
    from joblib import Parallel, delayed

    families = range(len(data.families))[shard]
    jobs = (
        delayed(build)(_members(data, f, settings.max_aligned), settings.aligner) for f in families
    )
    workers = max(1, min(threads, len(families) // 4))  # processes, since Kalign holds the GIL
    built = Parallel(workers, return_as="generator")(jobs)
    rows = list(progress("Building profiles", iterable=built, total=len(families), unit="family"))
    return pd.DataFrame(rows, columns=list(FamilyProfile._fields)).assign(number=families)


def trial_library(profiles: pd.DataFrame | None) -> Library | None:
    """The profiles that were built without the validation proteins."""
    if profiles is None:
        return None
    trial = profiles.sort_values("number")
    return Library.of(trial.trial.tolist(), trial.trial_columns.tolist())
