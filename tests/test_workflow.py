"""The workflow from start to end, on a loopback mirror and in a folder with a space."""

import json
import re
from dataclasses import asdict

import pandas as pd
import pytest
import yaml
from browser import visit
from conftest import QUERIES, ROOT, TINY, cli, fasta
from mirrors import cog_proteins, serving, write_cog
from sklearn.metrics import accuracy_score

from famnet import FamnetError
from famnet.config import read_config
from famnet.methods import METHODS

DEFAULTS = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())


def snakemake(folder, config, *arguments, succeeds=True):
    (folder / "own.json").write_text(json.dumps(config))
    options = "--cores", 64, "--resources", "gpu=1", "--configfile", "own.json"
    done = cli("workflow", *arguments, *options, cwd=folder)
    assert (done.returncode == 0) == succeeds, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def finished(tmp_path_factory, demo):
    mirror, folder = tmp_path_factory.mktemp("mirror"), tmp_path_factory.mktemp("a run")
    for source in "cog2014", "cog2024":
        write_cog(mirror, source, cog_proteins(demo))
    with serving(mirror) as (url, _):
        config = {
            "mirror": url,
            "run": ["cog-100"],
            "shards": 2,
            "threads": 1,
            "datasets": {"cog-100": {"min_family_size": 12, "folds": 2}},
            "methods": {"deepfam": TINY, "famnet": TINY},
            "annotate": {
                "model": "results/models/cog-2024/famnet/final",
                "inputs": ["famnet:demo/q*.faa"],
            },
        }
        yield folder, config, snakemake(folder, config, "all", "annotate")


def test_metrics_are_those_of_the_predictions(finished):
    results = finished[0] / "results"
    proteins = pd.read_parquet(results / "datasets/cog-100/proteins.parquet")
    folds = pd.read_parquet(results / "datasets/cog-100/folds/random.parquet")
    metrics = pd.read_csv(results / "metrics.tsv", sep="\t").query("metric == 'accuracy'")
    assert len(proteins) == 37 and len(metrics) == 6
    for row in metrics.itertuples():
        part = f"cog-100/{row.method}/random/{row.fold}"
        predictions = pd.read_parquet(results / f"predictions/{part}.parquet")
        assert predictions.id.tolist() == proteins.id[folds.fold == row.fold].tolist()
        assert row.value == pytest.approx(accuracy_score(predictions.family, predictions.predicted))
        trained = json.loads((results / f"models/{part}/model.json").read_text())["data"]
        assert trained["proteins"] == 37 - len(predictions)
    assert metrics.value[metrics.method != "deepfam"].min() > 0.8


def test_methods_share_profiles_and_a_gpu_rule_says_where_it_runs(finished):
    import torch

    assert len(re.findall(r"rule profiles:", finished[2])) == 3 * 2
    assert ("no usable GPU: running on the CPU" in finished[2]) != torch.cuda.is_available()


def test_the_final_model_keeps_everything_and_annotates_as_the_command_does(finished):
    results = finished[0] / "results"
    model = results / "models/cog-2024/famnet/final"
    assert "40 proteins in 4 families" in cli("info", model).stdout
    assert (
        cli("predict", model, QUERIES).stdout
        == (results / "annotations/annotations.tsv").read_text()
    )


def test_the_report_never_passes_for_the_papers_benchmark(finished):
    text = visit(finished[0] / "results/report.html")
    assert "1,674,176" in text and "95.40" in text and "not the paper's benchmark" in text
    assert "Kalign aligns in place of MUSCLE" in text and "filters=16" in text


def test_names_stay_text_in_the_summary(tmp_path, three):
    (tmp_path / "<img src=x>.faa").write_text(fasta(three))
    (tmp_path / "l.tsv").write_text(
        "id\tfamily\tgroup\ntrp\ta/b\t<script>x()</script>\nhis\t=c\t\n"
    )
    cli(
        "train",
        "--fasta",
        "<img src=x>.faa",
        "--labels",
        "l.tsv",
        "--method",
        "phmm",
        "--out",
        "m",
        cwd=tmp_path,
    )
    done = cli("predict", "m", "<img src=x>.faa", "--summary", "page.html", cwd=tmp_path)
    assert "\ta/b\t" in done.stdout and "\t'=c\t" in done.stdout
    text = visit(tmp_path / "page.html")
    assert "<script>x()</script>" in text and "<img src=x>" in text


def test_only_what_a_change_touches_runs_again(finished):
    folder, config, _ = finished
    assert "Nothing to be done" in snakemake(folder, config, "all", "annotate")
    for method, change in ("deepfam", {"dropout": 0.1}), ("phmm", {"max_aligned": 5}):
        changed = config | {
            "methods": config["methods"] | {method: config["methods"].get(method, {}) | change}
        }
        plan = snakemake(folder, changed, "all", "annotate", "--dry-run")
        assert set(re.findall(r"method=(\w+)", plan)) == {method}
        assert ("rule profiles:" in plan) == (
            method == "phmm"
        ) and "rule filter_dataset" not in plan


def test_the_default_run_is_planned_with_no_network(tmp_path):
    plan = snakemake(tmp_path, {}, "--dry-run")
    assert 100 < int(re.search(r"total\s+(\d+)", plan)[1]) < 1000
    assert (
        len(re.findall(r"resources:.*gpu=1", plan)) == len(re.findall("rule network:", plan)) == 18
    )


def test_datasets_alone_from_a_folder_of_families(tmp_path, three):
    (tmp_path / "my families").mkdir()
    for name, sequence in three.items():
        (tmp_path / "my families" / f"{name}'s.fa").write_text(fasta({name: sequence}))
    own = {"source": "files", "families": "my families"}
    snakemake(tmp_path, {"run": ["mine"], "datasets": {"mine": own}}, "datasets")
    proteins = pd.read_parquet(tmp_path / "results/datasets/mine/proteins.parquet")
    assert proteins.family.tolist() == ["his's", "trp's", "tyr's"]
    assert not (tmp_path / "results/models").exists()
    config = {"run": ["mine"], "datasets": {"mine": own | {"min_family_size": 2}}}
    assert "error: no family is left" in snakemake(tmp_path, config, "datasets", succeeds=False)


def test_the_config_lists_every_default():
    listed = {
        name: json.loads(json.dumps(asdict(kind.Settings()))) for name, kind in METHODS.items()
    }
    assert DEFAULTS["methods"] == listed


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mirorr": "x"}, "mirorr: no such setting"),
        ({"run": ["cog-50"]}, "'cog-50', which is not under datasets"),
        ({"run": []}, "run"),
        ({"methods": {"deepfam": {"epoch": 1}}}, "methods.deepfam.epoch: no such setting"),
        ({"methods": {"deepfam": {"emitted": 0.5}}}, "emitted"),
        ({"methods": {"phmm": {"aligner": "mafft"}}}, "'kalign' or 'muscle'"),
        ({"run": ["a"], "datasets": {"a": {"source": "files"}}}, "needs either fasta and labels"),
        ({"run": ["../a"], "datasets": {"../a": {"source": "cog2020"}}}, "may hold only"),
    ],
)
def test_config_faults_are_named(change, cause):
    with pytest.raises(FamnetError, match=cause):
        read_config(DEFAULTS | change)


def test_yamls_exponent_without_a_dot_is_a_number():
    methods = yaml.safe_load("deepfam: {learning_rate: 1e-4}")
    assert (
        read_config(DEFAULTS | {"methods": methods}).settings("deepfam")["learning_rate"] == 0.0001
    )
