"""What the methods share that are one network."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from famnet.datasets.tasks import Task
from famnet.methods.base import Arrays, Calls, Components, Method, Scored, TrainingInput
from famnet.methods.evidence import network_features, ranked
from famnet.networks.examples import Emitter, Examples
from famnet.search.matches import NETWORK, no_matches
from famnet.sequences.alphabet import RESIDUES
from famnet.sequences.packed import Packed
from famnet.support.devices import fall_back, fault_of, pick_device, torch_threads

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier

# Enough steps to capture a CUDA graph. Each device has its own random numbers and rounding, so
# there is no dropout and the weights hardly move.
TRIAL_SETTINGS = {"epochs": 3, "batch_size": 6, "learning_rate": 1e-7, "dropout": 0.0}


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
    def fit_trial(cls, training: TrainingInput) -> Arrays:
        """`fit` for the tiny case that tests a GPU, which has no files and no embeddings."""
        return cls.fit(training)

    @classmethod
    def _trial(cls, settings: Any, arrays: Arrays | None, device: str) -> np.ndarray:
        """The losses of a tiny training, or a trained network's probabilities for a tiny input."""
        rng = np.random.default_rng(0)
        sequences = Packed.of(["".join(rng.choice(list(RESIDUES), 40 + k)) for k in range(12)])
        if arrays is not None:
            return np.exp(cls.open(arrays, settings, device).predict(sequences).log_p)
        small = {name: value for name, value in TRIAL_SETTINGS.items() if hasattr(settings, name)}
        labels, settings = np.arange(len(sequences)) % 2, replace(settings, **small)
        return cls.fit_trial(TrainingInput(sequences, labels, settings, 0, device))["loss"]

    @classmethod
    def trusted_device(cls, wanted: str, settings: Any, arrays: Arrays | None = None) -> str:
        if pick_device(wanted) == "cpu":
            return "cpu"
        if getattr(settings, "literal", None) is False:
            from famnet.networks.scan_trial import scan_device

            if scan_device(wanted) == "cpu":
                return "cpu"
        if not (fault := fault_of(partial(cls._trial, settings, arrays))):
            return "cuda"
        work = "training" if arrays is None else "prediction"
        fall_back(wanted, f"the GPU failed a test of {cls.title}'s {work}: {fault}", "the CPU")
        return "cpu"

    @classmethod
    def fit(cls, training: TrainingInput) -> Arrays:
        from famnet.networks import fitting

        families, profiles, emitter = training.families, training.profiles, None
        if profiles is not None and training.settings.emitted:
            hmms = map(profiles.hmm, range(len(profiles)))
            emissions = (np.asarray(hmm.match_emissions)[1:] for hmm in hmms)
            emitter = Emitter.of(emissions, np.random.default_rng(training.seed))
        return fitting.fit(
            Examples(training.sequences, training.labels, families, emitter, training.sources),
            training.settings,
            training.seed,
            training.device,
            training.checkpoint,
            Examples(*training.monitored, families) if training.monitored else None,
        )

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        for task in tasks:
            yield task, cls.task_odds(binary(training, task), training.sequences.take(task.test))

    @classmethod
    def task_odds(cls, training: TrainingInput, tested: Packed) -> np.ndarray:
        """Train on a task's two classes, and give each tested protein's log odds."""
        return log_odds(cls.open(cls.fit(training), training.settings, training.device), tested)

    @contextmanager
    def using(self, threads: int) -> Iterator[int]:
        with torch_threads(1):
            yield threads

    def call(self, sequences: Packed, mode: str, excluded: np.ndarray | None = None) -> Calls:
        sequences = sequences.without_repeats()  # a masked tail must not hide a match
        output = self.classifier.predict(sequences, excluded)
        best = no_matches(len(sequences))
        best["row"] = np.arange(len(best))
        best["family"] = output.log_p.argmax(1)
        best["evidence"] = NETWORK
        features = network_features(best, output, sequences, self.components.families)
        return Calls(best, features, lambda: ranked(best["family"][:, None], output.log_p))
