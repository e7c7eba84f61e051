"""What the methods share that are one network."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from famnet.methods.base import Arrays, Calls, Lesson, Method, Parts, Scored
from famnet.methods.evidence import network_features, network_matches, ranked
from famnet.networks.examples import Emitter, Examples
from famnet.runtime import torch_threads
from famnet.sequences.packed import Packed
from famnet.splits.tasks import Task

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier


def binary(lesson: Lesson, task: Task, **changes: Any) -> Lesson:
    """A task as two families, which are drawn equally often however rare the positives are."""
    return Lesson(
        lesson.sequences.take(task.train),
        task.positive.astype(np.int64),
        replace(lesson.settings, balance=1.0, **changes),
        task.seed(lesson.seed),
        lesson.device,
    )


def log_odds(classifier: "Classifier", sequences: Packed) -> np.ndarray:
    log_p = classifier.read(sequences).log_p
    return log_p[:, 1] - log_p[:, 0]


class NetworkMethod(Method):
    """Unless a subclass says otherwise, the layers are those of `Settings.network`."""

    stages: ClassVar[tuple[str, ...]] = ("network",)

    def __init__(self, parts: Parts, settings: Any, device: str) -> None:
        super().__init__(parts, settings, device)
        assert parts.network is not None
        self.classifier = self.open(parts.network, settings, device)

    @classmethod
    def open(cls, arrays: Arrays, settings: Any, device: str) -> "Classifier":
        from famnet.networks.classifier import Classifier

        return Classifier.of(arrays, settings, device)

    @classmethod
    def fit(cls, lesson: Lesson) -> Arrays:
        from famnet.networks import classifier

        families, profiles, emitter = lesson.families, lesson.profiles, None
        if profiles is not None and lesson.settings.emitted:
            emissions = (np.asarray(profiles.hmm(f).match_emissions)[1:] for f in range(families))
            emitter = Emitter.of(emissions, np.random.default_rng(lesson.seed))
        return classifier.fit(
            Examples(lesson.sequences, lesson.labels, families, emitter),
            lesson.settings,
            lesson.seed,
            lesson.device,
            lesson.checkpoint,
            Examples(*lesson.monitored, families) if lesson.monitored else None,
        )

    @classmethod
    def score_tasks(cls, lesson: Lesson, tasks: list[Task]) -> Scored:
        for task in tasks:
            classifier = cls.open(cls.fit(binary(lesson, task)), lesson.settings, lesson.device)
            yield task, log_odds(classifier, lesson.sequences.take(task.test))

    @contextmanager
    def using(self, threads: int) -> Iterator[int]:
        with torch_threads(1):
            yield threads

    def call(self, sequences: Packed, mode: str, hidden: np.ndarray | None = None) -> Calls:
        reading = self.classifier.read(sequences, hidden)
        best = network_matches(reading.log_p, reading.log_p.argmax(1)[:, None])[:, 0]
        features = network_features(best, reading, sequences, self.parts.families)
        return Calls(best, features, lambda: ranked(best["family"][:, None], reading.log_p))
