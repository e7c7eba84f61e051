"""The stages of training. The workflow runs each as a rule, and `train` runs them in turn."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from famnet import __version__
from famnet.hmm.library import Library, read_binary
from famnet.methods import method_named
from famnet.methods.base import Arrays, Method, TrainingInput
from famnet.model import calibration_set, summary
from famnet.model.calibration import THRESHOLD, Calibration
from famnet.model.directory import FORMAT
from famnet.model.limits import shared_sequences
from famnet.model.model import Model
from famnet.model.profiles import (
    odd_members,
    profile_index,
    profile_table,
    representatives,
    shared_parts,
)
from famnet.model.scoring import call_all
from famnet.model.store import StoredModel
from famnet.model.training_set import TrainingSet
from famnet.networks.checkpoint import Checkpoint
from famnet.networks.hyperparameters import LOSS_CURVES
from famnet.sequences.packed import Packed
from famnet.support.devices import torch_threads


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
        return profile_table(self.data, self.settings, self.threads)

    @cached_property
    def embeddings(self) -> np.ndarray | None:
        """A vector for each protein."""
        if "embed" not in self.method.stages:
            return None
        with torch_threads(self.threads):
            return self.method.embed(self.data.sequences, self.settings, self.device)

    @cached_property
    def arrays(self) -> Arrays | None:
        """What the method learns from all but the validation proteins."""
        if not {"network", "references"} & set(self.method.stages):
            return None
        data, library = self.data, None
        trained, starts, stops = ~data.held_out, 0 * data.labels, data.sequences.lengths
        if self.profiles is not None:  # odd members and odd parts stay out of the network too
            starts, stops = shared_parts(data, self.profiles)
            trained = trained & (stops > starts)
            # Each family keeps an example, even if all that fit its profile were held out.
            trained |= (np.bincount(data.labels, trained) == 0)[data.labels] & (stops > starts)
            library = Library.of(profile_index(self.profiles).trial.tolist(), read_binary)
        training = TrainingInput(
            data.sequences.cut(np.flatnonzero(trained), starts[trained], stops[trained]),
            data.labels[trained],
            replace(self.settings, **self.files),
            data.seed,
            self.device,
            library,
            None if self.embeddings is None else self.embeddings[trained],
            monitored=self.monitored,
        )
        if "network" not in self.method.stages:
            return self.method.fit(training)
        return fit_network(self.method, training, self.threads, self.resume)

    def _stored(self, info: dict[str, Any], families: pd.DataFrame, trial: bool) -> StoredModel:
        """The model; or the `trial` one, which has never seen the validation proteins."""
        data, arrays = self.data, self.arrays
        if "references" in self.method.stages and not trial:
            arrays = self.method.fit(
                TrainingInput(data.sequences, data.labels, self.settings, data.seed)
            )
        if self.profiles is None:
            return StoredModel(info, families, arrays)
        index, members = profile_index(self.profiles), representatives(data, self.profiles, trial)
        families = families.assign(bits=index.bits, columns=index["columns"])
        hmms = index["trial" if trial else "final"].tolist()
        return StoredModel(
            info, families, arrays, index.drop(columns=["final", "trial"]), hmms, members.arrays()
        )

    def _calibrate(self, trial: StoredModel, background: Packed | None, device: str) -> None:
        """Learn confidence where no profile decides, and validate each mode. Both go in `info`."""
        data, info, rng = self.data, trial.info, np.random.default_rng(self.data.seed)
        sequences, labels = validation = data.part(data.held_out)
        if learned := [mode for mode in self.method.modes if mode not in self.method.profile_modes]:
            if len(labels) < calibration_set.FEWEST_VALIDATION:
                extra, extra_labels = calibration_set.relatives(*data.part(~data.held_out), rng)
                sequences, labels = Packed.join([sequences, extra]), np.r_[labels, extra_labels]
                info["validation"]["stand_ins"] = len(extra_labels)
            groups = calibration_set.all_cases(sequences, labels, background, rng)
            cases = Packed.join([group.sequences for group in groups])
            excluded = np.concatenate(
                [np.full(len(g.truth), -1) if g.excluded is None else g.excluded for g in groups]
            )
            scorer = self.method(trial.components(), self.settings, device)
            for mode in learned:
                calls = call_all(scorer, cases, mode, self.threads, excluded, f"Calibrating {mode}")
                info["confidence"]["modes"][mode] = asdict(Calibration.fit(groups, calls))
        model = Model(trial, device)
        for mode in self.method.modes:
            calls = call_all(
                model.method, validation[0], mode, self.threads, task=f"Validating {mode}"
            )
            results = validation[1], calls.matches["family"], model.confidence(calls, mode)
            info["validation"]["modes"][mode] = summary.validate(*results, data.families)

    def model(self, background: pd.DataFrame | None = None) -> StoredModel:
        """The finished model. `background` has the id and sequence of proteins of no family."""
        data, (ceilings, shared) = self.data, shared_sequences(self.data)
        others = None if background is None else Packed.of(background.sequence)
        info: dict[str, Any] = {
            "format": FORMAT,
            "famnet": __version__,
            "method": self.name,
            "settings": asdict(self.settings),
            "seed": data.seed,
            "data": {
                "proteins": len(data.labels),
                "families": len(data.families),
                "sha256": data.checksum(),
            },
            "validation": {"proteins": int(data.held_out.sum()), "stand_ins": 0, "modes": {}},
            "confidence": {
                "threshold": THRESHOLD,
                "background": len(others or []),
                "background_members": [],
                "bars": {},
                "modes": {},
            },
            "shared": shared,
            "odd_members": [] if self.profiles is None else odd_members(data, self.profiles),
            "loss": [],
        }
        info |= {
            name: curve.tolist()
            for name, curve in (self.arrays or {}).items()
            if name in LOSS_CURVES
        }
        families = data.families.assign(ceiling=ceilings)
        device = self.device if self.method.predicts_on_gpu else "cpu"
        self._calibrate(self._stored(info, families, trial=True), others, device)
        stored = self._stored(info, families, trial=False)
        if background is not None and others is not None:
            bars, members = Model(stored, device).against_background(others, self.threads)
            named = [
                {"id": background.id.iloc[row], "family": name} for row, name in members.items()
            ]
            info["confidence"] |= {"bars": bars, "background_members": named}
        return stored
