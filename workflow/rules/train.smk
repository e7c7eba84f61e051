# In: a dataset and its folds.
# Out: results/models/DATASET/METHOD/PART, where PART is SPLIT/FOLD, or final for the whole dataset.

import re

from famnet.methods import METHODS


def sharded(count):
    return {"shard": range(count), "shards": count}


SHARDS = sharded(CONFIG.shards)
PROFILES = "results/stages/{dataset}/{part}/profiles/{aligner}-{max_aligned}-{profile_rule}/{shard}-of-{shards}.parquet"
EMBEDDINGS = "results/stages/{dataset}/embeddings/{method}.npy"
NETWORK = "results/stages/{dataset}/{part}/{method}/network.safetensors"
MODEL = "results/models/{dataset}/{method}/{part}"
BUILT_IN = [name for name in {**METHODS, **CONFIG.methods} if not CONFIG.external(name)]


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def methods_where(holds):
    """A wildcard constraint, so that a stage can have one rule for the CPU and one for the GPU."""
    return one_of(name for name in BUILT_IN if holds(CONFIG.method_class(name)))


def if_needed(stage, pattern):
    return lambda w: expand(pattern, **w) if stage in CONFIG.method_class(w.method).stages else []


def profile_shards(wildcards, pattern=PROFILES):
    """Named by their settings, so methods that agree on those share them."""
    if "profiles" not in CONFIG.method_class(wildcards["method"]).stages:
        return []
    names = {**wildcards, **CONFIG.profile_settings(wildcards["method"])}
    return expand(pattern, **names, **sharded(fold_shards(wildcards["dataset"])))


def method_files(wildcards):
    settings = CONFIG.settings(wildcards.method)
    wanted = CONFIG.method_class(wildcards.method).downloads.items()
    return given(user_path(settings[key]) or downloads(source)[0] for key, source in wanted)


def background_file(wildcards):
    return given(user_path(CONFIG.dataset(wildcards.dataset).background) or [])


METHOD = {
    "method": lambda w: CONFIG.base(w.method),
    "settings": lambda w: CONFIG.settings(w.method),
    "seed": CONFIG.seed,
}


rule profiles:
    """Align one shard of the families, and build their HMMs."""
    input:
        unpack(dataset_part),
    output:
        PROFILES,
    log:
        "results/logs/profiles/{dataset}/{part}/{aligner}-{max_aligned}-{profile_rule}/{shard}-of-{shards}.log",
    benchmark:
        "results/benchmarks/profiles/{dataset}/{part}/{aligner}-{max_aligned}-{profile_rule}/{shard}-of-{shards}.tsv"
    threads: CONFIG.threads
    resources:
        **needs(costs.PROFILES, lambda w, proteins: costs.profile_minutes(proteins / int(w.shards))),
    params:
        seed=CONFIG.seed,
        code=code("profiles"),
    script:
        "../scripts/profiles.py"


rule embed:
    """Each protein once, for all folds and tasks."""
    input:
        unpack(dataset_tables),
    output:
        EMBEDDINGS,
    log:
        "results/logs/embed/{dataset}/{method}.log",
    benchmark:
        "results/benchmarks/embed/{dataset}/{method}.tsv"
    threads: CONFIG.threads
    resources:
        **needs(costs.EMBEDDINGS, calling, gpu=True),
    params:
        method=METHOD["method"],
        model=lambda w: CONFIG.settings(w.method)["model"],
        layers=lambda w: CONFIG.settings(w.method)["layers"],
        code=code("embed"),
    script:
        "../scripts/embed.py"


rule network:
    """Train a method's network, on a GPU if there is one."""
    input:
        unpack(dataset_part),
        profiles=lambda w: profile_shards(w),
        embeddings=if_needed("embed", EMBEDDINGS),
        files=method_files,
    output:
        NETWORK,
    log:
        "results/logs/network/{dataset}/{method}/{part}.log",
    benchmark:
        "results/benchmarks/network/{dataset}/{method}/{part}.tsv"
    threads: CONFIG.threads
    resources:
        **needs(costs.NETWORK, training, gpu=True),
    params:
        **METHOD,
        code=code("network"),
        contents=contents(method_files),
    script:
        "../scripts/network.py"


rule calibrate:
    """Learn confidence on validation proteins, and write the model."""
    input:
        unpack(dataset_part),
        profiles=lambda w: profile_shards(w),
        network=if_needed("network", NETWORK),
        background=background_file,
    output:
        directory(MODEL),
    log:
        "results/logs/calibrate/{dataset}/{method}/{part}.log",
    benchmark:
        "results/benchmarks/calibrate/{dataset}/{method}/{part}.tsv"
    wildcard_constraints:
        method=methods_where(lambda method: not method.predicts_on_gpu),
    threads: CONFIG.threads
    resources:
        **needs(costs.MODEL, lambda w, proteins: calling(w, costs.CALIBRATION_CASES)),
    params:
        **METHOD,
        code=code("calibrate"),
        contents=contents(background_file),
    script:
        "../scripts/calibrate.py"


use rule calibrate as calibrate_on_gpu with:
    wildcard_constraints:
        method=methods_where(lambda method: method.predicts_on_gpu),
    resources:
        **needs(costs.NETWORK, gpu=True),
