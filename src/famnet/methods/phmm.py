"""Profile HMMs: every family is searched with HMMER, and the highest bit score wins."""

import numpy as np

from famnet.methods.base import Calls, Method
from famnet.methods.evidence import best_of, profile_features, without
from famnet.profiles.settings import ProfileSettings
from famnet.sequences.packed import Packed


class ProfileHmms(Method):
    title = "pHMM"
    Settings = ProfileSettings
    stages = ("profiles",)
    modes = ("thorough",)

    @staticmethod
    def departures(settings: ProfileSettings) -> str:
        aligner = " Kalign aligns in place of MUSCLE 3.8." if settings.aligner == "kalign" else ""
        return (
            "pyhmmer stands in for HMMER 3.1, and the highest bit score wins, not the lowest "
            f"e-value. At most {settings.max_aligned:,} members of a family are aligned.{aligner}"
        )

    def call(self, sequences: Packed, mode: str, hidden: np.ndarray | None = None) -> Calls:
        assert self.parts.profiles is not None
        hits = without(self.parts.profiles.search(sequences), hidden)
        best, margin = best_of(hits, hits["bits"])
        return Calls(best, profile_features(best, margin, sequences, self.parts.families))
