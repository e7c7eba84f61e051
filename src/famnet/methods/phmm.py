"""Profile HMMs: every family is searched, and HMMER's best hit wins."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from famnet.datasets.tasks import Task
from famnet.hmm.align import find_muscle
from famnet.hmm.build import ProfileSettings
from famnet.hmm.library import Library, read_binary
from famnet.methods.base import Calls, Cost, Method, Scored, TrainingInput
from famnet.methods.domain_table import Regions, calls_of, regions_of
from famnet.methods.family_profile import FamilyMembers, family_profile
from famnet.search.digital import digital, search_profile
from famnet.search.domains import UNFILTERED, hmmer_domains, strongest, viterbi_domains
from famnet.search.engine import screen_for
from famnet.search.matches import HMMER, no_matches
from famnet.search.screen import Pairs, Screen, Targets, lowest_forward
from famnet.sequences.packed import Packed

# Most remote homologs fail HMMER's default filters. All but the clearest misses are scored.
REMOTE_FILTERS = UNFILTERED | {"F2": 0.2, "F3": 0.05}
WINNER_BITS = 1e6  # puts HMMER's best hit before all other domains


@dataclass(frozen=True, kw_only=True)
class PhmmSettings(ProfileSettings):
    rank_by: Literal["bits", "evalue"] = "bits"
    screen: bool = True


def build_task_profiles(training: TrainingInput, task: Task) -> list[bytes]:
    """A profile of all a task's positive training proteins, and one of each family among them."""
    rng = np.random.default_rng(task.seed(training.seed))
    positives = rng.permutation(np.unique(task.train[task.positive]))
    labels = training.labels[positives]
    groups = [positives[labels == family] for family in np.unique(labels)]
    # A superfamily's members need not resemble each other, so none of them is odd.
    settings = replace(training.settings, profile_rule="hmmbuild")
    members = (
        FamilyMembers(task.name, "", training.sequences.take(rows), np.zeros(len(rows), bool))
        for rows in ([positives, *groups] if len(groups) > 1 else groups)
    )
    return [family_profile(group, settings).final[0] for group in members]


def task_profiles(training: TrainingInput, task: Task) -> tuple[Library, np.ndarray]:
    """A task's profiles, and for each training protein that of its family, or -1."""
    built = training.task_profiles
    hmms = built[task.name] if built else build_task_profiles(training, task)
    labels = training.labels[task.train]
    families = np.searchsorted(np.unique(labels[task.positive]), labels)
    return Library.of(hmms, read_binary), np.where(task.positive, families + (len(hmms) > 1), -1)


class ProfileHmms(Method):
    title = "pHMM"
    Settings = PhmmSettings
    cost = Cost(0, 4)
    stages = ("profiles",)
    modes = profile_modes = ("thorough",)

    @staticmethod
    def departures(settings: PhmmSettings) -> str:
        changes = {
            "Kalign aligns in place of MUSCLE 3.8 (aligner: muscle)": settings.aligner == "kalign",
            f"at most {settings.max_aligned:,} members are aligned (max_aligned)": True,
            "odd members and unshared ends are left out, and profiles are flatter (profile_rule: "
            "hmmbuild)": settings.profile_rule == "shared",
            "the highest score wins, not the lowest e-value (rank_by: evalue)": settings.rank_by
            == "bits",
            "screens rule pairs out before HMMER (screen: false)": settings.screen,
        }
        listed = "; ".join(text for text, applies in changes.items() if applies)
        return (
            f"pyhmmer stands in for HMMER 3.1. Each setting named restores the paper's: {listed}."
        )

    @classmethod
    def require(cls, settings: ProfileSettings) -> None:
        if settings.aligner == "muscle":
            find_muscle()

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        for task in tasks:
            library, scores = task_profiles(training, task)[0], np.full(len(task.test), -np.inf)
            tested = [digital(k, training.sequences.text(row)) for k, row in enumerate(task.test)]
            for number in range(len(library)):
                for hit in search_profile(library.hmm(number), tested, **REMOTE_FILTERS):
                    scores[int(hit.name)] = max(scores[int(hit.name)], hit.score)
            yield task, scores

    @cached_property
    def _screen(self) -> Screen:
        library = self.components.library
        return screen_for(library, 0, 1) if self.settings.screen else Screen(library, 0, None)

    def _best_hits(
        self, sequences: Packed, candidates: np.ndarray, forward: np.ndarray
    ) -> np.ndarray:
        """HMMER gets each protein's likeliest family, and then those that could still beat it."""
        library, rows = self.components.library, candidates["row"]
        best, waiting = no_matches(len(sequences)), np.lexsort((-forward, rows))
        # An e-value also depends on the profile, so by e-value a lower score can win.
        slack = 10 * (self.settings.rank_by == "evalue")
        for everyone_left in False, False, True:
            tried = everyone_left | (np.diff(rows[waiting], prepend=-1) != 0)
            hits = hmmer_domains(library, sequences, candidates[waiting[tried]], whole=True)
            hits = np.r_[hits[hits["evidence"] == HMMER], best[best["family"] >= 0]]
            hits = hits[np.lexsort((-hits["bits"], hits["evalue"] * bool(slack), hits["row"]))]
            hits = hits[np.diff(hits["row"], prepend=-1) != 0]
            best[hits["row"]], waiting = hits, waiting[~tried]
            waiting = waiting[
                forward[waiting] >= lowest_forward(best["bits"][rows[waiting]] - slack)
            ]
        return best

    def _search(self, sequences: Packed) -> tuple[Regions, np.ndarray]:
        """The regions, and HMMER's best hit in each protein."""
        targets, screen = Targets(sequences), self._screen
        pairs = Pairs.join(
            screen.candidates(block, targets, scored=True) for block in screen.blocks
        )
        domains = viterbi_domains(screen.library, sequences, pairs.profiles, pairs.rows)
        candidates = strongest(
            self.components.with_families(domains), "profile", "row"
        )  # in the order of the pairs
        best = self._best_hits(sequences, candidates, pairs.bits)
        winners = candidates[candidates["profile"] == best["profile"][candidates["row"]]]
        domains = np.r_[winners, domains[best["family"][domains["row"]] >= 0]]
        prior = WINNER_BITS * (np.arange(len(domains)) < len(winners))
        return regions_of(domains, prior, sequences, None), best[winners["row"]]

    def candidates(self, sequences: Packed, mode: str) -> np.ndarray:
        return self._search(sequences)[0].domains

    def call(self, sequences: Packed, mode: str, excluded: np.ndarray | None = None) -> Calls:
        regions, hits = self._search(sequences)
        calls = calls_of(regions, sequences, self.components)
        calls.matches[hits["row"]] = hits
        return calls
