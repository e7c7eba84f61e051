"""The default method: a network shortlists families, and their profile HMMs decide."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from famnet.datasets.tasks import Task
from famnet.hmm.build import ProfileSettings
from famnet.methods.base import Calls, Cost, Scored, TrainingInput
from famnet.methods.deepfam import MotifSettings
from famnet.methods.domain_table import Regions, calls_of, regions_of, screened_domains
from famnet.methods.evidence import highest
from famnet.methods.network import NetworkMethod, binary
from famnet.methods.phmm import ProfileHmms, task_profiles
from famnet.search.domains import all_viterbi_domains, strongest, viterbi_domains
from famnet.search.engine import screen_for
from famnet.search.screen import SAMPLED, Screen
from famnet.sequences.packed import Packed
from famnet.support.settings import setting

PRIOR_BITS = 0.5  # what one nat of the network's log probability is worth
LOWEST_LOG_P = -20.0
PLAUSIBLE = 10.0  # nats: a family further behind the network's first choice is skipped
CONVINCING = 0.4  # of the family's typical score; below it the protein is screened
CONVINCING_BITS = 50.0
ROOM = 50  # residues beside a convincing domain, in which the screen looks for more
SCREEN_BITS = 100.0  # sets the bars of the screen of `balanced`; most weaker hits pass them too
# A fully trained network misses little. So where the screen would take most of the time, it reads
# only the best third of each profile.
SPARSE_PERIOD = 3 * SAMPLED
SPARSE_FROM_COLUMNS = 100_000
TASK_BITS = 0.5  # what one nat of the network's log odds is worth in a remote-homology task


@dataclass(frozen=True, kw_only=True)
class FamnetSettings(MotifSettings, ProfileSettings):
    # The screen finds what a briefly trained network misses, so large models need not train long.
    max_examples: ClassVar[float] = 4_000_000
    min_epochs: ClassVar[int] = 1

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
    shortlist: int = setting(4, ge=1)


class Famnet(NetworkMethod):
    title = "famnet"
    Settings = FamnetSettings
    cost = Cost(0.3, 0.3)
    stages = ("profiles", "network")
    modes = ("balanced", "fast", "thorough")
    profile_modes = ("balanced", "thorough")

    @staticmethod
    def departures(settings: FamnetSettings) -> str:
        return "A network shortlists families, and their profiles decide."

    @classmethod
    def require(cls, settings: FamnetSettings) -> None:
        ProfileHmms.require(settings)

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        """The best Viterbi score among the positives' profiles, plus the network's log odds."""
        for task in tasks:
            library, sources = task_profiles(training, task)
            tested = training.sequences.take(task.test)
            odds = cls.task_odds(
                replace(binary(training, task), profiles=library, sources=sources), tested
            )
            domains = all_viterbi_domains(library, tested)
            yield task, strongest(domains, "row")["bits"] + TASK_BITS * odds

    @cached_property
    def _screens(self) -> dict[str, Screen]:
        library, settings = self.components.library, self.settings
        wanted = settings.examples_per_family * len(self.components.families)
        fully_trained = settings.epochs is None and wanted <= settings.max_examples
        # With hmmbuild's rule, the best columns can be those of one odd member.
        trimmed = settings.profile_rule == "shared"
        sparse = fully_trained and trimmed and library.offsets[-1] >= SPARSE_FROM_COLUMNS
        return {
            "balanced": screen_for(library, SCREEN_BITS, 1, SPARSE_PERIOD if sparse else SAMPLED),
            "thorough": screen_for(library, 0, 1),
        }

    def _domains(self, sequences: Packed, log_p: np.ndarray, mode: str) -> np.ndarray:
        """The network's favourites are aligned, and what they leave in doubt is screened."""
        library, rows = self.components.library, np.arange(len(sequences))
        assert self.components.profiles is not None
        favourites = highest(log_p, self.settings.shortlist)
        first = viterbi_domains(library, sequences, favourites[:, 0], rows)
        best = strongest(first, "row")
        typical = self.components.profiles.bits.to_numpy()[best["profile"]]
        settled = best["bits"] >= np.maximum(CONVINCING * typical, CONVINCING_BITS)

        chances = np.take_along_axis(log_p, favourites, 1)
        owners, places = np.nonzero(
            settled[:, None] & (chances[:, 1:] >= chances[:, :1] - PLAUSIBLE)
        )
        reach = library.lengths[families := favourites[owners, places + 1]]
        rivals = viterbi_domains(
            library,
            sequences,
            families,
            owners,
            best["start"][owners] - reach,
            best["stop"][owners] + reach,
        )

        # A settled protein has a stretch before its domain and one after; any other is one stretch.
        start, stop = (best[end] * (settled & (mode == "balanced")) for end in ("start", "stop"))
        low, high = np.c_[0 * start, stop].ravel(), np.c_[start, sequences.lengths].ravel()
        wanted = (high - low >= ROOM) | (high - low == sequences.lengths.repeat(2))
        screened = screened_domains(
            self._screens[mode], sequences, rows.repeat(2)[wanted], low[wanted], high[wanted]
        )
        return self.components.with_families(np.r_[first, rivals, screened])

    def _regions(self, sequences: Packed, mode: str) -> tuple[Regions, np.ndarray]:
        """All candidate domains, ranked and grouped, and the network's log probabilities."""
        log_p = self.classifier.predict(sequences.without_repeats()).log_p
        domains = self._domains(sequences, log_p, mode)
        prior = PRIOR_BITS * np.maximum(log_p[domains["row"], domains["family"]], LOWEST_LOG_P)
        return regions_of(domains, prior, sequences, self.components.members), log_p

    def candidates(self, sequences: Packed, mode: str) -> np.ndarray:
        return self._regions(sequences, mode)[0].domains

    def call(self, sequences: Packed, mode: str, excluded: np.ndarray | None = None) -> Calls:
        if mode == "fast":
            return super().call(sequences, mode, excluded)
        regions, log_p = self._regions(sequences, mode)
        return calls_of(regions, sequences, self.components, log_p)
