# In: upstream servers, a mirror, or users' files.
# Out: results/datasets/DATASET/{proteins.parquet,families.parquet,counts.json}

from functools import cache

from famnet.datasets.user_files import family_files
from famnet.datasets.releases import BENCHMARK, RELEASES, files_of

MIRROR = CONFIG.mirror if "://" in str(CONFIG.mirror) else user_path(CONFIG.mirror)


def tables(folder):
    names = {
        "proteins": "proteins.parquet",
        "families": "families.parquet",
        "counts": "counts.json",
    }
    return {key: f"{folder}/{name}" for key, name in names.items()}


def checksum_listing(wildcards):
    listing = RELEASES[wildcards.source].checksums if wildcards.source in RELEASES else None
    if listing in (None, wildcards.file):
        return []
    return f"results/downloads/{wildcards.source}/{listing}"


def downloads(source):
    return [f"results/downloads/{source}/{name}" for name in files_of(source)]


def users_files(dataset):
    settings = CONFIG.dataset(dataset)
    return {key: user_path(getattr(settings, key)) for key in ("fasta", "labels", "families")}


def dataset_inputs(dataset):
    source = CONFIG.dataset(dataset).source
    if source != "files":
        return list(tables(f"results/sources/{source}").values())
    files = users_files(dataset)
    if files["families"]:
        return list(map(str, family_files(files["families"]).values()))
    return [files["fasta"], files["labels"]]


@cache
def fold_shards(dataset):
    """Only the size of users' own files is known before the run."""
    if CONFIG.dataset(dataset).source != "files":
        return CONFIG.shards
    size = sum(map(os.path.getsize, filter(os.path.exists, dataset_inputs(dataset))))
    return min(CONFIG.shards, 1 + size // costs.SHARD_BYTES)


rule download:
    """Fetch one file, and check it."""
    input:
        listing=checksum_listing,
    output:
        "results/downloads/{source}/{file}",
    log:
        "results/logs/download/{source}/{file}.log",
    localrule: True
    resources:
        **needs(costs.SMALL),
    params:
        mirror=MIRROR,
    script:
        "../scripts/download.py"


rule read_source:
    """Read a release once, for all datasets that are made of it."""
    input:
        lambda w: downloads(w.source),
    output:
        **tables("results/sources/{source}"),
    log:
        "results/logs/read_source/{source}.log",
    benchmark:
        "results/benchmarks/read_source/{source}.tsv"
    wildcard_constraints:
        source=rf"(?!{BENCHMARK}/)\w+",
    resources:
        **needs(costs.TABLES),
    params:
        source=lambda w: w.source,
        code=code("read_source"),
    script:
        "../scripts/read_source.py"


rule read_benchmark:
    """The benchmark comes with its tasks."""
    input:
        downloads(BENCHMARK),
    output:
        **tables(f"results/sources/{BENCHMARK}"),
        tasks=f"results/sources/{BENCHMARK}/tasks.parquet",
    log:
        f"results/logs/read_source/{BENCHMARK}.log",
    benchmark:
        f"results/benchmarks/read_source/{BENCHMARK}.tsv"
    resources:
        **needs(costs.ARCHIVE),
    params:
        source=BENCHMARK,
        code=code("read_source"),
    script:
        "../scripts/read_source.py"


rule filter_dataset:
    """Keep proteins by length, then families by size."""
    input:
        lambda w: given(dataset_inputs(w.dataset)),
    output:
        **tables("results/datasets/{dataset}"),
    log:
        "results/logs/filter_dataset/{dataset}.log",
    benchmark:
        "results/benchmarks/filter_dataset/{dataset}.tsv"
    resources:
        **needs(costs.TABLES),
    params:
        files=lambda w: users_files(w.dataset),
        max_length=lambda w: CONFIG.dataset(w.dataset).max_length,
        min_family_size=lambda w: CONFIG.dataset(w.dataset).min_family_size,
        max_trained_length=lambda w: CONFIG.dataset(w.dataset).max_trained_length,
        code=code("filter_dataset"),
        contents=contents(lambda w: dataset_inputs(w.dataset)),
    script:
        "../scripts/filter_dataset.py"
