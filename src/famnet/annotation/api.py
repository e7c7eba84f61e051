"""`famnet.load` and `famnet.train`."""

from typing import Any

from famnet.annotation.annotator import Annotator
from famnet.datasets.user_files import read_files
from famnet.model.store import StoredModel, check_target
from famnet.model.training import train_model
from famnet.support.files import StrPath, check_writable
from famnet.support.progress import log


def load(folder: StrPath, device: str = "auto") -> Annotator:
    """Open a model directory. `device` is `auto`, `cpu` or `cuda`."""
    return Annotator(StoredModel.load(folder), device)


def train(
    fasta: StrPath | None = None,
    labels: StrPath | None = None,
    *,
    families: StrPath | None = None,
    out: StrPath,
    method: str = "famnet",
    seed: int = 0,
    background: StrPath | None = None,
    force: bool = False,
    threads: int | None = None,
    device: str = "auto",
    **settings: Any,
) -> Annotator:
    """Train a model, save it in `out`, and return it.

    Args:
        fasta: Proteins, with `labels`.
        labels: A table with `id`, `family`, and optionally `group` and `description`.
        families: In their place, a folder with one FASTA file or alignment per family.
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
    check_writable(out)
    dataset = read_files(fasta, labels, families)
    log.info(f"Read {len(dataset.proteins):,} proteins in {len(dataset.families):,} families")
    stored = train_model(
        dataset, method, settings, seed=seed, background=background, threads=threads, device=device
    )
    stored.save(out, force)
    return load(out, device)
