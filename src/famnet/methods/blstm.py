"""The network of ProDec-BLSTM (Li et al. 2017), which the ConvRes paper compares itself with."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from famnet.methods.base import Cost
from famnet.methods.network import NetworkMethod
from famnet.networks.hyperparameters import TrainingSettings
from famnet.support.settings import setting


@dataclass(frozen=True, kw_only=True)
class BlstmSettings(TrainingSettings):
    optimiser: ClassVar[Literal["adam", "rmsprop"]] = "rmsprop"
    truncates: ClassVar[bool] = True

    epochs: int | None = setting(150, ge=1)
    batch_size: int = setting(32, ge=2)
    l2: float = setting(0.0, ge=0)
    length: int = setting(400, ge=1)
    cells: int = setting(50, ge=1)
    dropout: float = setting(0.2, ge=0, lt=1)

    def network(self, outputs: int, frequencies: np.ndarray) -> Any:
        from famnet.networks import blstm

        return blstm.Blstm(self.cells, self.dropout, self.length, outputs)


class Blstm(NetworkMethod):
    title = "BLSTM"
    Settings = BlstmSettings
    cost = Cost(2, 0.5)

    @staticmethod
    def departures(settings: BlstmSettings) -> str:
        return (
            "ProDec-BLSTM's network without its PSI-BLAST pseudo-proteins, as in the ConvRes "
            "paper's Fig. 3. The last epoch is scored, not the one that does best on the test set."
        )
