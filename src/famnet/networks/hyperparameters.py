"""A network's settings, apart from its code so that reading them does not import torch."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from famnet.hmm.build import ProfileSettings
from famnet.support.settings import Settings, setting

LOSS_CURVES = "loss", "monitored_loss"  # among the arrays that training gives


@dataclass(frozen=True, kw_only=True)
class LoopSettings(Settings):
    """Of the training loop. The defaults are the DeepFam paper's."""

    optimiser: ClassVar[Literal["adam", "rmsprop"]] = "adam"
    # These set the length of training when `epochs` is None.
    examples_per_family: ClassVar[int] = 3000
    min_examples: ClassVar[int] = 100_000
    max_examples: ClassVar[float] = math.inf
    min_epochs: ClassVar[int] = 5

    epochs: int | None = setting(20, ge=1)
    batch_size: int = setting(100, ge=2)
    learning_rate: float = setting(0.001, gt=0)
    schedule: Literal["constant", "cosine"] = "constant"
    l2: float = setting(0.0005, ge=0)
    label_smoothing: float = setting(0.0, ge=0, lt=1)
    balance: float = setting(0.0, ge=0, le=1)

    def epochs_for(self, proteins: int, families: int) -> int:
        """`epochs`, or else enough to show each family `examples_per_family` times."""
        examples = min(
            max(self.examples_per_family * families, self.min_examples), self.max_examples
        )
        return self.epochs or max(self.min_epochs, math.ceil(examples / proteins))


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(LoopSettings):
    """Of a network that reads residues, whose examples can be varied."""

    truncates: ClassVar[bool] = False  # reads only the first `length` residues

    length: int = setting(1000, ge=1)
    substitutions: float = setting(0.0, ge=0, le=1)
    crops: float = setting(0.0, ge=0, le=1)
    emitted: float = setting(0.0, ge=0, le=1)
    decoys: float = setting(0.0, ge=0, lt=1)

    def __post_init__(self) -> None:
        if self.emitted and not isinstance(self, ProfileSettings):
            raise ValueError("emitted needs profiles, and this method builds none")

    def outputs(self, families: int) -> int:
        """One for each family, and one for decoys if there are any."""
        return families + (self.decoys > 0)

    def network(self, outputs: int, frequencies: np.ndarray) -> Any:
        """The untrained layers. `frequencies` are the letters' in the training proteins."""
        raise NotImplementedError
