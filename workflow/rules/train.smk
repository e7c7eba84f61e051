# In: a dataset and its folds.
# Out: results/models/DATASET/METHOD/PART, where PART is SPLIT/FOLD, or final for the whole dataset.

import inspect

from famnet.methods import method_named

PROFILES = (
    "results/stages/{dataset}/{part}/profiles/{aligner}-{max_aligned}/{shard}-of-{shards}.parquet"
)
NETWORK = "results/stages/{dataset}/{part}/{method}/network.safetensors"


def dataset_part(wildcards):
    folder = f"results/datasets/{wildcards.dataset}"
    if wildcards.part == "final":
        return tables(folder)
    return tables(folder) | {"folds": f"{folder}/folds/{wildcards.part.split('/')[0]}.parquet"}


def profile_shards(wildcards):
    """Named by their settings, so methods that agree on those share them."""
    if "profiles" not in method_named(wildcards.method).stages:
        return []
    settings, shards = CONFIG.profile_settings(wildcards.method), CONFIG.shards
    return expand(PROFILES, **wildcards, **settings, shard=range(shards), shards=shards)


def trained_network(wildcards):
    return (
        expand(NETWORK, **wildcards) if "network" in method_named(wildcards.method).stages else []
    )


def method_code(wildcards):
    return inspect.getfile(method_named(wildcards.method))


rule profiles:
    """Align one shard of the families, and build their HMMs."""
    input:
        unpack(dataset_part),
    output:
        PROFILES,
    log:
        "results/logs/profiles/{dataset}/{part}/{aligner}-{max_aligned}/{shard}-of-{shards}.log",
    benchmark:
        "results/benchmarks/profiles/{dataset}/{part}/{aligner}-{max_aligned}/{shard}-of-{shards}.tsv"
    threads: CONFIG.threads
    params:
        seed=CONFIG.seed,
    script:
        "../scripts/profiles.py"


rule network:
    """Train a method's network, on a GPU if there is one."""
    input:
        unpack(dataset_part),
        profiles=profile_shards,
        code=method_code,
    output:
        NETWORK,
    log:
        "results/logs/network/{dataset}/{method}/{part}.log",
    benchmark:
        "results/benchmarks/network/{dataset}/{method}/{part}.tsv"
    threads: CONFIG.threads
    resources:
        gpu=1,
    params:
        settings=lambda w: CONFIG.settings(w.method),
        seed=CONFIG.seed,
    script:
        "../scripts/network.py"


rule calibrate:
    """Learn confidence on validation proteins, and write the model."""
    input:
        unpack(dataset_part),
        profiles=profile_shards,
        network=trained_network,
        background=lambda w: user_path(CONFIG.dataset(w.dataset).background) or [],
        code=method_code,
    output:
        directory("results/models/{dataset}/{method}/{part}"),
    log:
        "results/logs/calibrate/{dataset}/{method}/{part}.log",
    benchmark:
        "results/benchmarks/calibrate/{dataset}/{method}/{part}.tsv"
    threads: CONFIG.threads
    params:
        settings=lambda w: CONFIG.settings(w.method),
        seed=CONFIG.seed,
    script:
        "../scripts/calibrate.py"
