# In: a dataset and its remote-homology tasks.
# Out: results/predictions/DATASET/METHOD/remote/TASK.parquet

TASK_SHARD = "results/stages/{dataset}/remote/{method}/{shard}-of-{shards}.parquet"
TASK_PROFILES = "results/stages/{dataset}/remote/{method}/profiles/{shard}-of-{shards}.parquet"
TASK_SCORES = "results/predictions/{dataset}/{method}/remote"


def dataset_tasks(wildcards):
    return dataset_tables(wildcards) | {"tasks": folds_of(wildcards.dataset, REMOTE)}


def most_tasks(wildcards):
    return CONFIG.dataset(wildcards.dataset).max_tasks.get(wildcards.method)


def built_task_profiles(wildcards):
    stages = CONFIG.method_class(wildcards.method).stages
    return expand(TASK_PROFILES, **wildcards) if {"profiles", "network"} <= set(stages) else []


def task_work(wildcards, proteins):
    """As if there were a task for each 80 proteins, as in SCOP, but no more than the benchmark's."""
    tasks = min(proteins / 80, 102) / int(wildcards.shards)
    size = min(proteins, 10_000)
    return max(tasks, 1) * (training(wildcards, size) + calling({**wildcards, "shards": 1}, size))


rule task_profiles:
    """Align on the CPU for a method that then trains on a GPU."""
    input:
        unpack(dataset_tasks),
    output:
        TASK_PROFILES,
    log:
        "results/logs/task_profiles/{dataset}/{method}/{shard}-of-{shards}.log",
    resources:
        **needs(costs.PROFILES),
    params:
        **METHOD,
        most=most_tasks,
        code=code("task_profiles"),
    script:
        "../scripts/task_profiles.py"


rule tasks:
    """One shard of the tasks. Those that are finished are kept if the job is stopped."""
    input:
        unpack(dataset_tasks),
        profiles=built_task_profiles,
        embeddings=if_needed("embed", EMBEDDINGS),
        files=method_files,
    output:
        TASK_SHARD,
    log:
        "results/logs/tasks/{dataset}/{method}/{shard}-of-{shards}.log",
    benchmark:
        "results/benchmarks/tasks/{dataset}/{method}/{shard}-of-{shards}.tsv"
    wildcard_constraints:
        method=methods_where(lambda method: "network" not in method.stages),
    resources:
        **needs(costs.MODEL, task_work),
    params:
        **METHOD,
        most=most_tasks,
        code=code("tasks"),
        contents=contents(method_files),
    script:
        "../scripts/tasks.py"


use rule tasks as tasks_on_gpu with:
    wildcard_constraints:
        method=methods_where(lambda method: "network" in method.stages),
    threads: CONFIG.threads
    resources:
        **needs(costs.NETWORK, task_work, gpu=True),


rule gather_tasks:
    input:
        unpack(dataset_tasks),
        shards=expand(TASK_SHARD, **SHARDS, allow_missing=True),
    output:
        directory(TASK_SCORES),
    log:
        "results/logs/gather_tasks/{dataset}/{method}.log",
    wildcard_constraints:
        method=one_of(BUILT_IN),
    localrule: True
    resources:
        **needs(costs.SMALL),
    params:
        code=code("gather_tasks"),
    script:
        "../scripts/gather_tasks.py"
