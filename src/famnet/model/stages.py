"""The stages of training. The workflow runs each as a rule, and `train` runs them in turn."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from famnet.methods import method_named
from famnet.methods.base import Arrays, Lesson, Parts
from famnet.model import cases, summary
from famnet.model.calibration import THRESHOLD, Calibration
from famnet.model.scoring import call_all
from famnet.model.store import Stored
from famnet.model.training_set import TrainingSet
from famnet.networks.checkpoint import Checkpoint
from famnet.profiles.build import Built, Members, build
from famnet.profiles.library import Library
from famnet.profiles.matches import no_matches
from famnet.profiles.settings import ProfileSettings
from famnet.runtime import progress, torch_threads
from famnet.sequences.packed import Packed

TYPICAL_MEMBERS = 20


def _members(data: TrainingSet, family: int, most: int) -> Members:
    rows, name = data.members[family], data.families.family[family]
    if data.aligned is not None and data.aligned.iloc[rows].notna().all():
        rows = np.sort(rows)
        return Members(name, data.aligned.iloc[rows].tolist(), True, data.held_out[rows].tolist())
    rows = np.sort(rows[np.argsort(data.held_out[rows], kind="stable")][:most])
    texts = [data.sequences.text(row) for row in rows]
    return Members(name, texts, False, data.held_out[rows].tolist())


def build_profiles(
    data: TrainingSet, settings: ProfileSettings, threads: int, shard: slice = slice(None)
) -> pd.DataFrame:
    """A row for each family of the shard: its number, and the fields of `Built`."""
    from joblib import Parallel, delayed

    families = range(len(data.families))[shard]
    jobs = (
        delayed(build)(_members(data, f, settings.max_aligned), settings.aligner) for f in families
    )
    workers = max(1, min(threads, len(families) // 4))  # processes, since Kalign holds the GIL
    built = Parallel(workers, return_as="generator")(jobs)
    rows = list(progress("Building profiles", iterable=built, total=len(families), unit="family"))
    return pd.DataFrame(rows, columns=list(Built._fields)).assign(number=families)


def _trial_library(profiles: pd.DataFrame | None) -> Library | None:
    if profiles is None:
        return None
    trial = profiles.sort_values("number")
    return Library.of(trial.trial.tolist(), trial.trial_columns.tolist())


def lesson_for(
    data: TrainingSet,
    settings: Any,
    device: str,
    profiles: pd.DataFrame | None = None,
    embeddings: np.ndarray | None = None,
) -> Lesson:
    """What a network may learn from: all but the validation proteins."""
    trained = ~data.held_out
    own = None if embeddings is None else embeddings[trained]
    return Lesson(*data.part(trained), settings, data.seed, device, _trial_library(profiles), own)


def fit_network(method: str, lesson: Lesson, threads: int, resume: Path | None = None) -> Arrays:
    """With `resume`, training keeps its state in that file, and goes on from what is there."""
    if resume:
        lesson = replace(lesson, checkpoint=Checkpoint(resume, lesson.identity()))
    with torch_threads(threads):
        return method_named(method).fit(lesson)


def _typical_bits(data: TrainingSet, library: Library) -> np.ndarray:
    """The median score of a family's own members."""
    rows = np.concatenate([own[~data.held_out[own]][:TYPICAL_MEMBERS] for own in data.members])
    matches = no_matches(len(rows))
    matches["family"] = data.labels[rows]
    bits = pd.Series(library.score(data.sequences, rows, matches)["bits"])
    return np.maximum(bits.groupby(matches["family"]).median().to_numpy(float), 1)


def calibrate(
    data: TrainingSet,
    method: str,
    settings: Any,
    profiles: pd.DataFrame | None,
    network: Arrays | None,
    threads: int,
    background: Packed | None = None,
    device: str = "cpu",
) -> Stored:
    """Learn each mode's confidence on proteins that neither network nor trial profiles saw."""
    rng = np.random.default_rng(data.seed)
    families, library = data.families, _trial_library(profiles)
    if library is not None:
        families = families.assign(bits=_typical_bits(data, library))
    kind, trial = method_named(method), network
    if "references" in kind.stages:  # as with profiles, the stored model has everyone
        trial = kind.fit(lesson_for(data, settings, device))
        network = kind.fit(Lesson(data.sequences, data.labels, settings, data.seed))
    scorer = kind(Parts(families, library, trial), settings, device)

    sequences, labels = data.part(data.held_out)
    real = len(labels)
    if real < cases.FEWEST_VALIDATION:
        extra, extra_labels = cases.relatives(*data.part(~data.held_out), rng)
        sequences, labels = Packed.join([sequences, extra]), np.r_[labels, extra_labels]
    kinds = cases.all_cases(sequences, labels, background, rng)
    everything = Packed.join([own.sequences for own in kinds])
    hidden = np.concatenate(
        [np.full(len(k.truth), -1) if k.hidden is None else k.hidden for k in kinds]
    )

    calibrations, validation = {}, {}
    for mode in scorer.modes:
        calls = call_all(scorer, everything, mode, threads, hidden, f"Calibrating {mode}")
        calibrations[mode] = Calibration.fit(kinds, calls)
        called, confidence = calls.matches["family"], calibrations[mode](calls)
        validation[mode] = summary.validate(
            labels[:real], called[:real], confidence[:real], families
        )

    info = {
        "method": method,
        "settings": asdict(settings),
        "seed": data.seed,
        "data": {
            "proteins": len(data.labels),
            "families": len(families),
            "sha256": data.checksum(),
        },
        "validation": {"proteins": real, "stand_ins": len(labels) - real, "modes": validation},
        "confidence": {
            "threshold": THRESHOLD,
            "outsiders": cases.OUTSIDERS,
            "background": 0 if background is None else len(background),
            "modes": {mode: asdict(calibration) for mode, calibration in calibrations.items()},
        },
        "loss": [],
    }
    info |= {name: curve.tolist() for name, curve in (network or {}).items() if "loss" in name}
    if profiles is None:
        return Stored(info, families, None, network)
    final = profiles.sort_values("number")
    families = families.assign(
        columns=final["columns"].tolist(), hmm_bytes=list(map(len, final.final))
    )
    return Stored(info, families, b"".join(final.final), network)
