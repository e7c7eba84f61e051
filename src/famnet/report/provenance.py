"""How the results came about: data, training, settings, versions and hardware."""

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
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from famnet import __version__
from famnet.config import PAPERS_NETWORK, REMOTE
from famnet.model.store import read_info
from famnet.report import published
from famnet.report.blocks import Block, Cell, Picture
from famnet.report.figures import logarithmic, picture
from famnet.report.results import Results
from famnet.sources.releases import files_of

LIBRARIES = (
    "snakemake",
    "torch",
    "pyhmmer",
    "kalign-python",
    "numba",
    "numpy",
    "pandas",
    "transformers",
)
MOST_POINTS = 200  # of one curve that are drawn


def data(results: Results) -> Iterator[Block]:
    for name, own in results.config.running.items():
        quoted, rows = published.COUNTS.get(own.source, {}), []
        for step in results.counts(name):
            comparable = "size" not in step["step"] or own.max_length == published.MAX_LENGTH
            paper = quoted.get(step["step"] if comparable else "", (None, None)) if quoted else ()
            values = step["proteins"], step["families"], *paper
            rows.append(
                [Cell(step["step"]), *(Cell("" if v is None else f"{v:,}") for v in values)]
            )
        header = ["Proteins kept", "Proteins", "Families", "Paper's proteins", "Paper's families"]
        mirrored = ", from a mirror" if results.config.mirror and own.source != "files" else ""
        caption = f"What is left after each filter. Source: {own.source}{mirrored}."
        yield Block(name, caption, header[: len(rows[0])], rows)


def _loss(
    results: Results, name: str, title: str, models: list[tuple[str, str]]
) -> Iterator[Picture]:
    """From (method, model directory)."""
    rows = [
        (method, model, curve, epoch, value)
        for model, (method, folder) in enumerate(models)
        for curve, values in read_info(folder).items()
        if curve.endswith("loss")
        for epoch, value in enumerate(values, 1)
    ]
    table = pd.DataFrame(rows, columns=["method", "model", "curve", "epoch", "loss"])

    def draw(axes: Axes) -> None:
        labelled = set()
        for (method, _, curve), own in table.groupby(["method", "model", "curve"], sort=False):
            label = results.title(method) + ("" if curve == "loss" else ", held out")
            own, look = own.iloc[:: 1 + len(own) // MOST_POINTS], "-" if curve == "loss" else "--"
            style = results.style(method)
            style["label"] = None if label in labelled else label
            axes.plot(
                100 * own.epoch / own.epoch.max(),
                own.loss.clip(1e-4),
                look + "." * (len(own) < 10),
                linewidth=1,
                **style,
            )
            labelled.add(label)
        axes.set(xlabel="Training done (%)", ylabel="Cross-entropy", xlim=(0, 101))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        logarithmic(axes, "y")

    if rows:
        yield picture(f"loss.{name}", title, table, draw)


def losses(results: Results) -> Iterator[Block]:
    pictures: list[Picture] = []
    for dataset, split in results.compared("cluster", "random", "open"):
        jobs = (job[2:] for job in results.jobs if tuple(job[:2]) == (dataset, split))
        models = [(method, fold["model"]) for method, folds in jobs for fold in folds]
        pictures += _loss(results, f"{dataset}.{split}", f"{dataset}, {split} folds", models)
    for dataset in (name for name, own in results.config.running.items() if own.motifs):
        model = str(results.folder / "models" / dataset / PAPERS_NETWORK / "holdout/0")
        pictures += _loss(
            results, f"{dataset}.holdout", f"{dataset}, for motifs", [(PAPERS_NETWORK, model)]
        )
    if pictures:
        caption = (
            "Mean loss in each epoch, one line for each fold. A curve that still falls steeply "
            "wants more epochs. Methods that vary their examples have harder batches, so heights "
            "do not compare."
        )
        yield Block("", caption, pictures=pictures)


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
        text = (
            text[0].upper() + text[1:]
            if text.split()[0].islower() and not text.startswith("py")
            else text
        )
        departures.append(
            (
                results.title(method),
                text + (f" Changed for this run: {_pairs(changed)}." if changed else ""),
            )
        )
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
