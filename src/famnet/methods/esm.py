"""Logistic regression on the embeddings of a frozen ESM-2 (Lin et al. 2023)."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from famnet.datasets.tasks import Task
from famnet.methods.base import Arrays, Cost, Scored, TrainingInput
from famnet.methods.linear_head import HeadSettings, fit_head, open_head
from famnet.methods.network import NetworkMethod
from famnet.sequences.alphabet import RESIDUES
from famnet.sequences.packed import Packed
from famnet.support.errors import FamnetError
from famnet.support.progress import progress
from famnet.support.settings import setting

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier

Twelfth = Literal[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
PROBE = Packed.of([RESIDUES * 3])  # its embedding tells one set of weights from another
SAME = 0.1  # rounding moves an embedding by far less than this share of its length
RIVAL_WEIGHT = 0.5  # of the nearest other superfamilies, in a task's score
RIVAL_SHARPNESS = 20  # of the soft maximum over them


@dataclass(frozen=True, kw_only=True)
class EsmSettings(HeadSettings):
    model: str = "facebook/esm2_t12_35M_UR50D"
    shrinkage: float = setting(0.3, ge=0, le=1)
    l2: float = setting(0.001, ge=0)
    # In twelfths of the depth. Middle layers tell superfamilies apart better than the last.
    layers: tuple[Twelfth, ...] = setting((4, 6, 8), min_length=1)


class Esm(NetworkMethod):
    title = "ESM-2"
    Settings = EsmSettings
    cost = Cost(0.05, 100)
    predicts_on_gpu = True
    stages = ("embed", "network")

    @staticmethod
    def departures(settings: EsmSettings) -> str:
        return (
            f"A linear head on {settings.model}, which is frozen. Its "
            "pre-training on UniRef saw these sequences or their close relatives, without labels. "
            "A task is scored by cosines to the centres of the training proteins' superfamilies."
        )

    @classmethod
    def require(cls, settings: EsmSettings) -> None:
        if find_spec("transformers") is None:
            raise FamnetError(
                "the method esm needs famnet's extra `esm`: in the checkout, pip install '.[esm]'"
            )

    @staticmethod
    def embed(sequences: Packed, settings: EsmSettings, device: str) -> np.ndarray:
        from famnet.networks.esm import Encoder

        encoder = Encoder(settings.model, settings.layers, device)
        vectors = np.empty((len(sequences), encoder.size), np.float16)
        order = np.argsort(sequences.lengths, kind="stable")  # so that batches are full
        with progress("Embedding", total=len(order), unit=" proteins") as bar:
            for rows, batch in sequences.take(order).batches(1024):
                vectors[order[rows]] = encoder(batch)
                bar.update(len(batch))
        return vectors

    @classmethod
    def fit(cls, training: TrainingInput) -> Arrays:
        assert training.embeddings is not None
        probe = cls.embed(PROBE, training.settings, training.device).astype(np.float32)
        return fit_head(training, training.embeddings, training.labels) | {"probe": probe}

    @classmethod
    def fit_trial(cls, training: TrainingInput) -> Arrays:
        vectors = cls.embed(training.sequences, training.settings, training.device)
        # The head starts from zero, so its loss alone would not show a wrong embedding.
        lengths = np.linalg.norm(vectors.astype(float), axis=1)
        return {"loss": np.r_[fit_head(training, vectors, training.labels)["loss"], lengths]}

    @classmethod
    def open(cls, arrays: Arrays, settings: EsmSettings, device: str) -> "Classifier":
        import torch

        from famnet.networks.esm import Encoder

        cls.require(settings)
        encoder = Encoder(settings.model, settings.layers, device)
        now, then = encoder(PROBE), arrays["probe"]
        if now.shape != then.shape or np.linalg.norm(now - then) > SAME * np.linalg.norm(then):
            raise FamnetError(f"{settings.model} is not the ESM-2 that this model was trained on")

        def vectors_of(codes: Any, offsets: Any) -> Any:
            vectors = encoder(Packed(codes.cpu().numpy(), offsets.cpu().numpy()))
            return torch.from_numpy(vectors).to(device)

        return open_head(arrays, vectors_of, device)

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        """The cosine to the positives' centre, less a part of that to other superfamilies'."""
        import torch
        from torch.nn.functional import normalize

        from famnet.networks.linear import whitening

        assert training.embeddings is not None and training.groups is not None
        for task in tasks:
            # What varies within the training superfamilies is what a new family will vary in.
            groups = np.where(task.positive, -2, training.groups[task.train])
            known, tested = training.embeddings[task.train], training.embeddings[task.test]
            centre, basis = whitening(known, groups, training.settings.shrinkage)
            known, tested = (
                normalize((torch.from_numpy(vectors) - centre) @ basis)
                for vectors in (known, tested)
            )
            numbers = torch.from_numpy(np.unique(groups, return_inverse=True)[1])
            sums = torch.zeros(int(numbers.max()) + 1, len(centre)).index_add_(0, numbers, known)
            cosines = tested @ normalize(sums).T  # the positives come first
            rivals = (RIVAL_SHARPNESS * cosines[:, 1:]).logsumexp(1) / RIVAL_SHARPNESS
            yield task, (cosines[:, 0] - RIVAL_WEIGHT * rivals).numpy()
