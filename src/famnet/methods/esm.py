"""Logistic regression on the embeddings of a frozen ESM-2 (Lin et al. 2023)."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from famnet.datasets.tasks import Task
from famnet.methods.base import Arrays, Cost, Scored, TrainingInput
from famnet.methods.linear_head import HeadSettings, fit_head, head, open_head
from famnet.methods.network import NetworkMethod, binary
from famnet.sequences.alphabet import RESIDUES
from famnet.sequences.packed import Packed
from famnet.support.errors import FamnetError
from famnet.support.progress import progress
from famnet.support.settings import setting

if TYPE_CHECKING:
    from famnet.networks.classifier import Classifier

PROBE = Packed.of([RESIDUES * 3])  # its embedding tells one set of weights from another
SAME = 0.1  # rounding moves an embedding by far less than this share of its length


@dataclass(frozen=True, kw_only=True)
class EsmSettings(HeadSettings):
    model: str = "facebook/esm2_t12_35M_UR50D"
    shrinkage: float = setting(0.3, ge=0, le=1)
    l2: float = setting(0.001, ge=0)
    task_l2: float = setting(1.0, ge=0)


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
            "In a task, the embeddings are whitened within the training proteins' superfamilies."
        )

    @classmethod
    def require(cls, settings: EsmSettings) -> None:
        if find_spec("transformers") is None:
            raise FamnetError(
                "the method esm needs famnet's extra `esm`: in the checkout, pip install '.[esm]'"
            )

    @staticmethod
    def embed(sequences: Packed, model: str, device: str) -> np.ndarray:
        from famnet.networks.esm import Encoder

        encoder = Encoder(model, device)
        vectors = np.empty((len(sequences), encoder.size), np.float16)
        order = np.argsort(sequences.lengths, kind="stable")  # so that batches are full
        with progress("Embedding", total=len(order), unit=" proteins") as bar:
            for rows, batch in sequences.take(order).batches(1024):
                vectors[order[rows]] = encoder(batch)
                bar.update(len(batch))
        return vectors

    @classmethod
    def fit(cls, training: TrainingInput) -> Arrays:
        from famnet.networks.esm import Encoder

        assert training.embeddings is not None
        probe = Encoder(training.settings.model, training.device)(PROBE)
        return fit_head(training, training.embeddings, training.labels) | {"probe": probe}

    @classmethod
    def fit_trial(cls, training: TrainingInput) -> Arrays:
        vectors = cls.embed(training.sequences, training.settings.model, training.device)
        # The head starts from zero, so its loss alone would not show a wrong embedding.
        lengths = np.linalg.norm(vectors.astype(float), axis=1)
        return {"loss": np.r_[fit_head(training, vectors, training.labels)["loss"], lengths]}

    @classmethod
    def open(cls, arrays: Arrays, settings: EsmSettings, device: str) -> "Classifier":
        import torch

        from famnet.networks.esm import Encoder

        cls.require(settings)
        encoder = Encoder(settings.model, device)
        now, then = encoder(PROBE), arrays["probe"]
        if now.shape != then.shape or np.linalg.norm(now - then) > SAME * np.linalg.norm(then):
            raise FamnetError(f"{settings.model} is not the ESM-2 that this model was trained on")

        def vectors_of(codes: Any, offsets: Any) -> Any:
            vectors = encoder(Packed(codes.cpu().numpy(), offsets.cpu().numpy()))
            return torch.from_numpy(vectors).to(device)

        return open_head(arrays, vectors_of, device)

    @classmethod
    def score_tasks(cls, training: TrainingInput, tasks: list[Task]) -> Scored:
        import torch

        assert training.embeddings is not None and training.groups is not None
        for task in tasks:
            # What varies within the training superfamilies is what a new family will vary in.
            groups = np.where(task.positive, -1, training.groups[task.train])
            arrays = fit_head(
                binary(training, task, l2=training.settings.task_l2),
                training.embeddings[task.train],
                groups,
            )
            logits = head(arrays, "cpu")(torch.from_numpy(training.embeddings[task.test]))
            yield task, (logits[:, 1] - logits[:, 0]).numpy()
