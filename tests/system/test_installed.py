"""famnet installed outside the checkout, in a read-only folder, beside a real SLURM.

`make test-system` runs these. They need root, the SLURM packages that `with-slurm` names, and
minutes. The git URL has only what is committed.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import QUERIES, ROOT, TINY
from mirrors import cog_proteins, write_cog

WITH_SLURM = Path(__file__).with_name("with-slurm")
QUICK_DEMO = {
    "datasets": {
        "demo": {"tested_folds": 1, "methods": ["deepfam"], "grid": False, "timed": False},
        "demo-remote": {"methods": ["deepfam"]},
    },
    "methods": {"deepfam": TINY},
    "annotate": {"model": "results/models/demo/deepfam/final"},
}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def famnet(request, environment, tmp_path_factory):
    """Runs a shell script that sees the installed famnet, but cannot write to it."""
    pip, source = (environment / "bin/python", "-m", "pip", "--quiet"), f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", wheels := tmp_path_factory.mktemp("wheels"), ROOT)
        [source] = wheels.iterdir()
    run(*pip, "uninstall", "--yes", "famnet")
    run(*pip, "install", "--constraint", ROOT / "constraints.txt", source)
    variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {
        "PATH": f"{environment}/bin:{os.environ['PATH']}",
        "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")),
    }

    def shell(script, folder, *before):
        guard = (
            f"mount --bind -o ro {environment} {environment} && ! touch {environment}/x 2>/dev/null"
        )
        command = "unshare", "--mount", "bash", "-ec", f"{guard} || exit 9; {script}"
        return run(*before, *command, cwd=folder, env=variables)

    return shell


def test_the_demo_runs(famnet, tmp_path):
    (tmp_path / "quick.json").write_text(json.dumps(QUICK_DEMO))
    assert "Report: " in famnet("famnet demo --configfile quick.json", tmp_path)
    assert "Motifs of IleRS" in (tmp_path / "results/report.html").read_text()
    assert len((tmp_path / "results/annotations/annotations.tsv").read_text().splitlines()) == 69


def test_slurm_gets_gpu_jobs_on_the_gpu_partition_and_no_download(famnet, demo, tmp_path):
    write_cog(tmp_path / "mirror", "cog2024", cog_proteins(demo))
    (folder := tmp_path / "a run").mkdir()
    (folder / "many.faa").write_text(QUERIES.read_text() * 40)
    model = "results/models/cog-2024/famnet/final"
    config = {
        "mirror": str(tmp_path / "mirror"),
        "shards": 2,
        "threads": 2,
        "methods": {"famnet": TINY},
        "annotate": {"model": model, "inputs": ["many.faa"]},
    }
    (folder / "run.json").write_text(json.dumps(config))
    # This cluster has no accounting database, and a test need not spare its controller.
    options = shlex.split(
        "--slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 "
        "--seconds-between-status-checks 2 --retries 0 --configfile run.json"
    )
    script = (
        f"timeout -s KILL 900 famnet workflow annotate --profile slurm {' '.join(options)}; "
        f"scontrol show job > jobs.txt; famnet predict {model} many.faa -o alone.tsv"
    )
    famnet(script, folder, WITH_SLURM)

    jobs = (folder / "jobs.txt").read_text().strip().split("\n\n")
    rules = [re.search(r"slurm_logs/rule_(\w+)", job)[1] for job in jobs]
    assert "download" not in rules and rules.count("annotate_shard") == 2 and "network" in rules
    for rule, job in zip(rules, jobs, strict=True):
        assert ("Partition=gpu" in job) == ("gres:gpu" in job) == (rule == "network")
        assert re.search(r"TimeLimit=00:[12]\d:00", job) and re.search(r"MinMemoryNode=\d", job)
    assert (folder / "alone.tsv").read_text() == (
        folder / "results/annotations/annotations.tsv"
    ).read_text()
