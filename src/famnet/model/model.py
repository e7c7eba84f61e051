"""A trained model, open and ready to call families."""

import numpy as np
import pandas as pd

from famnet.methods import method_named
from famnet.methods.base import Calls
from famnet.model import summary
from famnet.model.calibration import Calibration
from famnet.model.domain_confidence import domain_log_odds
from famnet.model.limits import BELOW_THRESHOLD, held_down, log_odds_of
from famnet.model.scoring import call_all
from famnet.model.store import StoredModel, damaged_as_error
from famnet.sequences.packed import Packed
from famnet.support.errors import FamnetError

PLAIN_SHARE = 0.7  # of the family's usual score, which makes a background protein a member
PLAIN_BITS = 50.0
PLAIN_CONFIDENCE = 0.99  # the same, for a method that has no profiles


class Model:
    """`calibrations` are those of the modes in which no profile decides."""

    def __init__(self, stored: StoredModel, device: str = "auto") -> None:
        self.info, self.families = stored.info, stored.families
        with damaged_as_error(stored.folder):
            method, confidence = method_named(self.info["method"]), self.info["confidence"]
            settings = method.Settings(**self.info["settings"])
            assert (stored.hmms is not None) == ("profiles" in method.stages)
            others = set(method.modes) - set(method.profile_modes)
            self.calibrations = {
                mode: Calibration.from_json(confidence["modes"][mode]) for mode in others
            }
            self.bars = {
                mode: np.full(len(self.families), BELOW_THRESHOLD) for mode in method.modes
            }
            for mode, bars in confidence["bars"].items():
                self.bars[mode][pd.Index(self.families.family).get_indexer(list(bars))] = list(
                    bars.values()
                )
            self.facts = summary.results(self.info) + summary.provenance(self.info)
            assert 0 <= confidence["threshold"] <= 1
            components = stored.components()
            device = method.trusted_device(device, settings, components.arrays)
            self.method = method(components, settings, device)

    def pick_mode(self, wanted: str | None) -> str:
        """`wanted`, or the method's default mode."""
        if wanted is not None and wanted not in self.method.modes:
            modes = " or ".join(self.method.modes)
            raise FamnetError(f"a {self.info['method']} model has no mode {wanted}; use {modes}")
        return wanted or self.method.modes[0]

    def log_odds(self, calls: Calls, mode: str) -> np.ndarray:
        """What the evidence alone says of each match."""
        if mode in self.calibrations:
            log_odds = log_odds_of(self.calibrations[mode](calls))
        else:
            log_odds = domain_log_odds(calls.features)
        # Repeats can add up to any score, so no weighing of evidence would keep them all out.
        possible = (calls.matches["family"] >= 0) & (calls.features["complexity"] >= 0)
        return np.where(possible, log_odds, -np.inf)

    def confidence(self, calls: Calls, mode: str) -> np.ndarray:
        """The chance that each match has the right family."""
        return self.chances(self.log_odds(calls, mode), calls.matches["family"], mode)

    def chances(self, log_odds: np.ndarray, families: np.ndarray, mode: str) -> np.ndarray:
        """Confidence from `log_odds`, within each family's bar and ceiling."""
        chances = (1 + np.tanh(held_down(log_odds, self.bars[mode][families]) / 2)) / 2
        return np.minimum(chances, self.families.ceiling.to_numpy()[families])

    def against_background(
        self, background: Packed, threads: int
    ) -> tuple[dict[str, dict[str, float]], dict[int, str]]:
        """The `bars` that keep these proteins unassigned, and the rows that are plainly members."""
        bars, members, names = {}, dict[int, str](), self.families.family.to_numpy(object)
        for mode in self.method.modes:
            calls = call_all(
                self.method, background, mode, threads, task=f"Background, {mode}", further=True
            )
            rows = calls.matches["row"]
            families = calls.matches["family"]
            log_odds = self.log_odds(calls, mode)
            if mode in self.method.profile_modes:
                plain = (calls.features["share_of_possible"] >= np.log(PLAIN_SHARE)) & (
                    calls.matches["bits"] >= PLAIN_BITS
                )
            else:
                plain = (log_odds >= log_odds_of(np.array(PLAIN_CONFIDENCE))) & (
                    not self.method.profile_modes
                )
            plain &= log_odds >= 0
            members |= dict(zip(rows[plain].tolist(), names[families[plain]], strict=True))
            known = np.array([members.get(row) for row in rows.tolist()]) == names[families]
            highest = (
                pd.Series(np.where(known | plain, -np.inf, log_odds)).groupby(names[families]).max()
            )
            bars[mode] = highest[highest > BELOW_THRESHOLD].round(4).to_dict()
        return bars, members
