"""What the methods share that are logistic regression on one vector for each protein."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from famnet.methods.base import Arrays, TrainingInput
from famnet.networks.examples import Embeddings
from famnet.networks.hyperparameters import LoopSettings
from famnet.support.settings import setting

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier


@dataclass(frozen=True, kw_only=True)
class HeadSettings(LoopSettings):
    epochs: int | None = setting(None, ge=1)
    schedule: Literal["constant", "cosine"] = "cosine"
    shrinkage: float = setting(0.1, ge=0, le=1)


def fit_head(training: TrainingInput, vectors: np.ndarray, classes: np.ndarray) -> Arrays:
    """What varies within `classes` is given less weight."""
    import torch

    from famnet.networks.linear import EmbeddingLinear, whitening
    from famnet.networks.trainer import Trainer

    network = EmbeddingLinear(vectors.shape[1], training.families)
    network.centre, network.basis = whitening(vectors, classes, training.settings.shrinkage)
    trainer = Trainer(network, training.settings, torch.device(training.device))
    examples = Embeddings(vectors, training.labels, training.families)
    return trainer.fit(examples, training.seed, training.checkpoint)


def open_head(arrays: Arrays, vectors_of: Callable[..., Any], device: str) -> "Classifier":
    """`vectors_of(codes, offsets)` takes and gives tensors on the device."""
    from famnet.networks.classifier import Classifier
    from famnet.networks.linear import EmbeddingLinear
    from famnet.networks.restoring import restored

    network = restored(lambda: EmbeddingLinear(*arrays["network.weight"].shape), arrays, device)
    return Classifier(lambda *batch: (None, network(vectors_of(*batch))), len(network.bias), device)
