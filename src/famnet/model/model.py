"""A trained model, open and ready to call families."""

from typing import Any

import numpy as np

from famnet.hmm.library import Library
from famnet.methods import method_named
from famnet.methods.base import Components
from famnet.model.calibration import Calibration
from famnet.model.store import StoredModel
from famnet.search.scores import ProfileSearch
from famnet.sequences.packed import Packed
from famnet.support.devices import pick_device
from famnet.support.errors import FamnetError


class Model:
    def __init__(self, stored: StoredModel, device: str = "auto") -> None:
        self.info: dict[str, Any] = stored.info
        self.families = families = stored.families
        self.profiles = None
        if stored.profiles is not None:
            sizes, columns = families.hmm_bytes.tolist(), families["columns"].tolist()
            self.profiles = ProfileSearch(Library(stored.profiles, sizes, columns))
        method = method_named(self.info["method"])
        self.method = method(
            Components(families, self.profiles, stored.arrays),
            method.Settings(**self.info["settings"]),
            pick_device(device) if "network" in method.stages else "cpu",
        )
        modes = self.info["confidence"]["modes"]
        self.calibrations = {mode: Calibration.from_json(modes[mode]) for mode in modes}

    def pick_mode(self, wanted: str | None) -> str:
        """`wanted`, or the method's default mode."""
        if wanted is not None and wanted not in self.method.modes:
            modes = " or ".join(self.method.modes)
            raise FamnetError(f"a {self.info['method']} model has no mode {wanted}; use {modes}")
        return wanted or self.method.modes[0]

    def call(self, sequences: Packed, mode: str) -> tuple[np.ndarray, np.ndarray]:
        """Each protein's best MATCH, and the chance that it is right."""
        calls = self.method.call(sequences, mode)
        return calls.matches, self.calibrations[mode](calls)
