"""Training a network that reads residues."""

import numpy as np
import torch

from famnet.networks.checkpoint import Checkpoint
from famnet.networks.classifier import batches, filter_pattern
from famnet.networks.examples import Examples
from famnet.networks.hyperparameters import TrainingSettings
from famnet.networks.padded import Inference
from famnet.networks.trainer import Trainer, seeded
from famnet.sequences.alphabet import LETTERS

SIGNATURE_MEMBERS = 20


def _signatures(read: Inference, examples: Examples, length: int, device: torch.device) -> dict:
    """The mean pattern of each family's first members."""
    order = np.argsort(examples.labels, kind="stable")
    labels = examples.labels[order]
    rows = order[np.arange(len(order)) - np.searchsorted(labels, labels) < SIGNATURE_MEMBERS]
    members = examples.sequences.cut(rows, 0, length)
    owners = torch.from_numpy(examples.labels[rows])
    sample = members.take(np.arange(0, len(rows), 1 + len(rows) // 4096))
    mean = torch.cat([read(*batch[1:])[0] for batch in batches(sample, device)]).mean(0).cpu()
    sums = torch.zeros(examples.families, len(mean))
    for places, codes, offsets in batches(members, device):
        sums.index_add_(0, owners[places], filter_pattern(read(codes, offsets)[0].cpu(), mean))
    return {"mean": mean.numpy(), "signatures": torch.nn.functional.normalize(sums).half().numpy()}


def trainer_for(examples: Examples, settings: TrainingSettings, device: str) -> Trainer:
    """A trainer with a new network for these examples."""
    sample = examples.sequences.codes[:: 1 + len(examples.sequences.codes) // 10**7]
    frequencies = np.bincount(sample, minlength=len(LETTERS)) / len(sample)
    network = settings.network(settings.outputs(examples.families), frequencies)
    return Trainer(network, settings, torch.device(device))


def fit(
    examples: Examples,
    settings: TrainingSettings,
    seed: int,
    device: str,
    checkpoint: Checkpoint | None = None,
    monitored: Examples | None = None,
) -> dict[str, np.ndarray]:
    """Train a network. The arrays include `loss`, each epoch's mean cross-entropy."""
    with seeded(seed, device):
        trainer = trainer_for(examples, settings, device)
        arrays = trainer.fit(examples, seed, checkpoint, monitored)
    return arrays | _signatures(
        trainer.network.inference(), examples, settings.length, trainer.device
    )
