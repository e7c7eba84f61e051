"""Jobs that are killed, disks that fill, and GPUs that are shared."""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import FASTA, LABELS, ROOT, TINY, fasta, snakemake, workflow_command
from mirrors import cog_proteins, serving, write_cog

from famnet.methods import METHODS
from famnet.methods.base import TrainingInput
from famnet.model.stages import fit_network
from famnet.networks.checkpoint import Checkpoint
from famnet.sequences.packed import Packed
from famnet.workflow.locks import mark_running


def kill_when(happened, command, folder):
    """SIGKILL the command and all its jobs, as a power cut would."""
    with subprocess.Popen(
        command, cwd=folder, start_new_session=True, stderr=subprocess.DEVNULL
    ) as process:
        while not happened():
            assert process.poll() is None, "it ended before it could be killed"
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)


def contents(folder, *patterns):
    files = (path for pattern in patterns for path in folder.glob(pattern) if path.name[0] != ".")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_run_that_is_killed_four_times_ends_as_an_unbroken_one(demo, tmp_path):
    proteins = [
        (row.sequence, [f"COG{len(row.family) + ord(row.family[0]):04}"])
        for row in demo[:135].itertuples()
    ]
    write_cog(
        tmp_path / "mirror", "cog2014", cog_proteins(demo) + proteins + [("MKVE" * 9, ["COG9998"])]
    )
    targets = [
        f"results/predictions/cog-100/{method}/random/0.parquet" for method in ("deepfam", "phmm")
    ]
    broken, whole = tmp_path / "broken", tmp_path / "whole"
    with serving(tmp_path / "mirror", ["stall"]) as (url, ranges):
        config = {
            "mirror": url,
            "shards": 1,
            "threads": 1,
            "datasets": {"cog-100": {"min_family_size": 12}},
            "methods": {"deepfam": TINY | {"epochs": 300, "substitutions": 0.1}},
        }
        for folder in broken, whole:
            folder.mkdir()
        command, results = workflow_command(broken, config, *targets), broken / "results"
        moments = [
            lambda: ranges and any(results.glob("downloads/*/*.part")),
            lambda: any(results.glob("datasets/*/proteins.parquet")),  # as it is being written
            lambda: any(results.glob("stages/**/checkpoint")),
            lambda: any(results.glob("logs/predict/cog-100/phmm/**/*.log")),
        ]
        for happened in moments:
            kill_when(happened, command, broken)
        assert not (broken / targets[1]).exists()
        for folder in broken, whole:
            snakemake(folder, config, *targets)
    assert (
        "Resuming after epoch"
        in (results / "logs/network/cog-100/deepfam/random/0.log").read_text()
    )
    kept = "downloads/*/*", "datasets/**/*.parquet", "models/*/*/*/*/*", "predictions/**/*.parquet"
    assert contents(results, *kept) == contents(whole / "results", *kept)
    assert not list(results.glob("**/*.unfinished"))


@pytest.mark.parametrize("device", ["cpu"] + ["cuda"] * torch.cuda.is_available())
@pytest.mark.parametrize(
    ("method", "values"),
    [
        ("famnet", TINY),
        ("convres", {"length": 32}),
        ("blstm", {"length": 32}),
        ("kmer_lr", {"k": 2}),
    ],
)
def test_training_resumes_from_its_last_epoch(demo, tmp_path, monkeypatch, method, values, device):
    monkeypatch.setattr(Checkpoint, "is_due", lambda _: True)
    settings = METHODS[method].Settings(**values | {"epochs": 3})
    few = demo[::12]
    training = TrainingInput(
        Packed.of(few.sequence), pd.factorize(few.family)[0], settings, 0, device
    )
    whole = fit_network(
        METHODS[method], training, 1, tmp_path / "state"
    )  # which is left as after epoch 2
    monkeypatch.setattr(Checkpoint, "save", None)  # one more epoch has nothing to save
    resumed = fit_network(METHODS[method], training, 1, tmp_path / "state")
    for name in whole if device == "cpu" else ["loss"]:
        np.testing.assert_allclose(whole[name], resumed[name], rtol=0 if device == "cpu" else 0.1)
    assert Checkpoint(tmp_path / "state", replace(training, seed=1).identity()).load() is None


@pytest.fixture
def on_a_small_disk(tmp_path):
    """Runs a shell command with a disk of 100 kB at `small`, which holds a file old.tsv."""
    (tmp_path / "small").mkdir()
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c"]

    def run(script):
        mount = "mount -t tmpfs -o size=100k none small && echo old > small/old.tsv"
        command = [*unshare, f"{mount} && {{ {script}; }}", sys.executable]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    if sys.platform != "linux" or run("true").returncode:
        pytest.skip("cannot mount a small disk")
    return run


def test_a_full_disk_is_one_line_and_loses_nothing(
    on_a_small_disk, model_folder, small_files, tmp_path
):
    (tmp_path / "many.faa").write_text(fasta([("a", "MKVE" * 9)] * 9000))
    for command in (
        f"predict '{model_folder()}' many.faa --mode fast -o small/old.tsv",
        "train --fasta few.faa --labels few.tsv --method kmer_lr --epochs 1 --out small/m",
    ):
        done = on_a_small_disk(f'"$0" -m famnet {command}; echo $?; ls -A small; cat small/*')
        assert done.stdout.split() == ["1", "old.tsv", "old"] and "Traceback" not in done.stderr
        assert "No space left" in done.stderr.splitlines()[-1]


def test_a_full_disk_leaves_no_table_in_the_workflow(on_a_small_disk, tmp_path):
    dataset = {"source": "files", "fasta": str(FASTA), "labels": str(LABELS)}
    command = workflow_command(tmp_path, {"run": ["a"], "datasets": {"a": dataset}}, "datasets")
    (tmp_path / "results").symlink_to("small")
    done = on_a_small_disk(f'"$0" {" ".join(command[1:])}; echo $?; find small -name "*.parquet"')
    assert done.stdout.split() == ["1"]
    assert any("error:" in line and "No space left" in line for line in done.stderr.splitlines())


def test_jobs_on_one_host_take_different_gpus(tmp_path):
    code = """
import os, pathlib, sys
from famnet.workflow.locks import exclusive_gpu
with exclusive_gpu(pathlib.Path(sys.argv[1])):
    print(os.environ["CUDA_VISIBLE_DEVICES"], flush=True)
    sys.stdin.read()
"""

    def start():
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        environment = os.environ | {"CUDA_VISIBLE_DEVICES": "3,5"}
        process = subprocess.Popen(
            [sys.executable, "-c", code, tmp_path], env=environment, **options
        )
        return process, process.stdout.readline().strip()

    jobs = [start(), start(), start()]
    jobs[1][0].kill()
    jobs[1][0].wait()
    jobs.append(start())
    for process, _ in jobs:
        process.communicate()
    assert [device for _, device in jobs] == ["3", "5", "3", "5"]


def test_only_a_dead_local_runs_locks_are_removed(tmp_path):
    (lock := tmp_path / "locks/0.input.lock").parent.mkdir()
    for local in False, True:
        lock.unlink(missing_ok=True)
        with mark_running(tmp_path, local), mark_running(tmp_path) as job:
            lock.touch()
            job = os.dup(job.fileno())  # which outlives its run
        mark_running(tmp_path, True).close()
        assert lock.exists()
        os.close(job)
        mark_running(tmp_path, True).close()
        assert lock.exists() != local


def test_a_mount_point_takes_a_model_and_a_read_only_package_and_home_predict(
    on_a_small_disk, small_files, tmp_path
):
    shutil.copytree(ROOT / "src", tmp_path / "ro", ignore=shutil.ignore_patterns("__pycache__"))
    done = on_a_small_disk(
        'mkdir m && mount -t tmpfs none m && "$0" -m famnet train --fasta few.faa --labels few.tsv '
        "--method phmm --out m >&2 && mount --bind -o ro ro ro && unset XDG_CACHE_HOME && "
        'HOME=$PWD/ro PYTHONPATH=ro "$0" -m famnet predict m few.faa'
    )
    assert done.stdout.count("\tassigned\t") > 30, done.stderr


def test_contents_decide_what_is_redone_under_an_interpreter_with_a_space(three, tmp_path):
    (tmp_path / "my python").symlink_to(sys.prefix)
    python = tmp_path / "my python" / Path(sys.executable).relative_to(sys.prefix)
    (tmp_path / "a.tsv").write_text("trp\tA\nhis\tB\n")
    config = {
        "run": ["a"],
        "datasets": {"a": {"source": "files", "fasta": "a.faa", "labels": "a.tsv"}},
    }
    command = [python, *workflow_command(tmp_path, config, "datasets")[1:]]

    def rerun_with(sequences, date):
        (tmp_path / "a.faa").write_text(fasta(sequences))
        os.utime(tmp_path / "a.faa", (date, date))
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return "Nothing to be done" not in done.stderr + done.stdout

    assert rerun_with(three, 2e6) and not rerun_with(three, time.time())
    assert rerun_with(three | {"his": three["tyr"]}, 1e6)
    assert three["tyr"] in set(
        pd.read_parquet(tmp_path / "results/datasets/a/proteins.parquet").sequence
    )
