"""A network's settings, apart from its code so that reading them does not import torch."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from famnet.profiles.settings import ProfileSettings
from famnet.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class LoopSettings(Settings):
    """Of the training loop. The defaults are the DeepFam paper's."""

    optimiser: ClassVar[Literal["adam", "rmsprop"]] = "adam"
    # If `epochs` is None: examples per family, and the fewest examples and epochs in all.
    following: ClassVar[tuple[int, int, int]] = 3000, 100_000, 5

    epochs: int | None = setting(20, ge=1)
    batch_size: int = setting(100, ge=2)
    learning_rate: float = setting(0.001, gt=0)
    schedule: Literal["constant", "cosine"] = "constant"
    l2: float = setting(0.0005, ge=0)
    label_smoothing: float = setting(0.0, ge=0, lt=1)
    balance: float = setting(0.0, ge=0, le=1)

    def epochs_for(self, proteins: int, families: int) -> int:
        """Families, not proteins, are what must be learned: each gets about as many examples."""
        per_family, fewest_examples, fewest_epochs = self.following
        examples = max(per_family * families, fewest_examples)
        return self.epochs or max(fewest_epochs, math.ceil(examples / proteins))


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

    def network(self, outputs: int, frequencies: np.ndarray) -> Any:
        """The untrained layers. `frequencies` are the letters' in the training proteins."""
        raise NotImplementedError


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
        from famnet.networks.motifs import Fused, Literal

        return Literal(self, outputs) if self.literal else Fused(self, outputs, frequencies)
