# In: every method's predictions, and the analyses.
# Out: results/{metrics.tsv,summary.tsv,run_time.tsv,report.html,figures/}

COMPARISON = "results/comparisons/{dataset}/{split}"
COMPARED = list(dict.fromkeys((dataset, split) for dataset, split, _ in CONFIG.evaluations()))
COMPARISONS = [COMPARISON.format(dataset=dataset, split=split) for dataset, split in COMPARED]
ALL_MOTIFS = {
    name: MOTIFS.format(dataset=name) for name, dataset in CONFIG.running.items() if dataset.motifs
}
TIMED = CONFIG.timed()


def compared(wildcards):
    settings, parts = CONFIG.dataset(wildcards.dataset), parts_of(
        wildcards.dataset, wildcards.split
    )
    names = {"dataset": wildcards.dataset, "part": parts}
    return dataset_tables(wildcards) | {
        "folds": folds_of(wildcards.dataset, wildcards.split),
        "predictions": expand(PREDICTIONS, method=CONFIG.methods_of(wildcards.dataset), **names),
        "identities": expand(IDENTITIES, **names) if settings.measures_identity else [],
        "clusters": expand(CLUSTERS, **wildcards) if "cluster" in settings.splits else [],
    }


def jobs_of(dataset, split, method):
    """The logs of the jobs that train a method and that run it, for each fold."""
    names, stages = {"dataset": dataset, "method": method}, CONFIG.method_class(method).stages
    shared = expand(rules.embed.log[0], **names) if "embed" in stages else []
    if split == REMOTE:
        return [{"training": shared + expand(rules.tasks.log[0], **names, **SHARDS), "calling": []}]
    return [
        {
            "training": shared
            + profile_shards(fold, rules.profiles.log[0])
            + (expand(rules.network.log[0], **fold) if "network" in stages else [])
            + expand(rules.calibrate.log[0], **fold),
            "calling": predicted_shards(fold, rules.predict.log[0]),
            "model": MODEL.format(**fold),
        }
        for fold in (names | {"part": part} for part in parts_of(dataset, split))
    ]


rule compare:
    """Metrics, intervals and tests for all methods on one split."""
    input:
        unpack(compared),
    output:
        directory(COMPARISON),
    log:
        "results/logs/compare/{dataset}/{split}.log",
    benchmark:
        "results/benchmarks/compare/{dataset}/{split}.tsv"
    resources:
        **needs(costs.COMPARISON),
    params:
        methods=lambda w: CONFIG.methods_of(w.dataset),
        scores_only=lambda w: [
            name
            for name in CONFIG.methods_of(w.dataset)
            if CONFIG.external(name) and not CONFIG.external(name).probability
        ],
        folds=lambda w: list(CONFIG.dataset(w.dataset).fold_numbers),
        seed=CONFIG.seed,
        code=code("compare"),
    script:
        "../scripts/compare.py"


rule compare_tasks:
    input:
        lambda w: expand(TASK_SCORES, dataset=w.dataset, method=CONFIG.methods_of(w.dataset)),
    output:
        directory("results/comparisons/{dataset}/remote"),
    log:
        "results/logs/compare/{dataset}/remote.log",
    benchmark:
        "results/benchmarks/compare/{dataset}/remote.tsv"
    resources:
        **needs(costs.COMPARISON),
    params:
        methods=lambda w: CONFIG.methods_of(w.dataset),
        seed=CONFIG.seed,
        code=code("compare_tasks"),
    script:
        "../scripts/compare_tasks.py"


rule metrics:
    input:
        COMPARISONS,
    output:
        metrics=report("results/metrics.tsv", category="Tables"),
        summary=report("results/summary.tsv", category="Tables"),
    log:
        "results/logs/metrics.log",
    localrule: True
    resources:
        **needs(costs.SMALL),
    params:
        compared=COMPARED,
        code=code("metrics"),
    script:
        "../scripts/metrics.py"


rule run_time:
    """One job on one machine. It waits for all other work, so that none runs beside it."""
    input:
        proteins=[f"results/datasets/{name}/proteins.parquet" for name, _, _ in TIMED],
        folds=[folds_of(name, split) for name, split, _ in TIMED],
        models=[
            MODEL.format(dataset=name, method=method, part=f"{split}/0")
            for name, split, method in TIMED
        ],
        after=["results/metrics.tsv", *sum(GRIDS.values(), []), *ALL_MOTIFS.values()],
    output:
        report("results/run_time.tsv", category="Tables"),
    log:
        "results/logs/run_time.log",
    threads: workflow.cores if ON_THIS_HOST and workflow.resource_settings.cores else CONFIG.threads
    resources:
        **needs(costs.TIMING),
    params:
        **asdict(CONFIG.timing),
        timed=list(map(tuple, TIMED)),
        seed=CONFIG.seed,
        code=code("run_time"),
    script:
        "../scripts/run_time.py"


rule report:
    input:
        "results/metrics.tsv",
        COMPARISONS,
        sum(GRIDS.values(), []),
        list(ALL_MOTIFS.values()),
        ["results/run_time.tsv"] if TIMED else [],
        [f"results/datasets/{name}/counts.json" for name in CONFIG.running],
    output:
        page=report("results/report.html", category="Report"),
        figures=report(directory("results/figures"), patterns=["{name}.svg"], category="Figures"),
    log:
        "results/logs/report.log",
    benchmark:
        "results/benchmarks/report.tsv"
    resources:
        **needs(costs.TABLES),
    params:
        config=lambda w: {key: value for key, value in config.items() if key != "annotate"},
        jobs=lambda w: [
            (*evaluation, jobs_of(*evaluation))
            for evaluation in CONFIG.evaluations()
            if not CONFIG.external(evaluation.method)
        ],
        code=code("report"),
    script:
        "../scripts/report.py"
