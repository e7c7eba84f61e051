"""The default method: a network shortlists families, and their profile HMMs decide."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from famnet.methods.base import Calls
from famnet.methods.deepfam import DeepFam
from famnet.methods.evidence import best_of, overlapping, profile_features, without
from famnet.networks.settings import MotifSettings
from famnet.profiles.library import VITERBI, Library
from famnet.profiles.settings import ProfileSettings
from famnet.sequences.packed import Packed
from famnet.settings import setting

PRIOR_BITS = 3.0  # what one nat of the network's log probability is worth
LOWEST_LOG_P = -20.0
PLAUSIBLE = 5.0  # nats below the network's choice within which a family is always scored
CONVINCING = 0.5  # of the family's typical score; below it the whole shortlist is scored
NEAR_TIE = 3.0  # bits
WEAKEST_TIE = 30.0  # bits; weaker calls end as unknown whichever way they go


@dataclass(frozen=True, kw_only=True)
class FamnetSettings(MotifSettings, ProfileSettings):
    epochs: int | None = setting(None, ge=1)
    batch_size: int = setting(256, ge=2)
    learning_rate: float = setting(0.002, gt=0)
    schedule: Literal["constant", "cosine"] = "cosine"
    l2: float = setting(0.0, ge=0)
    substitutions: float = setting(0.3, ge=0, le=1)
    crops: float = setting(0.4, ge=0, le=1)
    emitted: float = setting(0.5, ge=0, le=1)
    decoys: float = setting(0.06, ge=0, lt=1)
    balance: float = setting(0.5, ge=0, le=1)
    encoding: Literal["one_hot", "blosum"] = "blosum"
    widths: tuple[int, ...] = setting((8, 12, 16, 20), min_length=1)
    filters: int = setting(512, ge=1)
    dropout: float = setting(0.2, ge=0, lt=1)
    shortlist: int = setting(20, ge=1)


def _rank(matches: np.ndarray) -> np.ndarray:
    return matches["bits"] + PRIOR_BITS * np.maximum(matches["log_p"], LOWEST_LOG_P)


class Famnet(DeepFam):
    title = "famnet"
    Settings = FamnetSettings
    stages = ("profiles", "network")
    modes = ("balanced", "fast", "thorough")

    @property
    def profiles(self) -> Library:
        assert self.parts.profiles is not None
        return self.parts.profiles

    def _score(self, sequences: Packed, candidates: np.ndarray, wanted: np.ndarray) -> None:
        wanted = wanted & (candidates["family"] >= 0) & (candidates["evidence"] < VITERBI)
        candidates[wanted] = self.profiles.score(sequences, wanted.nonzero()[0], candidates[wanted])

    def _score_shortlist(self, sequences: Packed, candidates: np.ndarray) -> None:
        """The list is as long as the doubt."""
        log_p = candidates["log_p"]
        self._score(sequences, candidates, log_p >= log_p[:, :1] - PLAUSIBLE)
        typical = self.parts.families.bits.to_numpy()[candidates["family"]]
        convinced = (candidates["bits"] >= CONVINCING * typical).any(1)
        self._score(sequences, candidates, ~convinced[:, None])

    def _settle(self, sequences: Packed, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Choose by Viterbi scores, and leave near ties to HMMER."""
        rank = _rank(candidates)
        best, margin = best_of(candidates, rank)
        rows = np.flatnonzero((margin < NEAR_TIE) & (best["bits"] > WEAKEST_TIE))
        tied = (rank[rows] > _rank(best[rows, None]) - NEAR_TIE) & overlapping(candidates[rows], best[rows])
        rivals = candidates[rows]
        rivals[tied] = self.profiles.align(sequences, rows[tied.nonzero()[0]], rivals[tied])
        best[rows] = best_of(rivals, np.where(tied, _rank(rivals), -np.inf))[0]

        rows = np.flatnonzero(best["evidence"] == VITERBI)
        best[rows] = self.profiles.correct(sequences, rows, best[rows])
        return best, margin

    def call(self, sequences: Packed, mode: str, hidden: np.ndarray | None = None) -> Calls:
        if mode == "fast":
            return super().call(sequences, mode, hidden)
        reading = self.classifier.read(sequences, hidden)
        if mode == "balanced":
            candidates = without(self.likeliest(reading, self.settings.shortlist), hidden)
            self._score_shortlist(sequences, candidates)
            best, margin = self._settle(sequences, candidates)
        else:
            hits = without(self.profiles.search(sequences), hidden)
            hits["log_p"] = np.take_along_axis(reading.log_p, hits["family"].astype(int), 1)
            best, margin = best_of(hits, _rank(hits))
        features = profile_features(best, margin, sequences, self.parts.families)
        return Calls(best, features | {"log_p": np.maximum(best["log_p"], LOWEST_LOG_P)})
