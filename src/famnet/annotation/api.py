"""`famnet.load` and `famnet.train`."""

from typing import Any

from famnet.annotation.annotator import Annotator
from famnet.datasets.user_files import read_files
from famnet.model.store import StoredModel, check_target
from famnet.model.training import train_model
from famnet.support.files import StrPath
from famnet.support.progress import log


def load(folder: StrPath, device: str = "auto") -> Annotator:
    """Open a model.

    Args:
        folder: The model directory.
        device: `auto`, `cpu` or `cuda`.
    """
    return Annotator(StoredModel.load(folder), device)


def train(
    fasta: Any = None,
    labels: Any = None,
    *,
    families: Any = None,
    out: StrPath,
    method: str = "famnet",
    seed: int = 0,
    background: Any = None,
    force: bool = False,
    threads: int | None = None,
    device: str = "auto",
    **settings: Any,
) -> Annotator:
    """Train a model, save it in `out`, and return it.

    Args:
        fasta: Proteins, in any form that `predict` takes.
        labels: A file or DataFrame with `id`, `family`, and optionally `group` and
            `description`. Or a mapping, a Series or pairs from id to family, or a family for
            each protein in order. If `fasta` is a DataFrame, it may hold the labels too.
        families: In their place, a folder with one FASTA file or alignment per family, or a
            mapping from each family's name to its proteins.
        out: The model directory.
        method: `famnet`, or another of docs/methods.md.
        seed: Of every random choice.
        background: Proteins of none of the families, from which confidence is also learned.
        force: Replace a model that is already in `out`.
        threads: By default, all usable cores.
        device: `auto`, `cpu` or `cuda`.
        settings: The method's, such as `epochs=10`.
    """
    check_target(out, force)
    dataset = read_files(fasta, labels, families)
    log.info(f"Read {len(dataset.proteins):,} proteins in {len(dataset.families):,} families")
    stored = train_model(
        dataset, method, settings, seed=seed, background=background, threads=threads, device=device
    )
    stored.save(out, force)
    return load(out, device)
