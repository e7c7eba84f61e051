"""DeepFam (Seo et al. 2018): a network of motif filters."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from famnet.methods.base import Cost
from famnet.methods.network import NetworkMethod
from famnet.networks.hyperparameters import TrainingSettings
from famnet.support.settings import setting


@dataclass(frozen=True, kw_only=True)
class MotifSettings(TrainingSettings):
    encoding: Literal["one_hot", "blosum"] = "one_hot"
    widths: tuple[int, ...] = setting((8, 12, 16, 20, 24, 28, 32, 36), min_length=1)
    filters: int = setting(250, ge=1)
    hidden: int = setting(2000, ge=1)
    dropout: float = setting(0.3, ge=0, lt=1)
    literal: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= min(self.widths) <= max(self.widths) <= self.length:
            raise ValueError("widths must lie between 1 and length")

    def network(self, outputs: int, frequencies: np.ndarray) -> Any:
        from famnet.networks.deepfam import AsPublished, Fused, LayerSizes

        sizes = LayerSizes(*(getattr(self, name) for name in LayerSizes._fields))
        return AsPublished(sizes, outputs) if self.literal else Fused(sizes, outputs, frequencies)


class DeepFam(NetworkMethod):
    title = "DeepFam"
    Settings = MotifSettings
    cost = Cost(0.4, 0.1)

    @staticmethod
    def departures(settings: MotifSettings) -> str:
        loss = "The loss is softmax cross-entropy, as in the authors' code, not Eq. 9."
        if settings.literal:
            return loss
        return (
            f"{loss} Proteins are scanned at their real length, in 8 and 16 bits, and each filter "
            "is standardised from its weights in place of the first batch norm."
        )
