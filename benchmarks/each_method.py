"""Every method through the command, the Python API and the workflow, with few and many families."""

import json
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from common import run, seconds, workflow, write_fasta
from workbench import FAMNET, THREADS, Rows, Workbench, command, extrapolated

import famnet
from famnet.datasets.user_files import read_files
from famnet.methods import METHODS

DEMO = Path(__file__).resolve().parents[1] / "demo"
FILES = DEMO / "synthetases.faa.xz", DEMO / "synthetases.tsv"
SLOW = "convres", "blstm"  # timed at 10 epochs, as their 150 are meant for a GPU
TRAINED = [name for name in METHODS if name != "esm"]  # on a CPU, esm's training is over the cap
SPENT = 5  # seconds on the sample from which a million are extrapolated


def _settings(bench: Workbench, method: str) -> dict:
    if method == "protvec_lr":
        return {"vectors": str(bench.vectors)}
    return {"epochs": 10} if method in SLOW else {}


def _files(bench: Workbench, table: pd.DataFrame) -> tuple[Path, Path]:
    table[["id", "family"]].to_csv(labels := bench.work / "labels.tsv", sep="\t", index=False)
    return write_fasta(bench.work / "labelled.faa", table), labels


def _train(files: tuple[Path, Path], method: str, settings: dict, out: Path) -> dict:
    options = "--fasta", files[0], "--labels", files[1], "--method", method, "--device", "cpu"
    changes = [f"--set={name}={value}" for name, value in settings.items()]
    return command(*FAMNET, "train", *options, *changes, "--out", out, "--force")


def _predictions(bench: Workbench, model: Path) -> dict[str, float]:
    def timed(fasta: Path) -> float:
        return bench.predict(fasta, model=model)["s"]

    loaded, one = famnet.load(model, "cpu"), bench.predict(bench.fasta(1), None, model, 2)["s"]
    if loaded.info["method"] == "esm":
        longer = {f"{n:,}": partial(extrapolated, wanted=n) for n in (1000, 1_000_000)}
        times = {count: timed(bench.fasta(count)) for count in (20, 200)}
        return {"1": one} | {name: scale(times.get, 200) for name, scale in longer.items()}
    api = seconds(partial(loaded.predict, bench.fasta(1000)), 2)
    sample = min(max(round(SPENT / api), 2), 1000) * 1000
    return {
        "1": one,
        "1,000": timed(bench.fasta(1000)),
        "API, 1,000": api,
        "1,000,000": extrapolated(lambda count: timed(bench.fasta(count)), sample, 1_000_000),
        "from": sample,
        "1,000 peptides": timed(bench.peptides(1000)),
        "1 fusion": timed(bench.fusions(1)),
    }


def methods(bench: Workbench) -> Rows:
    """Seconds with the demo's 17 families. esm's model is of the first 10 residues of each."""
    for method in TRAINED:
        model = bench.work / "demo" / method
        training = _train(FILES, method, _settings(bench, method), model)["s"]
        yield {"method": method, "train": training, **_predictions(bench, model)}
    if not (model := bench.work / "demo" / "esm").exists():
        table = read_files(*FILES).proteins
        _train(_files(bench, table.assign(sequence=table.sequence.str[:10])), "esm", {}, model)
    yield {"method": "esm", **_predictions(bench, model)}


def methods_5000(bench: Workbench) -> Rows:
    """One epoch on 5,000 families: each half of cog_genomes' proteins, three to a family."""
    whole = bench.genomes.groupby("family").head(3)
    halves = [
        whole.assign(
            id=whole.id + end,
            family=whole.family + end,
            sequence=[t[len(t) // 2 :] if end == "c" else t[: len(t) // 2] for t in whole.sequence],
        )
        for end in "nc"
    ]
    table = pd.concat(halves)
    files = _files(bench, table[table.family.isin(table.family.unique()[:5000])])
    for method in TRAINED:
        epochs = {"epochs": 1} if "network" in METHODS[method].stages else {}
        model = bench.work / "5000" / method
        training = _train(files, method, _settings(bench, method) | epochs, model)
        times = {f"{n:,}": bench.predict(bench.fasta(n), model=model)["s"] for n in (1, 1000)}
        yield {"method": method, "train": training["s"], "MB": training["MB"], **times}


def rules(bench: Workbench) -> Rows:
    """The models of `methods` as targets, then `annotate`, the motifs and the demo's own jobs."""
    datasets = {"demo": {"source": "files", "fasta": str(FILES[0]), "labels": str(FILES[1])}}
    config = {"run": ["demo"], "datasets": datasets, "shards": 1, "threads": THREADS}
    config["methods"] = {method: _settings(bench, method) for method in TRAINED}
    with tempfile.TemporaryDirectory(dir=bench.work) as name:
        folder = Path(name)
        workflow(folder, config, "results/datasets/demo/proteins.parquet")
        for method in sorted(TRAINED):
            seeded = config | {"seed": TRAINED.index(method)}  # so that no profiles are shared
            target = partial(workflow, folder, seeded, f"results/models/demo/{method}/final")
            yield {"work": f"a final {method} model", "s": seconds(target)}
        inputs = {"model": str(bench.model), "inputs": [str(bench.fasta(100_000))]}
        config = {"shards": THREADS, "threads": 1, "annotate": inputs}
        yield {
            "work": "annotate 100,000",
            "s": seconds(partial(workflow, folder, config, "annotate")),
        }

        family = bench.swissprot[bench.swissprot.family == bench.swissprot.family.mode()[0]]
        for count in 20, len(family):
            words = "motifs", bench.model, bench.fasta(count, family), "-o", folder / "motifs"
            yield {"work": f"famnet motifs, {count:,} proteins", "s": command(*FAMNET, *words)["s"]}

        (demo := folder / "demo").mkdir()
        yield {"work": "famnet demo", "s": seconds(partial(run, *FAMNET, "demo", cwd=demo))}
        for log in "report", "motifs/demo", "compare/demo/random":
            used = json.loads((demo / f"results/logs/{log}.json").read_text())
            yield {"work": f"its job {log}", "s": used["seconds"]}
