"""Training from start to end in one process."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from famnet.errors import FamnetError
from famnet.files import StrPath
from famnet.methods import method_named
from famnet.model import stages
from famnet.model.store import Stored
from famnet.model.training_set import TrainingSet
from famnet.runtime import log, pick_device, torch_threads, usable_threads
from famnet.sequences.fasta import read_fasta
from famnet.sequences.packed import Packed
from famnet.settings import checked
from famnet.sources.tables import Dataset


def read_background(path: StrPath | None, data: TrainingSet) -> Packed | None:
    """Proteins of no family. Any that are also in the training data are left out."""
    if path is None:
        return None
    given = Packed.of(record.sequence for record in read_fasta(path) if record.valid)
    sequences = set(map(given.text, range(len(given))))
    members = sequences.intersection(map(data.sequences.text, range(len(data.sequences))))
    if members:
        log.warning(f"Background proteins left out, as they are in the families: {len(members):,}")
    if sequences == members:
        raise FamnetError(f"{path} has no valid protein from outside the families")
    return Packed.of(sorted(sequences - members))


def _fetched(source: str) -> str:
    from famnet.sources.download import cached

    return str(cached(source))


def train(
    dataset: Dataset,
    method: str = "famnet",
    values: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    background: StrPath | None = None,
    threads: int | None = None,
    device: str = "auto",
) -> Stored:
    kind, threads = method_named(method), usable_threads(threads)
    settings: Any = checked(kind.Settings, values or {}, method)
    kind.require(settings)
    if not 0 <= seed < 2**32:
        raise FamnetError(f"seed must lie between 0 and {2**32 - 1}")
    device = pick_device(device) if "network" in kind.stages else "cpu"
    data = TrainingSet.of(dataset, seed)
    outsiders = read_background(background, data)
    profiles = embeddings = network = None
    if "profiles" in kind.stages:
        profiles = stages.build_profiles(data, settings, threads)
    if "embed" in kind.stages:
        with torch_threads(threads):
            embeddings = kind.embed(data.sequences, settings.model, device)
    if "network" in kind.stages:
        files = {
            key: getattr(settings, key) or _fetched(own) for key, own in kind.downloads.items()
        }
        lesson = stages.lesson_for(data, replace(settings, **files), device, profiles, embeddings)
        network = stages.fit_network(method, lesson, threads)
    device = device if kind.predicts_on_gpu else "cpu"
    return stages.calibrate(data, method, settings, profiles, network, threads, outsiders, device)
