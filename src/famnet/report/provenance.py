"""How the results came about: methods, settings, versions, hardware and checksums."""

import hashlib
import json
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from famnet import __version__
from famnet.config import REMOTE
from famnet.report.blocks import Block
from famnet.report.results import Results
from famnet.sources.releases import files_of

LIBRARIES = "snakemake", "torch", "pyhmmer", "kalign-python", "numba", "numpy", "transformers"


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())


def _output(*command: str, folder: Path | None = None) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.strip()


def _commit() -> str:
    checkout = Path(__file__).parents[3]
    if (checkout / ".git").exists() and (checkout / "Snakefile").exists():
        return (
            _output("git", "describe", "--always", "--dirty", "--abbrev=12", folder=checkout)
            or "unknown"
        )
    origin = json.loads(metadata.distribution("famnet").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", "not recorded in this package")


def _versions(results: Results) -> str:
    versions = {
        name: own.version for name in LIBRARIES for own in metadata.distributions(name=name)
    }
    if (
        any(own.measures_identity for own in results.config.running.values())
        or "best_hit" in results.methods
    ):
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
    for name, own in results.config.running.items():
        if own.source != "files":
            names += [f"downloads/{own.source}/{file}" for file in files_of(own.source)]
        names += [f"datasets/{name}/proteins.parquet"]
        names += [f"datasets/{name}/folds/{split}.parquet" for split in own.splits]
    for name in dict.fromkeys(names):
        if (results.folder / name).exists():
            with (results.folder / name).open("rb") as file:
                yield name, hashlib.file_digest(file, "sha256").hexdigest()


def provenance(results: Results) -> Iterator[Block]:
    config, departures, settings = results.config, [], []
    for method in results.methods:
        if external := config.external(method):
            departures.append((method, f"Not run by famnet: read from {external.predictions}."))
            continue
        kind, own = config.kind(method), config.checked_settings(method)
        defaults, text = asdict(kind.Settings()), kind.departures(own)
        changed = {key: value for key, value in asdict(own).items() if value != defaults[key]}
        if changed:
            text += f" Changed for this run: {_pairs(changed)}."
        departures.append((results.title(method), text))
        settings.append((results.title(method), _pairs(asdict(own))))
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
    for name, own in config.running.items():
        settings.append((name, _pairs({key: value for key, value in asdict(own).items() if value})))
    yield Block("All settings", facts=settings, folded=True)
    yield Block("SHA-256 of the data", facts=list(_checksums(results)), folded=True)
