"""ConvRes (doi:10.21203/rs.2.15388/v1): physicochemical properties through Inception and ResNet."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from famnet.datasets.tasks import Task
from famnet.methods.base import Cost, Scored, TrainingInput
from famnet.methods.network import NetworkMethod, binary, log_odds
from famnet.networks.examples import Examples
from famnet.networks.hyperparameters import TrainingSettings
from famnet.support.settings import setting


@dataclass(frozen=True, kw_only=True)
class ConvResSettings(TrainingSettings):
    truncates: ClassVar[bool] = True

    epochs: int | None = setting(150, ge=1)
    batch_size: int = setting(32, ge=2)
    schedule: Literal["constant", "cosine"] = "cosine"
    l2: float = setting(0.0, ge=0)
    length: int = setting(400, ge=1)
    widths: tuple[int, ...] = setting((1, 3, 5, 9, 15, 21), min_length=1)
    filters: int = setting(16, ge=1)
    together: int = setting(8, ge=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(width > 0 and width % 2 for width in self.widths):
            raise ValueError("widths must be odd")

    def network(self, outputs: int, frequencies: np.ndarray) -> Any:
        from famnet.networks.convres import ConvRes

        return ConvRes(tuple(self.widths), self.filters, self.length, outputs)


class ConvRes(NetworkMethod):
    title = "ConvRes"
    Settings = ConvResSettings
    cost = Cost(2.5, 1)

    @staticmethod
    def departures(settings: ConvResSettings) -> str:
        varied = settings.substitutions or settings.crops
        return (
            "The paper leaves open the scaling of the properties (standardised here), the filters "
            f"of each width ({settings.filters}), the optimiser (Adam, with a {settings.schedule} "
            f"rate) and the batch ({settings.batch_size}). In a task, positives are drawn as often "
            "as negatives."
        ) + (" Examples are mutated and cropped, as the paper's are not." if varied else "")

    @classmethod
    def tasks_at_once(cls, training: TrainingInput) -> int:
        """One small batch leaves most of a GPU idle."""
        return training.settings.together if training.device == "cuda" else 1

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        from famnet.networks.classifier import Classifier
        from famnet.networks.fitting import trainer_for
        from famnet.networks.trainer import seeded, take_turns

        device, networks, trainings = training.device, [], []
        for two_class in (binary(training, task) for task in tasks):
            examples = Examples(two_class.sequences, two_class.labels, 2)
            with seeded(two_class.seed, device):
                trainer = trainer_for(examples, two_class.settings, device)
            networks.append(trainer.network)
            trainings.append(trainer.steps(examples, two_class.seed))
        take_turns(trainings, device)
        for task, network in zip(tasks, networks, strict=True):
            classifier = Classifier(network.inference(), 2, device, training.settings.length, True)
            yield task, log_odds(classifier, training.sequences.take(task.test))
