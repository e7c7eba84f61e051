"""`famnet.load` and `famnet.train`."""

import os
from pathlib import Path
from typing import Any

from famnet.annotation.annotator import Annotator
from famnet.annotation.library_annotator import LibraryAnnotator
from famnet.annotation.names import with_names
from famnet.datasets.libraries import RECORD, data_folder, read_record
from famnet.datasets.releases import LIBRARIES
from famnet.model.directory import INFO, check_target, is_model
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.progress import log


def _located(model: StrPath) -> Path:
    """A path as it is, or else the folder of a name from `famnet get`."""
    if not isinstance(model, str | os.PathLike):
        raise FamnetError(f"a model is a path or a name, not a {type(model).__name__}")
    path, name = Path(model), str(model).lower()
    if path.exists() or Path(f"{path}.h3m").exists():
        return path
    if name not in (*LIBRARIES, "cog"):
        raise FamnetError(f"there is no model or HMM library {model}")
    if not any((data_folder(name) / mark).exists() for mark in (RECORD, INFO)):
        raise FamnetError(f"{name} is not here yet; run: famnet get {name}")
    return data_folder(name)


def _library(path: Path, thresholds: StrPath | None, clans: StrPath | None) -> LibraryAnnotator:
    if not (record := read_record(path)):
        return LibraryAnnotator(path, thresholds, clans)
    release = LIBRARIES[record["source"]]
    thresholds = thresholds or (release.thresholds and path / release.thresholds)
    library = LibraryAnnotator(
        path / release.profiles, thresholds, clans or (release.clans and path / release.clans)
    )
    library.about = [(topic.title(), text) for topic, text in record.items()]
    return library


def load(
    model: StrPath,
    device: str = "auto",
    *,
    thresholds: StrPath | None = None,
    clans: StrPath | None = None,
    names: StrPath | None = None,
) -> Annotator:
    """Open a model or an HMM library.

    Args:
        model: A model directory or a tar archive of one, a name from `famnet get`, or HMMs as a
            file, a folder, a tar archive or a `.hal` list.
        device: `auto`, `cpu` or `cuda`.
        thresholds: For a library, KofamScan's `ko_list`.
        clans: For a library, `Pfam-A.hmm.dat`.
        names: A table of descriptions and groups for the families.
    """
    annotator: Annotator
    if is_model(path := _located(model)):
        from famnet.annotation.model_annotator import ModelAnnotator

        if thresholds or clans:
            raise FamnetError("thresholds and clans are for an HMM library, not a trained model")
        annotator = ModelAnnotator(path, device)
    else:
        annotator = _library(path, thresholds, clans)
    annotator.name = str(model)
    if names:
        annotator.families = with_names(annotator.families, names)
        annotator.files.append(Path(names))
    return annotator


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
) -> Any:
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
    from famnet.datasets.user_files import read_files
    from famnet.model.training import train_model

    if not isinstance(out, str | os.PathLike):
        raise FamnetError(f"out must be a path, not a {type(out).__name__}")
    check_target(out, force)
    dataset = read_files(fasta, labels, families)
    log.info(f"Read {len(dataset.proteins):,} proteins in {len(dataset.families):,} families")
    stored = train_model(
        dataset, method, settings, seed=seed, background=background, threads=threads, device=device
    )
    stored.save(out, force)
    return load(out, device)
