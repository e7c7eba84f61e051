"""What the methods share that are one network."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from famnet.datasets.tasks import Task
from famnet.methods.base import Arrays, Calls, Components, Method, Scored, TrainingInput
from famnet.methods.evidence import network_features, ranked
from famnet.networks.examples import Emitter, Examples
from famnet.search.matches import NETWORK, no_matches
from famnet.sequences.packed import Packed
from famnet.support.devices import torch_threads

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier


def binary(training: TrainingInput, task: Task, **changes: Any) -> TrainingInput:
    """A task as two families, which are drawn equally often however rare the positives are."""
    return TrainingInput(
        training.sequences.take(task.train),
        task.positive.astype(np.int64),
        replace(training.settings, balance=1.0, **changes),
        task.seed(training.seed),
        training.device,
    )


def log_odds(classifier: "Classifier", sequences: Packed) -> np.ndarray:
    """The log odds of the second of two classes."""
    log_p = classifier.predict(sequences).log_p
    return log_p[:, 1] - log_p[:, 0]


class NetworkMethod(Method):
    """Unless a subclass says otherwise, the layers are those of `Settings.network`."""

    stages: ClassVar[tuple[str, ...]] = ("network",)

    def __init__(self, components: Components, settings: Any, device: str) -> None:
        super().__init__(components, settings, device)
        assert components.arrays is not None
        self.classifier = self.open(components.arrays, settings, device)

    @classmethod
    def open(cls, arrays: Arrays, settings: Any, device: str) -> "Classifier":
        from famnet.networks.classifier import Classifier

        return Classifier.of(arrays, settings, device)

    @classmethod
    def fit(cls, training: TrainingInput) -> Arrays:
        from famnet.networks import fitting

        families, profiles, emitter = training.families, training.profiles, None
        if profiles is not None and training.settings.emitted:
            emissions = (np.asarray(profiles.hmm(f).match_emissions)[1:] for f in range(families))
            emitter = Emitter.of(emissions, np.random.default_rng(training.seed))
        return fitting.fit(
            Examples(training.sequences, training.labels, families, emitter),
            training.settings,
            training.seed,
            training.device,
            training.checkpoint,
            Examples(*training.monitored, families) if training.monitored else None,
        )

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        for task in tasks:
            classifier = cls.open(
                cls.fit(binary(training, task)), training.settings, training.device
            )
            yield task, log_odds(classifier, training.sequences.take(task.test))

    @contextmanager
    def using(self, threads: int) -> Iterator[int]:
        with torch_threads(1):
            yield threads

    def call(self, sequences: Packed, mode: str, excluded: np.ndarray | None = None) -> Calls:
        sequences = sequences.without_repeats()  # a masked tail must not hide a match
        output = self.classifier.predict(sequences, excluded)
        best = no_matches(len(sequences))
        best["row"], best["family"], best["evidence"] = (
            np.arange(len(best)),
            output.log_p.argmax(1),
            NETWORK,
        )
        features = network_features(best, output, sequences, self.components.families)
        return Calls(best, features, lambda: ranked(best["family"][:, None], output.log_p))
