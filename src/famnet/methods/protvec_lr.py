"""The DeepFam paper's second baseline: logistic regression on sums of ProtVec's 3-mer vectors."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from famnet.datasets.protvec import read_protvec
from famnet.methods.base import Arrays, Cost, TrainingInput
from famnet.methods.linear_head import HeadSettings, fit_head, open_head
from famnet.methods.network import NetworkMethod
from famnet.sequences.packed import SYMBOLS
from famnet.support.settings import setting

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier


@dataclass(frozen=True, kw_only=True)
class ProtVecSettings(HeadSettings):
    vectors: str | None = None
    learning_rate: float = setting(0.01, gt=0)
    l2: float = setting(0.0002, ge=0)


def _sums(table: Any, codes: Any, offsets: Any) -> Any:
    from famnet.networks.linear import word_sums, words

    return word_sums(table, *words(codes, offsets, 3, SYMBOLS))


class ProtVecRegression(NetworkMethod):
    title = "ProtVec LR"
    Settings = ProtVecSettings
    cost = Cost(0.03, 0.03)
    downloads: ClassVar[dict[str, str]] = {"vectors": "protvec"}

    @staticmethod
    def departures(settings: ProtVecSettings) -> str:
        return (
            "The sums are whitened, which leaves the model linear and lets it converge. L2 "
            f"({settings.l2:g}) acts on the whitened features, and the schedule is "
            f"{settings.schedule}."
        )

    @classmethod
    def fit(cls, training: TrainingInput) -> Arrays:
        import torch

        from famnet.networks.classifier import batches

        table = torch.from_numpy(read_protvec(training.settings.vectors))
        sums = torch.empty(len(training.labels), table.shape[1])
        for rows, codes, offsets in batches(training.sequences, table.device):
            sums[rows] = _sums(table, codes, offsets)
        return fit_head(training, sums.numpy(), np.zeros(len(sums))) | {"vectors": table.numpy()}

    @classmethod
    def fit_trial(cls, training: TrainingInput) -> Arrays:
        return fit_head(training, np.eye(len(training.labels), dtype=np.float32), training.labels)

    @classmethod
    def open(cls, arrays: Arrays, settings: ProtVecSettings, device: str) -> "Classifier":
        import torch

        table = torch.from_numpy(arrays["vectors"]).to(device)
        return open_head(arrays, partial(_sums, table), device)
