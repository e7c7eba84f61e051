"""The default method: a network shortlists families, and their profile HMMs decide."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from famnet.datasets.tasks import Task
from famnet.hmm.build import ProfileSettings
from famnet.methods.base import Calls, Cost, Scored, TrainingInput
from famnet.methods.deepfam import MotifSettings
from famnet.methods.evidence import (
    best_of,
    highest,
    network_matches,
    overlapping,
    profile_features,
    ranked,
    recognition,
    without,
)
from famnet.methods.network import NetworkMethod
from famnet.methods.phmm import ProfileHmms, task_profiles
from famnet.search.matches import VITERBI, no_matches
from famnet.search.scores import ProfileSearch
from famnet.sequences.packed import Packed
from famnet.support.settings import setting

PRIOR_BITS = 0.5  # what one nat of the network's log probability is worth
NOISE_BITS = 5.0  # scores below this say nothing, and leave the choice to the network
LOWEST_LOG_P = -20.0
FAVOURITES = 4  # the network's best families, which are scored first
PLAUSIBLE = 7.0  # nats: a family further behind the network's first choice is skipped
CONVINCING = 0.4  # of the family's typical score; below it the whole shortlist is screened
SCREENED = 6  # families that get a Viterbi score after that screen
SCREEN_BITS = -3.0  # the ungapped score without which only the network's first choice is scored
NEAR_TIE = 3.0  # bits
WEAKEST_TIE = 30.0  # bits; weaker calls end as unknown whichever way they go
TASK_BITS = 0.5  # what one nat of the network's log odds is worth in a remote-homology task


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
    shortlist: int = setting(64, ge=1)


def _rank(matches: np.ndarray) -> np.ndarray:
    scored = matches["evidence"] >= VITERBI
    bits = np.where(scored, np.maximum(matches["bits"], NOISE_BITS), -np.inf)
    return bits + PRIOR_BITS * np.maximum(matches["log_p"], LOWEST_LOG_P)


class Famnet(NetworkMethod):
    title = "famnet"
    Settings = FamnetSettings
    cost = Cost(0.3, 0.3)
    stages = ("profiles", "network")
    modes = ("balanced", "fast", "thorough")

    @staticmethod
    def departures(settings: FamnetSettings) -> str:
        return "In neither paper. A network shortlists families, and their profiles decide."

    @classmethod
    def require(cls, settings: FamnetSettings) -> None:
        ProfileHmms.require(settings)

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        """The best Viterbi score among the positives' profiles, plus the network's log odds."""
        for task, odds in super().score_tasks(training, tasks):
            library = task_profiles(training, task)
            pairs = no_matches((len(task.test), len(library)))
            pairs["family"] = np.arange(len(library))
            scored = library.score(
                training.sequences, task.test.repeat(len(library)), pairs.ravel()
            )
            yield task, scored["bits"].reshape(pairs.shape).max(1) + TASK_BITS * odds

    @property
    def profiles(self) -> ProfileSearch:
        """The search over the model's profiles."""
        assert self.components.profiles is not None
        return self.components.profiles

    def _shortlist(
        self, sequences: Packed, log_p: np.ndarray, excluded: np.ndarray | None
    ) -> np.ndarray:
        """Candidates with Viterbi scores. The list is as long as the doubt."""

        def score(matches: np.ndarray, wanted: np.ndarray) -> np.ndarray:
            matches = without(matches, excluded)
            wanted = wanted & (matches["family"] >= 0)
            matches[wanted] = self.profiles.score(sequences, wanted.nonzero()[0], matches[wanted])
            return matches

        first = network_matches(log_p, highest(log_p, min(FAVOURITES, self.settings.shortlist)))
        wanted = first["log_p"] >= first["log_p"][:, :1] - PLAUSIBLE
        rivals = np.nonzero(wanted & (np.arange(first.shape[1]) > 0))
        ungapped = self.profiles.ungapped(sequences, rivals[0], first["family"][rivals][:, None])
        wanted[rivals] = ungapped[:, 0] >= SCREEN_BITS
        first = score(first, wanted)
        typical = self.components.families.bits.to_numpy()[first["family"]]
        doubtful = np.flatnonzero((first["bits"] < CONVINCING * typical).all(1))

        listed = highest(log_p[doubtful], self.settings.shortlist)
        ungapped = self.profiles.ungapped(sequences, doubtful, listed)
        scored = np.where(first["evidence"] == VITERBI, first["family"], -1)[doubtful]
        ungapped[(listed[..., None] == scored[:, None]).any(2)] = -np.inf
        places = np.argsort(-ungapped, 1, kind="stable")[:, :SCREENED]  # ties go by the network
        families = np.zeros((len(log_p), places.shape[1]), np.int64)
        wanted = np.zeros(families.shape, bool)
        families[doubtful] = np.take_along_axis(listed, places, 1)
        wanted[doubtful] = np.take_along_axis(ungapped, places, 1) >= SCREEN_BITS
        return np.hstack([first, score(network_matches(log_p, families), wanted)])

    def _settle(self, sequences: Packed, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Choose by Viterbi scores, and leave near ties to HMMER."""
        rank = _rank(candidates)
        best, margin = best_of(candidates, rank)
        rows = np.flatnonzero((margin < NEAR_TIE) & (best["bits"] > WEAKEST_TIE))
        rivals = candidates[rows]
        close = rank[rows] > _rank(best[rows, None]) - NEAR_TIE
        tied = close & overlapping(rivals, best[rows])
        rivals[tied] = self.profiles.align(sequences, rows[tied.nonzero()[0]], rivals[tied])
        best[rows] = best_of(rivals, np.where(tied, _rank(rivals), -np.inf))[0]

        rows = np.flatnonzero(best["evidence"] == VITERBI)
        best[rows] = self.profiles.correct(sequences, rows, best[rows])
        return best, margin

    def _choose_hit(
        self, sequences: Packed, hits: np.ndarray, log_p: np.ndarray, excluded: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """HMMER's best hit; where it has none, the network's choice."""
        best, margin = best_of(hits, hits["bits"])
        guess = without(network_matches(log_p, log_p.argmax(1)[:, None]), excluded)[:, 0]
        rows = np.flatnonzero((best["family"] < 0) & (guess["family"] >= 0))
        scored = self.profiles.score(sequences, rows, guess[rows])
        best[rows] = self.profiles.correct(sequences, rows, scored)
        return best, margin

    def call(self, sequences: Packed, mode: str, excluded: np.ndarray | None = None) -> Calls:
        if mode == "fast":
            return super().call(sequences, mode, excluded)
        output = self.classifier.predict(sequences, excluded)
        if mode == "balanced":
            candidates = self._shortlist(sequences, output.log_p, excluded)
            best, margin = self._settle(sequences, candidates)
        else:
            candidates = without(self.profiles.search(sequences), excluded)
            best, margin = self._choose_hit(sequences, candidates, output.log_p, excluded)

        def ranking() -> np.ndarray:
            scored = np.where(candidates["evidence"] >= VITERBI, candidates["family"], -1)
            order = np.argsort(-_rank(candidates), 1, kind="stable")
            families = np.c_[best["family"], np.take_along_axis(scored, order, 1)]
            return ranked(families, output.log_p)

        features = profile_features(best, margin, sequences, self.components.families)
        return Calls(best, features | recognition(best, output), ranking)
