"""How the results came about: methods, settings, versions, hardware and checksums."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from famnet import __version__
from famnet.datasets.releases import files_of
from famnet.evaluation.experiment import REMOTE
from famnet.report.blocks import Block
from famnet.report.results import Results
from famnet.support.errors import FamnetError
from famnet.support.programs import run_program
from famnet.support.shipped import pipeline_folder

PACKAGES = "snakemake", "torch", "pyhmmer", "kalign-python", "numba", "numpy", "transformers"


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())


def _output(*command: str, folder: Path | None = None) -> str:
    try:
        return run_program(*command, folder=folder).strip()
    except (FamnetError, OSError):
        return ""


def _commit() -> str:
    checkout = pipeline_folder()
    if (checkout / ".git").exists():
        return (
            _output("git", "describe", "--always", "--dirty", "--abbrev=12", folder=checkout)
            or "unknown"
        )
    origin = json.loads(metadata.distribution("famnet").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", "not recorded in this package")


def _versions(results: Results) -> str:
    versions = {
        name: entry.version for name in PACKAGES for entry in metadata.distributions(name=name)
    }
    if results.config.needs_diamond():
        versions["diamond"] = _output("diamond", "version").rpartition(" ")[2]
    return _pairs(versions)


def _hardware(results: Results) -> str:
    logs = {
        log for job in results.jobs for fold in job[3] for log in fold["training"] + fold["calling"]
    }
    used = pd.concat([results.usage([]), *(results.usage([log]) for log in sorted(logs))])
    threads = " or ".join(map(str, sorted(used.threads.unique())))
    gpus = ", ".join(used.gpu.dropna().unique()) or "no GPU"
    return (
        f"{', '.join(used.processor.unique())}; {threads} threads a job; {gpus}"
        if len(used)
        else "not recorded"
    )


def _checksums(results: Results) -> Iterator[tuple[str, str]]:
    names = []
    for name, dataset in results.config.running.items():
        if dataset.source != "files":
            names += [f"downloads/{dataset.source}/{file}" for file in files_of(dataset.source)]
        names += [f"datasets/{name}/proteins.parquet"]
        names += [f"datasets/{name}/folds/{split}.parquet" for split in dataset.splits]
    for name in dict.fromkeys(names):
        if (results.folder / name).exists():
            with (results.folder / name).open("rb") as file:
                yield name, hashlib.file_digest(file, "sha256").hexdigest()


def provenance(results: Results) -> Iterator[Block]:
    """The report's last section."""
    config, departures, settings = results.config, [], []
    for method in results.methods:
        if external := config.external(method):
            departures.append((method, f"Not run by famnet: read from {external.predictions}."))
            continue
        method_class, values = config.method_class(method), config.checked_settings(method)
        defaults, text = asdict(method_class.Settings()), method_class.departures(values)
        changed = {key: value for key, value in asdict(values).items() if value != defaults[key]}
        if changed:
            text += f" Changed for this run: {_pairs(changed)}."
        departures.append((results.title(method), text))
        settings.append((results.title(method), _pairs(asdict(values))))
    held_out = (
        "Up to a tenth of each training fold (at most 1,000 proteins, or one per family) is kept "
        "from the networks, to calibrate confidence."
    )
    folded = any(split != REMOTE for _, split, _ in config.evaluations())
    yield Block("Methods, and how they differ from the papers", held_out * folded, facts=departures)
    run = [
        ("famnet", f"{__version__}, commit {_commit()}"),
        ("Versions", _versions(results)),
        ("Seed", str(config.seed)),
        ("Hardware", _hardware(results)),
    ]
    yield Block("This run", "Versions are those with which this page was made.", facts=run)
    for name, values in config.running.items():
        settings.append(
            (name, _pairs({key: value for key, value in asdict(values).items() if value}))
        )
    yield Block("All settings", facts=settings, folded=True)
    yield Block("SHA-256 of the data", facts=list(_checksums(results)), folded=True)
