# In: a dataset.
# Out: results/datasets/DATASET/folds/SPLIT.parquet, and what DIAMOND says of clusters and identities.

from dataclasses import asdict

CLUSTERS = "results/datasets/{dataset}/clusters.parquet"
IDENTITIES = "results/stages/{dataset}/{part}/identities.npy"


def dataset_tables(wildcards):
    return tables(f"results/datasets/{wildcards.dataset}")


def folds_of(dataset, split):
    return f"results/datasets/{dataset}/folds/{split}.parquet"


def dataset_part(wildcards):
    if CONFIG.dataset(wildcards.dataset).source == BENCHMARK:
        raise WorkflowError(f"{BENCHMARK} has only remote-homology tasks; use astral175")
    if wildcards.part == "final":
        return dataset_tables(wildcards)
    folds = folds_of(wildcards.dataset, wildcards.part.split("/")[0])
    return dataset_tables(wildcards) | {"folds": folds}


rule datasets:
    """Only the Parquet tables and folds."""
    input:
        [
            folds_of(name, split)
            for name, dataset in CONFIG.running.items()
            for split in dataset.splits
        ],


rule cluster:
    input:
        unpack(dataset_tables),
    output:
        CLUSTERS,
    log:
        "results/logs/cluster/{dataset}.log",
    benchmark:
        "results/benchmarks/cluster/{dataset}.tsv"
    threads: CONFIG.threads
    resources:
        **needs(costs.DIAMOND),
    params:
        identity=lambda w: CONFIG.dataset(w.dataset).cluster_identity,
        code=code("cluster"),
    script:
        "../scripts/cluster.py"


rule split_folds:
    """Seeded folds: stratified, by cluster, or with families left out."""
    input:
        proteins="results/datasets/{dataset}/proteins.parquet",
        clusters=lambda w: CLUSTERS if w.split == "cluster" else [],
    output:
        folds_of("{dataset}", "{split}"),
    log:
        "results/logs/split_folds/{dataset}/{split}.log",
    benchmark:
        "results/benchmarks/split_folds/{dataset}/{split}.tsv"
    resources:
        **needs(costs.SMALL),
    params:
        folds=lambda w: None if w.split == "holdout" else CONFIG.dataset(w.dataset).folds,
        seed=CONFIG.seed,
        code=code("split_folds"),
    script:
        "../scripts/split_folds.py"


rule split_tasks:
    """Remote-homology tasks: the benchmark's, or made by its rule."""
    input:
        unpack(dataset_tables),
        given=lambda w: (
            rules.read_benchmark.output.tasks
            if CONFIG.dataset(w.dataset).source == BENCHMARK
            else []
        ),
    output:
        folds_of("{dataset}", REMOTE),
    log:
        "results/logs/split_tasks/{dataset}.log",
    benchmark:
        "results/benchmarks/split_tasks/{dataset}.tsv"
    resources:
        **needs(costs.TABLES),
    params:
        tasks=lambda w: asdict(CONFIG.dataset(w.dataset).tasks),
        seed=CONFIG.seed,
        code=code("split_tasks"),
    script:
        "../scripts/split_tasks.py"


rule identities:
    """Each test protein's identity to the nearest one in training."""
    input:
        unpack(dataset_part),
    output:
        IDENTITIES,
    log:
        "results/logs/identities/{dataset}/{part}.log",
    benchmark:
        "results/benchmarks/identities/{dataset}/{part}.tsv"
    threads: CONFIG.threads
    resources:
        **needs(costs.DIAMOND),
    params:
        code=code("identities"),
    script:
        "../scripts/identities.py"
