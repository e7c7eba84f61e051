"""What a method is given, and what it must give."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from famnet.profiles.library import Library
from famnet.sequences.packed import Packed

MODES = "fast", "balanced", "thorough"


@dataclass(frozen=True)
class Parts:
    """The stages' products. `families` has what is typical of each family."""

    families: pd.DataFrame
    profiles: Library | None
    network: dict[str, np.ndarray] | None


class Calls(NamedTuple):
    """Each protein's best MATCH (family -1 if there is none), and the evidence for it.

    More of any feature is never worse: calibration relies on that. A negative `complexity`
    rules a call out.
    """

    matches: np.ndarray
    features: dict[str, np.ndarray]


class Method(ABC):
    title: ClassVar[str]
    Settings: ClassVar[type]
    stages: ClassVar[tuple[str, ...]]  # of profiles and network
    modes: ClassVar[tuple[str, ...]]  # the default first

    def __init__(self, parts: Parts, settings: Any, device: str) -> None:
        self.parts, self.settings, self.device = parts, settings, device

    @staticmethod
    @abstractmethod
    def departures(settings: Any) -> str:
        """How this differs from the published method, for the report."""

    @staticmethod
    def fit_network(
        sequences: Packed,
        labels: np.ndarray,
        profiles: Library | None,
        settings: Any,
        seed: int,
        device: str,
    ) -> dict[str, np.ndarray]:
        """The `network` stage: named arrays, with the loss curve as `loss`."""
        raise NotImplementedError("this method has no network stage")

    @abstractmethod
    def call(self, sequences: Packed, mode: str, hidden: np.ndarray | None = None) -> Calls:
        """Protein i is scored as if the family `hidden[i]`, unless that is -1, did not exist."""
