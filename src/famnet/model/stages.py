"""The stages of training. The workflow runs each as a rule, and `train` runs them in turn."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from famnet.methods import method_named
from famnet.methods.base import Arrays, Components, Method, TrainingInput
from famnet.model import calibration_set, summary
from famnet.model.calibration import THRESHOLD, Calibration
from famnet.model.profiles import build_profiles, trial_library
from famnet.model.scoring import call_all
from famnet.model.store import StoredModel
from famnet.model.training_set import TrainingSet
from famnet.networks.checkpoint import Checkpoint
from famnet.networks.hyperparameters import LOSS_CURVES
from famnet.search.matches import no_matches
from famnet.search.scores import ProfileSearch
from famnet.sequences.packed import Packed
from famnet.support.devices import torch_threads

TYPICAL_MEMBERS = 20


def _typical_bits(data: TrainingSet, search: ProfileSearch) -> np.ndarray:
    """The median score of each family's members."""
    rows = np.concatenate(
        [members[~data.held_out[members]][:TYPICAL_MEMBERS] for members in data.members]
    )
    matches = no_matches(len(rows))
    matches["family"] = data.labels[rows]
    bits = pd.Series(search.score(data.sequences, rows, matches)["bits"])
    return np.maximum(bits.groupby(matches["family"]).median().to_numpy(float), 1)


def fit_network(
    method: type[Method], training: TrainingInput, threads: int, resume: Path | None = None
) -> Arrays:
    """With `resume`, training keeps its state in that file, and goes on from what is there."""
    if resume:
        training = replace(training, checkpoint=Checkpoint(resume, training.identity()))
    with torch_threads(threads):
        return method.fit(training)


@dataclass
class Stages:
    """Trains one method on one training set.

    A stage's product is made when it is first needed. The workflow sets those that its earlier
    jobs made. `files` are the settings that name a download, with the path of each.
    """

    data: TrainingSet
    name: str
    settings: Any
    threads: int
    device: str
    files: Mapping[str, str] = field(default_factory=dict)
    resume: Path | None = None
    monitored: tuple[Packed, np.ndarray] | None = None

    @property
    def method(self) -> type[Method]:
        """The method's class."""
        return method_named(self.name)

    @cached_property
    def profiles(self) -> pd.DataFrame | None:
        """Each family's final and trial profile."""
        if "profiles" not in self.method.stages:
            return None
        return build_profiles(self.data, self.settings, self.threads)

    @cached_property
    def embeddings(self) -> np.ndarray | None:
        """A vector for each protein."""
        if "embed" not in self.method.stages:
            return None
        with torch_threads(self.threads):
            return self.method.embed(self.data.sequences, self.settings.model, self.device)

    @cached_property
    def arrays(self) -> Arrays | None:
        """What the method learns from all but the validation proteins."""
        if not {"network", "references"} & set(self.method.stages):
            return None
        trained = ~self.data.held_out
        training = TrainingInput(
            *self.data.part(trained),
            replace(self.settings, **self.files),
            self.data.seed,
            self.device,
            trial_library(self.profiles),
            None if self.embeddings is None else self.embeddings[trained],
            monitored=self.monitored,
        )
        if "network" not in self.method.stages:
            return self.method.fit(training)
        return fit_network(self.method, training, self.threads, self.resume)

    def model(self, background: Packed | None = None) -> StoredModel:
        """Learn each mode's confidence on proteins that neither network nor trial profiles saw."""
        data, settings, profiles, threads = self.data, self.settings, self.profiles, self.threads
        rng, families, arrays = np.random.default_rng(data.seed), data.families, self.arrays
        search = None
        if library := trial_library(profiles):
            search = ProfileSearch(library)
            families = families.assign(bits=_typical_bits(data, search))
        device = self.device if self.method.predicts_on_gpu else "cpu"
        scorer = self.method(Components(families, search, arrays), settings, device)
        if "references" in self.method.stages:  # as with profiles, the stored model has everyone
            arrays = self.method.fit(
                TrainingInput(data.sequences, data.labels, settings, data.seed)
            )

        sequences, labels = data.part(data.held_out)
        real = len(labels)
        if real < calibration_set.FEWEST_VALIDATION:
            extra, extra_labels = calibration_set.relatives(*data.part(~data.held_out), rng)
            sequences, labels = Packed.join([sequences, extra]), np.r_[labels, extra_labels]
        groups = calibration_set.all_cases(sequences, labels, background, rng)
        everything = Packed.join([group.sequences for group in groups])
        excluded = np.concatenate(
            [np.full(len(k.truth), -1) if k.excluded is None else k.excluded for k in groups]
        )

        calibrations, validation = {}, {}
        for mode in scorer.modes:
            calls = call_all(scorer, everything, mode, threads, excluded, f"Calibrating {mode}")
            calibrations[mode] = Calibration.fit(groups, calls)
            called, confidence = calls.matches["family"], calibrations[mode](calls)
            validation[mode] = summary.validate(
                labels[:real], called[:real], confidence[:real], families
            )

        info = {
            "method": self.name,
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
                "outsiders": calibration_set.OUTSIDERS,
                "background": 0 if background is None else len(background),
                "modes": {mode: asdict(calibration) for mode, calibration in calibrations.items()},
            },
            "loss": [],
        }
        info |= {
            name: curve.tolist() for name, curve in (arrays or {}).items() if name in LOSS_CURVES
        }
        if profiles is None:
            return StoredModel(info, families, None, arrays)
        final = profiles.sort_values("number")
        families = families.assign(
            columns=final["columns"].tolist(), hmm_bytes=list(map(len, final.final))
        )
        return StoredModel(info, families, b"".join(final.final), arrays)
