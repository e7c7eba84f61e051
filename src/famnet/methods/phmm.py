"""Profile HMMs: every family is searched with HMMER, and the highest bit score wins."""

import numpy as np

from famnet.methods.base import Calls, Cost, Lesson, Method, Scored
from famnet.methods.evidence import best_of, profile_features, ranked, without
from famnet.profiles.align import find_muscle
from famnet.profiles.build import Members, build
from famnet.profiles.hmmer import UNFILTERED
from famnet.profiles.library import Library
from famnet.profiles.settings import ProfileSettings
from famnet.sequences.packed import Packed
from famnet.splits.tasks import Task

# Most remote homologs fail HMMER's default filters. All but the clearest misses are scored.
REMOTE_FILTERS = UNFILTERED | {"F2": 0.2, "F3": 0.05}


def task_profiles(lesson: Lesson, task: Task) -> Library:
    """A profile of all a task's positive training proteins, and one of each family among them."""
    rng, settings = np.random.default_rng(task.seed(lesson.seed)), lesson.settings
    positives = rng.permutation(np.unique(task.train[task.positive]))
    labels = lesson.labels[positives]
    groups = [positives[labels == family] for family in np.unique(labels)]
    built = []
    for rows in [positives, *groups] if len(groups) > 1 else groups:
        texts = list(map(lesson.sequences.text, np.sort(rows[: settings.max_aligned])))
        built.append(build(Members(task.name, texts, False, []), settings.aligner))
    return Library.of([own.final for own in built], [own.columns for own in built])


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
    def score_tasks(cls, lesson: Lesson, tasks: list[Task]) -> Scored:
        for task in tasks:
            tested = lesson.sequences.take(task.test)
            yield task, task_profiles(lesson, task).search(tested, **REMOTE_FILTERS)["bits"][:, 0]

    def call(self, sequences: Packed, mode: str, hidden: np.ndarray | None = None) -> Calls:
        assert self.parts.profiles is not None
        hits = without(self.parts.profiles.search(sequences), hidden)
        best, margin = best_of(hits, hits["bits"])
        features = profile_features(best, margin, sequences, self.parts.families)
        return Calls(best, features, lambda: ranked(hits["family"]))
