"""Profile HMMs: every family is searched with HMMER, and the highest bit score wins."""

import numpy as np

from famnet.datasets.tasks import Task
from famnet.hmm.align import find_muscle
from famnet.hmm.build import FamilyMembers, ProfileSettings, build
from famnet.hmm.library import Library
from famnet.methods.base import Calls, Cost, Method, Scored, TrainingInput
from famnet.methods.evidence import best_of, profile_features, ranked, without
from famnet.search.hmmer import UNFILTERED
from famnet.search.scores import ProfileSearch
from famnet.sequences.packed import Packed

# Most remote homologs fail HMMER's default filters. All but the clearest misses are scored.
REMOTE_FILTERS = UNFILTERED | {"F2": 0.2, "F3": 0.05}


def task_profiles(training: TrainingInput, task: Task) -> ProfileSearch:
    """A profile of all a task's positive training proteins, and one of each family among them."""
    rng, settings = np.random.default_rng(task.seed(training.seed)), training.settings
    positives = rng.permutation(np.unique(task.train[task.positive]))
    labels = training.labels[positives]
    groups = [positives[labels == family] for family in np.unique(labels)]
    built = []
    for rows in [positives, *groups] if len(groups) > 1 else groups:
        texts = list(map(training.sequences.text, np.sort(rows[: settings.max_aligned])))
        built.append(build(FamilyMembers(task.name, texts, False, []), settings.aligner))
    return ProfileSearch(Library.of([p.final for p in built], [p.columns for p in built]))


class ProfileHmms(Method):
    title = "pHMM"
    Settings = ProfileSettings
    cost = Cost(0, 25)
    stages = ("profiles",)
    modes = ("thorough",)

    @staticmethod
    def departures(settings: ProfileSettings) -> str:
        aligner = " Kalign aligns in place of MUSCLE 3.8." if settings.aligner == "kalign" else ""
        return (
            "pyhmmer stands in for HMMER 3.1, and the highest bit score wins, not the lowest "
            f"e-value. At most {settings.max_aligned:,} members of a family are aligned.{aligner}"
        )

    @classmethod
    def require(cls, settings: ProfileSettings) -> None:
        if settings.aligner == "muscle":
            find_muscle()

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        for task in tasks:
            tested = training.sequences.take(task.test)
            yield task, task_profiles(training, task).search(tested, **REMOTE_FILTERS)["bits"][:, 0]

    def call(self, sequences: Packed, mode: str, excluded: np.ndarray | None = None) -> Calls:
        assert self.components.profiles is not None
        hits = without(self.components.profiles.search(sequences), excluded)
        best, margin = best_of(hits, hits["bits"])
        features = profile_features(best, margin, sequences, self.components.families)
        return Calls(best, features, lambda: ranked(hits["family"]))
