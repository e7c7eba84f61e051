"""What the methods share that are logistic regression on one vector for each protein."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from famnet.methods.base import Arrays, Lesson
from famnet.networks.examples import Vectors
from famnet.networks.settings import LoopSettings
from famnet.settings import setting

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier


@dataclass(frozen=True, kw_only=True)
class HeadSettings(LoopSettings):
    epochs: int | None = setting(None, ge=1)
    schedule: Literal["constant", "cosine"] = "cosine"
    shrinkage: float = setting(0.1, ge=0, le=1)


def fit_head(lesson: Lesson, vectors: np.ndarray, classes: np.ndarray) -> Arrays:
    """What varies within `classes` is given less weight."""
    import torch

    from famnet.networks.linear import OverVectors
    from famnet.networks.training import Trainer

    network = OverVectors(vectors.shape[1], lesson.families)
    network.whiten(vectors, classes, lesson.settings.shrinkage)
    trainer = Trainer(network, lesson.settings, torch.device(lesson.device))
    examples = Vectors(vectors, lesson.labels, lesson.families)
    return trainer.fit(examples, lesson.seed, lesson.checkpoint)


def head(arrays: Arrays, device: str) -> Any:
    from famnet.networks.classifier import restored
    from famnet.networks.linear import OverVectors

    return restored(lambda: OverVectors(*arrays["network.weight"].shape), arrays, device)


def open_head(arrays: Arrays, vectors_of: Callable[..., Any], device: str) -> "Classifier":
    """`vectors_of(codes, offsets)` takes and gives tensors on the device."""
    from famnet.networks.classifier import Classifier

    network = head(arrays, device)
    return Classifier(lambda *batch: (None, network(vectors_of(*batch))), len(network.bias), device)
