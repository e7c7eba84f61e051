"""The workflow from start to end, on a loopback mirror and in a folder with a space."""

import json
import os
import re
import shutil
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import yaml
from browser import visit
from conftest import QUERIES, ROOT, TINY, cli, fasta, snakemake
from mirrors import (
    cog_proteins,
    gds_members,
    scop_members,
    serving,
    write_cog,
    write_prosite,
    write_protvec,
    write_tar,
    write_zip,
)
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef, roc_auc_score

from famnet import FamnetError
from famnet.datasets.dataset import Dataset
from famnet.datasets.published_counts import COUNTS
from famnet.evaluation import published
from famnet.methods import METHODS
from famnet.model.training_set import TrainingSet
from famnet.workflow import costs
from famnet.workflow.config import read_config

DEFAULTS = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())


@pytest.fixture(scope="module")
def finished(tmp_path_factory, demo):
    """The default run in small: each source and analysis once."""
    mirror, folder = tmp_path_factory.mktemp("mirror"), tmp_path_factory.mktemp("a run")
    for source in "cog2014", "cog2024":
        write_cog(mirror, source, cog_proteins(demo))
    write_zip(mirror / "gds/gds_dataset.zip", gds_members(demo))
    write_tar(mirror / "scop167/SCOP167-superfamily.tar.bz2", scop_members(demo))
    write_prosite(
        mirror / "prosite/prosite_alignments.tar.gz", demo.sequence[demo.family == "TrpRS"][8:]
    )
    write_protvec(folder / "vectors.csv")
    (folder / "many.faa").write_text(fasta(zip(demo.id, demo.sequence.str[:90], strict=True)) * 4)
    with serving(mirror) as (url, _):
        config = {
            "mirror": url,
            "run": ["cog-500", "gds", "scop167"],
            "shards": 2,
            "threads": 1,
            "datasets": {
                "cog-500": {
                    "min_family_size": 12,
                    "folds": 2,
                    "tested_folds": 1,
                    "methods": ["deepfam", "phmm", "famnet"],
                    "motifs": ["COG0180", "COG0517"],
                },
                "gds": {"folds": 2, "methods": ["protvec_lr"]},
                "scop167": {
                    "methods": ["phmm", "blstm", "famnet"],
                    "max_tasks": {"blstm": 1, "famnet": 1},
                },
            },
            "methods": {
                "deepfam": TINY | {"epochs": 100, "learning_rate": 0.01, "filters": 64},
                "famnet": TINY,
                "blstm": {"epochs": 1, "length": 50},
                "protvec_lr": {"vectors": "vectors.csv", "epochs": 50},
            },
            "grid": {"filters": [4], "hidden": [8]},
            "timing": {"trials": 2, "sequences": 20},
            "motifs": {"prosite": {"COG0180": "PS00001", "COG0517": None}, "active": 0.5},
            "annotate": {
                "model": "results/models/cog-2024/famnet/final",
                "inputs": ["famnet:demo/q*.faa", "many.faa"],
            },
        }
        yield folder, config, snakemake(folder, config, "all", "annotate")


def read_metrics(results):
    metrics = pd.read_csv(results / "metrics.tsv", sep="\t", dtype={"fold": str})
    return metrics.set_index(["dataset", "method", "fold", "level", "metric"]).value.sort_index()


def test_metrics_are_those_of_the_predictions(finished):
    results = finished[0] / "results"
    proteins = pd.read_parquet(results / "datasets/cog-500/proteins.parquet")
    folds = pd.read_parquet(results / "datasets/cog-500/folds/random.parquet")
    assert len(proteins) == 37
    for method in "deepfam", "phmm", "famnet":
        part = f"cog-500/{method}/random/0"
        metrics = read_metrics(results)["cog-500", method, "0", "family"]
        predictions = pd.read_parquet(results / f"predictions/{part}.parquet")
        pairs = predictions.family, predictions.predicted
        assert predictions.id.tolist() == proteins.id[folds.fold == 0].tolist()
        assert metrics.accuracy == pytest.approx(accuracy_score(*pairs))
        assert metrics.mcc == pytest.approx(matthews_corrcoef(*pairs))
        assert metrics.macro_f1 == pytest.approx(
            f1_score(*pairs, labels=pairs[0].unique(), average="macro")
        )
        assert ((predictions["rank"] == 1) == (pairs[0] == pairs[1])).all()
        assert metrics.top5 == pytest.approx((predictions["rank"] > 0).mean())
        assert metrics.accuracy > (0.7 if method == "deepfam" else 0.8)  # chance gives a third
        trained = json.loads((results / f"models/{part}/model.json").read_text())["data"]
        assert trained["proteins"] == 37 - len(predictions)


def test_long_receptors_are_always_tested_and_never_trained_on(finished):
    results = finished[0] / "results"
    dataset = Dataset.load(results / "datasets/gds")
    proteins, parent = dataset.proteins, dataset.families.set_index("family").supergroup
    long = proteins.sequence.str.len() > 1000
    assert long.sum() == 2
    for fold in "01":
        predictions = pd.read_parquet(results / f"predictions/gds/protvec_lr/random/{fold}.parquet")
        assert set(proteins.id[long]) <= set(predictions.id)
        rest = Dataset(proteins[~long & ~proteins.id.isin(predictions.id)], dataset.families)
        info = json.loads((results / f"models/gds/protvec_lr/random/{fold}/model.json").read_text())
        assert info["data"]["sha256"] == TrainingSet.of(rest, 0).checksum()
        rolled_up = (predictions.family.map(parent) == predictions.predicted.map(parent)).mean()
        assert read_metrics(results)[
            "gds", "protvec_lr", fold, "supergroup", "accuracy"
        ] == pytest.approx(rolled_up)


def test_each_task_is_a_fold(finished):
    results = finished[0] / "results"
    scores = read_metrics(results)["scop167"].xs(("task", "roc"), level=("level", "metric"))
    assert list(scores.index) == [
        ("blstm", "c.26.1.1"),
        ("famnet", "c.26.1.1"),
        ("phmm", "c.26.1.1"),
        ("phmm", "c.26.1.10"),
    ]
    for (method, task), value in scores.items():
        scored = pd.read_parquet(results / f"predictions/scop167/{method}/remote/{task}.parquet")
        assert value == pytest.approx(
            roc_auc_score(scored.positive, np.maximum(scored.score, -1e9))
        )


def test_methods_share_profiles_and_a_gpu_rule_says_where_it_runs(finished):
    import torch

    assert len(re.findall(r"rule profiles:", finished[2])) == 2 * 2
    assert ("no usable GPU: running on the CPU" in finished[2]) != torch.cuda.is_available()


def test_no_more_cores_are_used_than_there_are_and_timing_runs_alone(finished):
    assert f"Provided cores: {min(64, len(os.sched_getaffinity(0)))}" in finished[2]
    events = re.findall(r"rule (\w+):|Finished jobid: \d+ \(Rule: (\w+)\)", finished[2])
    start = events.index(("run_time", ""))
    assert events[start + 1] == ("", "run_time")
    assert sum(1 if started else -1 for started, _ in events[:start]) == 0


def test_the_final_model_keeps_everything_and_shards_annotate_as_the_command_does(finished):
    folder, model = finished[0], finished[0] / "results/models/cog-2024/famnet/final"
    assert "40 proteins in 4 families" in cli("info", model).stdout
    (folder / "alone").mkdir()
    outputs = "-o", "alone/annotations.tsv", "--counts", "alone/counts.tsv"
    cli("predict", model, QUERIES, "many.faa", *outputs, cwd=folder)
    for name in "annotations.tsv", "counts.tsv":
        assert (folder / "alone" / name).read_text() == (
            folder / "results/annotations" / name
        ).read_text()


def test_the_report_never_passes_for_the_papers_benchmark(finished):
    text = visit(finished[0] / "results/report.html")
    assert "1,674,176" in text and "not the paper's benchmark" in text
    assert not re.search(r"\(quoted\)|Quoted", text)
    assert "Kalign aligns in place of MUSCLE" in text and "filters=64" in text
    assert "33 of Prosite's 37 domains" in text and "COG0517 is not a family of cog-500" in text
    assert "differ from the published ones (cog2003-2014.csv" in text
    assert "Calibration error" in text and "a tie between" in text
    assert "Unknown families" not in text  # it has no open split


def test_the_papers_values_need_the_papers_counts():
    counts = [
        {"step": k, "proteins": n, "families": f or 85} for k, (n, f) in COUNTS["gds"].items()
    ]
    assert len(published.accuracies("gds", counts, 10).others) == 10
    assert published.accuracies("gds", counts, 5) is None
    assert published.accuracies("gds", [counts[0] | {"proteins": 8150}, counts[1]], 10)
    assert published.accuracies("gds", [counts[0] | {"proteins": 8130}, counts[1]], 10) is None


def test_each_figure_has_its_numbers_and_snakemakes_report_has_them_all(finished):
    folder, config, _ = finished
    names = {path.name for path in (folder / "results/figures").glob("[!.]*")}
    figures = {name.removesuffix(".svg") for name in names if name.endswith(".svg")}
    assert names == {f"{name}.{suffix}" for name in figures for suffix in ("svg", "tsv")}
    assert {
        "grid.cog-500",
        "run-time.predicting",
        "roc50.scop167.2",
        "loss.cog-500.holdout",
    } <= figures
    assert "monitored_loss" in (folder / "results/figures/loss.cog-500.holdout.tsv").read_text()
    snakemake(folder, config, "--report", "snakemake.html")
    assert "run-time.predicting.svg" in (folder / "snakemake.html").read_text()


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
    jobs = re.findall(r"rule (\w+):\n(?:    .*\n)*?    resources: (.*)", plan)
    assert {rule for rule, asked in jobs if "gpu=1" in asked} == {
        "network",
        "grid_point",
        "tasks_on_gpu",
    }
    assert all("mem_mb" in asked and "runtime" in asked for rule, asked in jobs if rule != "all")


def test_a_missing_program_is_named_before_any_job(tmp_path):
    for program in "bash", "sh", "which":
        (tmp_path / program).symlink_to(shutil.which(program))
    extended = yaml.safe_load((ROOT / "config/extended.yaml").read_text())
    output = snakemake(
        tmp_path, extended, "--dry-run", succeeds=False, env=os.environ | {"PATH": str(tmp_path)}
    )
    assert "apt install diamond-aligner" in output and "rule " not in output
    if shutil.which("diamond"):
        assert "rule identities:" in snakemake(tmp_path, extended, "--dry-run")


def test_a_long_run_without_a_gpu_is_forecast_before_any_job(tmp_path):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    output = snakemake(tmp_path, {"mirror": "empty"}, succeeds=False, env=environment)
    assert re.search(r"about [\d,]+ hours.*run=\[gds\]", output.partition("rule download")[0])
    assert costs.forecast(read_config(DEFAULTS | {"run": ["gds"]}), 8, 0) is None
    assert "On 8 cores" in costs.forecast(read_config(DEFAULTS), 64, 1)


def test_jobs_ask_for_what_they_read_and_for_more_on_a_retry():
    need = costs.TABLES
    assert need.megabytes(1, 1) < need.megabytes(1000, 1) == need.megabytes(1000, 2) / 2
    assert need.minutes(1, 1, 1) < need.minutes(100, 1, 1) < need.minutes(100, 1, 2)


def test_datasets_alone_from_a_folder_of_families(tmp_path, three):
    (tmp_path / "my families").mkdir()
    for name, sequence in three.items():
        (tmp_path / "my families" / f"{name}'s.fa").write_text(fasta({name: sequence}))
    dataset = {"source": "files", "families": "my families"}
    snakemake(tmp_path, {"run": ["mine"], "datasets": {"mine": dataset}}, "datasets")
    proteins = pd.read_parquet(tmp_path / "results/datasets/mine/proteins.parquet")
    assert proteins.family.tolist() == ["his's", "trp's", "tyr's"]
    assert not (tmp_path / "results/models").exists()
    config = {"run": ["mine"], "datasets": {"mine": dataset | {"min_family_size": 2}}}
    assert "error: no family is left" in snakemake(tmp_path, config, "datasets", succeeds=False)


@pytest.mark.parametrize(("copies", "shards"), [(1, 1), (2000, 8)])
def test_only_a_large_dataset_of_ones_own_is_sharded(tmp_path, three, copies, shards):
    (tmp_path / "a.faa").write_text(fasta(three) * copies)
    (tmp_path / "a.tsv").touch()
    dataset = {
        "source": "files",
        "fasta": "a.faa",
        "labels": "a.tsv",
        "methods": ["phmm"],
        "folds": 2,
    }
    plan = snakemake(tmp_path, {"run": ["mine"], "datasets": {"mine": dataset}}, "--dry-run")
    assert plan.count("rule profiles:") == plan.count("rule predict:") == 2 * shards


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
        ({"methods": {"x": {"method": "hmm"}}}, "no method 'hmm'"),
        ({"methods": {"x": {"method": "convres", "widths": [4]}}}, "methods.x: widths must be odd"),
        ({"methods": {"x": {"predictions": "a.tsv"}}}, "must hold {fold}"),
        ({"run": ["a"], "datasets": {"a": {"source": "scop167"}}}, "fixed tasks"),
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


@pytest.mark.parametrize("gpus", [0, 1])
def test_slurm_jobs_go_to_the_gpu_partition_only_with_a_gpu(tmp_path, gpus):
    options = "--profile", "slurm", "--dry-run", "--config", "run=[gds]", "--resources"
    plan = cli("workflow", *options, f"gpu={gpus}", cwd=tmp_path).stdout
    assert "rule network:" in plan and ("slurm_partition=gpu" in plan) == bool(gpus)
