"""The `profiles` stage: a profile HMM for each family, and what follows from it."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from famnet.hmm.build import ProfileSettings
from famnet.methods.family_profile import (
    LONGEST_ALIGNED,
    FamilyMembers,
    FamilyProfile,
    family_profile,
)
from famnet.methods.representatives import Representatives
from famnet.model.training_set import TrainingSet
from famnet.support.progress import progress
from famnet.support.threads import ordered_map

REPRESENTATIVES = 48  # members of a family that are kept in the model
QUICK_CELLS = 2e8  # pairs of residues that are aligned sooner than a process starts


def _members(data: TrainingSet, family: int) -> FamilyMembers:
    rows, names = data.members[family], data.families.iloc[family]
    curated = None
    if data.aligned is not None and data.aligned.iloc[rows].notna().all():
        curated = data.aligned.iloc[rows].tolist()
    description = " ".join(str(names.get("description", "")).split())
    return FamilyMembers(
        names.family, description, data.sequences.take(rows), data.held_out[rows], curated
    )


def profile_table(
    data: TrainingSet, settings: ProfileSettings, threads: int, shard: slice = slice(None)
) -> pd.DataFrame:
    """A row for each family of the shard: its number, and the fields of `FamilyProfile`."""
    families = range(len(data.families))[shard]
    members = (_members(data, family) for family in families)
    # Kalign holds the GIL: in this process it would block other threads, and signals too.
    cells = (np.minimum(data.families.proteins, settings.max_aligned) * data.families.length**2)[
        shard
    ]
    apart = cells.sum() > QUICK_CELLS or (threads > 1 and len(families) > 50)
    build = partial(family_profile, settings=settings)
    built = (
        ordered_map(build, members, threads, ahead=8, processes=True)
        if apart
        else map(build, members)
    )
    rows = list(progress("Building profiles", iterable=built, total=len(families), unit="family"))
    return pd.DataFrame(rows, columns=list(FamilyProfile._fields)).assign(number=families)


def profile_index(profiles: pd.DataFrame) -> pd.DataFrame:
    """A row for each profile, with its family's number. Profile i is the main one of family i."""
    lists = ["final", "trial", "columns", "bits", "length", "proteins"]
    index = profiles[["number", *lists]].explode(lists).rename(columns={"number": "family"})
    index = index.iloc[np.argsort(index.family.duplicated().to_numpy(), kind="stable")]
    return index.reset_index(drop=True).infer_objects()


def shared_parts(data: TrainingSet, profiles: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each protein, the start and stop of what belongs to its family."""
    bounds = np.empty((2, len(data.labels)), np.int64)
    bounds[:, np.concatenate(data.members)] = [
        np.concatenate(profiles[end].tolist()) for end in ("starts", "stops")
    ]
    return bounds[0], bounds[1]


def representatives(data: TrainingSet, profiles: pd.DataFrame, trial: bool) -> Representatives:
    """A diverse sample of each family. For the `trial`, it lacks the validation proteins."""
    samples = (
        members[sample] for members, sample in zip(data.members, profiles["sample"], strict=True)
    )
    rows = np.concatenate(
        [rows[~(data.held_out[rows] & trial)][:REPRESENTATIVES] for rows in samples]
    )
    starts, stops = (ends[rows] for ends in shared_parts(data, profiles))
    sequences = data.sequences.cut(rows, starts, np.minimum(stops, starts + LONGEST_ALIGNED))
    return Representatives(sequences, data.labels[rows], data.ids.iloc[rows].tolist())


def odd_members(data: TrainingSet, profiles: pd.DataFrame) -> list[dict[str, Any]]:
    """The proteins that were left out whole or in part, with the residues that were `kept`."""
    starts, stops = shared_parts(data, profiles)
    rows = np.flatnonzero(stops - starts < data.sequences.lengths)
    rows = rows[np.argsort((stops - starts)[rows] / data.sequences.lengths[rows], kind="stable")]
    names = data.families.family.to_numpy(object)[data.labels]
    return [
        {
            "id": data.ids.iloc[k],
            "family": names[k],
            "kept": f"{starts[k] + 1}-{stops[k]}" * bool(stops[k] > starts[k]),
        }
        for k in rows
    ]
