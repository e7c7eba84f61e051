# What jobs ask for, and how much of this machine they may take.

import shlex
import sys
from pathlib import Path

import psutil

from famnet.workflow.locks import mark_running
from famnet.workflow.staleness import code_of, contents_of
from famnet.support.devices import pick_device
from famnet.support.threads import usable_threads

# Snakemake puts the interpreter's path into shell commands without quotes.
sys.executable = shlex.quote(sys.executable)

ON_THIS_HOST = workflow.is_main_process and workflow.local_exec and workflow.nodes is None

if workflow.is_main_process and not workflow.dryrun:
    RUNNING = mark_running(Path(".snakemake"), ON_THIS_HOST)

if ON_THIS_HOST:
    # Snakemake believes --cores 64 on any machine, and knows nothing of its memory.
    if workflow.resource_settings.cores:
        workflow.register_resource("_cores", usable_threads(workflow.cores))
    if not {"mem", "mem_mb", "mem_mib"} & set(workflow.global_resources.keys()):
        workflow.register_resource("mem_mb", psutil.virtual_memory().total // 10**6)


onstart:
    gpus = (
        workflow.global_resources["gpu"].value if "gpu" in workflow.global_resources else None
    )
    warning = ON_THIS_HOST and costs.forecast(CONFIG, workflow.cores, gpus)
    if warning and any(job.rule.name == "report" for job in workflow.dag.needrun_jobs()):
        if gpus == 0 or pick_device("auto") == "cpu":
            logger.warning(warning)


def needs(need, work=None, gpu=False):
    """Memory and run time by the input's size, and more of both on a retry.

    `work(wildcards, proteins)` gives the core minutes, where they depend on the method.
    """

    def runtime(wildcards, input, threads, attempt):
        minutes = need.minutes_per_mb * input.size_mb
        if work:
            minutes += work(wildcards, os.path.getsize(input[0]) / 1e6 * costs.PROTEINS_PER_MB)
        return need.minutes(minutes, costs.GPU_CORES if gpu else threads, attempt)

    def mem_mb(wildcards, input, attempt):
        return need.megabytes(input.size_mb, attempt)

    return {"mem_mb": mem_mb, "runtime": runtime} | ({"gpu": 1} if gpu else {})


def training(wildcards, proteins):
    method = wildcards.get("method", PAPERS_NETWORK)
    return costs.training_minutes(
        CONFIG.method_class(method), CONFIG.checked_settings(method), proteins
    )


def calling(wildcards, proteins):
    shards = int(wildcards.get("shards", 1))
    return costs.calling_minutes(CONFIG.method_class(wildcards["method"]), proteins / shards)


def code(script):
    """A parameter that changes with the code that a job runs, so that Snakemake runs it again."""

    def checksum(wildcards):
        method = wildcards.get("method", PAPERS_NETWORK)
        return code_of(script, None if CONFIG.external(method) else CONFIG.method_class(method))

    return checksum


def is_users(path):
    return not os.path.normpath(path).startswith("results/")


def given(paths):
    """Inputs whose dates are ignored if they are the user's. `contents` watches those."""
    if isinstance(paths, str):
        return ancient(paths) if is_users(paths) else paths
    return list(map(given, paths))


def contents(*inputs):
    """A parameter that changes with what is in the user's files. It takes input functions."""

    def checksum(wildcards):
        found = [find(wildcards) for find in inputs]
        paths = (path for one in found for path in ([one] if isinstance(one, str) else one))
        return contents_of(filter(is_users, paths))

    return checksum
