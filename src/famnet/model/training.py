"""Training from start to end in one process."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from famnet.datasets.dataset import Dataset
from famnet.datasets.user_files import read_proteins
from famnet.methods import method_named
from famnet.model.stages import Stages
from famnet.model.store import StoredModel
from famnet.model.training_set import TrainingSet
from famnet.sequences.packed import Packed
from famnet.support.errors import FamnetError
from famnet.support.progress import log
from famnet.support.settings import checked
from famnet.support.threads import usable_threads


def read_background(proteins: Any, data: TrainingSet) -> pd.DataFrame | None:
    """Proteins of no family. Any that are also in the training data are left out."""
    if proteins is None:
        return None
    given = (
        read_proteins(proteins)
        .query("valid")
        .sort_values(["sequence", "id"])
        .drop_duplicates("sequence")
    )
    members = np.isin(Packed.of(given.sequence).hashes(), data.sequences.hashes())
    if members.any():
        names = ", ".join(given.id[members][:3]) + ", ..." * bool(members.sum() > 3)
        log.warning(
            f"Left out of the background, as they are in the families: {members.sum():,} ({names})"
        )
    if members.all():
        raise FamnetError("the background has no valid protein from outside the families")
    return given[~members]


def _fetched(source: str) -> str:
    from famnet.datasets.origin import cached

    return str(cached(source))


def train_model(
    dataset: Dataset,
    method: str = "famnet",
    values: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    background: Any = None,
    threads: int | None = None,
    device: str = "auto",
) -> StoredModel:
    """Check the method's settings in `values`, and run all stages."""
    method_class, threads = method_named(method), usable_threads(threads)
    settings: Any = checked(method_class.Settings, values or {}, method)
    method_class.require(settings)
    if not 0 <= seed < 2**32:
        raise FamnetError(f"seed must lie between 0 and {2**32 - 1}")
    device = method_class.trusted_device(device, settings)
    data = TrainingSet.of(dataset, seed)
    files = {
        key: getattr(settings, key) or _fetched(source)
        for key, source in method_class.downloads.items()
    }
    outsiders = read_background(background, data)
    return Stages(data, method, settings, threads, device, files).model(outsiders)
