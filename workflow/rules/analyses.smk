# In: a dataset, and its models.
# Out: the DeepFam paper's grid (results/grid/) and motifs (results/motifs/)

GRID_POINT = "results/grid/{dataset}/{filters}x{hidden}.json"
MOTIFS = "results/motifs/{dataset}"
GRIDS = {
    name: expand(GRID_POINT, dataset=name, **asdict(CONFIG.grid))
    for name, dataset in CONFIG.running.items()
    if dataset.grid
}


def first_part(dataset):
    return f"{(CONFIG.dataset(dataset).fold_splits or ['random'])[0]}/0"


def for_chosen_families(dataset, values):
    return {name: values[name] for name in CONFIG.dataset(dataset).motifs if values.get(name)}


def meme_files(wildcards):
    files = for_chosen_families(wildcards.dataset, CONFIG.motifs.meme).values()
    return given(map(user_path, files))


rule grid_point:
    """One size of network, scored on a tenth of the first training fold."""
    input:
        unpack(dataset_tables),
        folds=lambda w: folds_of(w.dataset, first_part(w.dataset).split("/")[0]),
    output:
        GRID_POINT,
    log:
        "results/logs/grid_point/{dataset}/{filters}x{hidden}.log",
    benchmark:
        "results/benchmarks/grid_point/{dataset}/{filters}x{hidden}.tsv"
    threads: CONFIG.threads
    resources:
        **needs(costs.NETWORK, training, gpu=True),
    params:
        method=PAPERS_NETWORK,
        settings=lambda w: CONFIG.settings(PAPERS_NETWORK)
        | {"filters": int(w.filters), "hidden": int(w.hidden)},
        part=lambda w: first_part(w.dataset),
        seed=CONFIG.seed,
        code=code("grid_point"),
    script:
        "../scripts/grid_point.py"


rule motifs:
    """The chosen families' motifs, in a network that was trained on nine tenths of the dataset."""
    input:
        unpack(dataset_tables),
        model=expand(MODEL, method=PAPERS_NETWORK, part="holdout/0", allow_missing=True)[0],
        prosite=lambda w: (
            downloads("prosite") if for_chosen_families(w.dataset, CONFIG.motifs.prosite) else []
        ),
        meme=meme_files,
    output:
        directory(MOTIFS),
    log:
        "results/logs/motifs/{dataset}.log",
    benchmark:
        "results/benchmarks/motifs/{dataset}.tsv"
    resources:
        **needs(costs.MOTIFS),
    params:
        families=lambda w: CONFIG.dataset(w.dataset).motifs,
        prosite=lambda w: for_chosen_families(w.dataset, CONFIG.motifs.prosite),
        meme=lambda w: list(for_chosen_families(w.dataset, CONFIG.motifs.meme)),
        top=CONFIG.motifs.top,
        active=CONFIG.motifs.active,
        seed=CONFIG.seed,
        code=code("motifs"),
        contents=contents(meme_files),
    script:
        "../scripts/motifs.py"
