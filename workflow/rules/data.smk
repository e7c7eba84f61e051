# In: upstream servers, a mirror, or users' files.
# Out: results/datasets/DATASET/{proteins.parquet,families.parquet,counts.json,folds/random.parquet}

from famnet.sources.files import family_files
from famnet.sources.releases import RELEASES


def tables(folder):
    names = {
        "proteins": "proteins.parquet",
        "families": "families.parquet",
        "counts": "counts.json",
    }
    return {key: f"{folder}/{name}" for key, name in names.items()}


def user_path(path):
    return path and located(path, workflow.basedir)


def checksum_listing(wildcards):
    listing = RELEASES[wildcards.source].checksums
    if listing in (None, wildcards.file):
        return []
    return f"results/downloads/{wildcards.source}/{listing}"


def users_files(dataset):
    own = CONFIG.dataset(dataset)
    return {key: user_path(getattr(own, key)) for key in ("fasta", "labels", "families")}


def dataset_inputs(wildcards):
    source = CONFIG.dataset(wildcards.dataset).source
    if source != "files":
        return list(tables(f"results/sources/{source}").values())
    files = users_files(wildcards.dataset)
    if files["families"]:
        return list(family_files(files["families"]).values())
    return [files["fasta"], files["labels"]]


rule datasets:
    """Only the Parquet tables and folds."""
    input:
        expand("results/datasets/{dataset}/folds/random.parquet", dataset=CONFIG.run),


rule download:
    """Fetch one file, and check it."""
    input:
        listing=checksum_listing,
    output:
        "results/downloads/{source}/{file}",
    log:
        "results/logs/download/{source}/{file}.log",
    localrule: True
    params:
        mirror=user_path(CONFIG.mirror) if "://" not in str(CONFIG.mirror) else CONFIG.mirror,
    script:
        "../scripts/download.py"


rule read_source:
    """Read a release once, for all datasets that are made of it."""
    input:
        lambda w: [f"results/downloads/{w.source}/{name}" for name in RELEASES[w.source].files],
    output:
        **tables("results/sources/{source}"),
    log:
        "results/logs/read_source/{source}.log",
    benchmark:
        "results/benchmarks/read_source/{source}.tsv"
    script:
        "../scripts/read_source.py"


rule filter_dataset:
    """Keep proteins by length, then families by size."""
    input:
        dataset_inputs,
    output:
        **tables("results/datasets/{dataset}"),
    log:
        "results/logs/filter_dataset/{dataset}.log",
    benchmark:
        "results/benchmarks/filter_dataset/{dataset}.tsv"
    params:
        files=lambda w: users_files(w.dataset),
        max_length=lambda w: CONFIG.dataset(w.dataset).max_length,
        min_family_size=lambda w: CONFIG.dataset(w.dataset).min_family_size,
    script:
        "../scripts/filter_dataset.py"


rule split_folds:
    """Stratified, seeded folds."""
    input:
        "results/datasets/{dataset}/proteins.parquet",
    output:
        "results/datasets/{dataset}/folds/random.parquet",
    log:
        "results/logs/split_folds/{dataset}.log",
    params:
        folds=lambda w: CONFIG.dataset(w.dataset).folds,
        seed=CONFIG.seed,
    script:
        "../scripts/split_folds.py"
