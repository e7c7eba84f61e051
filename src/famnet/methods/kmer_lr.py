"""The DeepFam paper's first baseline: logistic regression on a protein's k-mers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from famnet.methods.base import Arrays, Cost, TrainingInput
from famnet.methods.network import NetworkMethod
from famnet.networks.examples import Examples
from famnet.networks.hyperparameters import LoopSettings
from famnet.sequences.alphabet import UNKNOWN
from famnet.support.errors import FamnetError
from famnet.support.settings import setting

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier

SYMBOLS = UNKNOWN + 1  # B, Z and J count as X
MOST_WEIGHTS = 1 << 30  # 16 GB, with their gradients and Adam's averages


@dataclass(frozen=True, kw_only=True)
class KmerSettings(LoopSettings):
    examples_per_family: ClassVar[int] = 0
    min_examples: ClassVar[int] = 200_000  # a small dataset needs more than 20 epochs
    min_epochs: ClassVar[int] = 20

    epochs: int | None = setting(None, ge=1)
    k: int = setting(3, ge=1, le=5)
    features: Literal["counts", "frequencies"] = "counts"
    schedule: Literal["constant", "cosine"] = "cosine"
    l2: float = setting(0.00005, ge=0)
    label_smoothing: float = setting(0.1, ge=0, lt=1)


def _network(settings: KmerSettings, families: int) -> Any:
    from famnet.networks.linear import KmerLinear

    if (weights := SYMBOLS**settings.k * families) > MOST_WEIGHTS:
        raise FamnetError(
            f"k = {settings.k} with {families:,} families needs {weights:,} weights, and the limit "
            f"is {MOST_WEIGHTS:,}; lower k"
        )
    return KmerLinear(settings.k, SYMBOLS, settings.features == "frequencies", families)


class KmerRegression(NetworkMethod):
    title = "k-mer LR"
    Settings = KmerSettings
    cost = Cost(0.8, 0.1)

    @staticmethod
    def departures(settings: KmerSettings) -> str:
        counts = "counts, as in the authors' code, not Eq. 10's frequencies"
        features = counts if settings.features == "counts" else "Eq. 10's frequencies"
        return (
            f"The features are {settings.k}-mer {features}, and B, Z, J, U and O count as X. L2 is "
            f"{settings.l2:g} (the paper's is 0.0005), labels are smoothed by "
            f"{settings.label_smoothing:g}, and the schedule is {settings.schedule}."
        )

    @classmethod
    def fit(cls, training: TrainingInput) -> Arrays:
        import torch

        from famnet.networks.trainer import Trainer

        network = _network(training.settings, training.families)
        trainer = Trainer(network, training.settings, torch.device(training.device))
        examples = Examples(training.sequences, training.labels, training.families)
        return trainer.fit(examples, training.seed, training.checkpoint)

    @classmethod
    def open(cls, arrays: Arrays, settings: KmerSettings, device: str) -> "Classifier":
        from famnet.networks.classifier import Classifier
        from famnet.networks.restoring import restored

        families = len(arrays["network.bias"])
        network = restored(lambda: _network(settings, families), arrays, device)
        return Classifier(lambda *batch: (None, network(*batch)), families, device)
