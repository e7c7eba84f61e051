# In: each fold's models.
# Out: results/predictions/DATASET/METHOD/SPLIT/FOLD.parquet, results/metrics.tsv, results/report.html

from dataclasses import asdict

EVALUATIONS = CONFIG.evaluations()
PREDICTIONS = "results/stages/{dataset}/{part}/{method}/predictions/{shard}-of-{shards}.parquet"


rule predict:
    """Call the best family for one shard of a test fold."""
    input:
        unpack(dataset_part),
        model="results/models/{dataset}/{method}/{part}",
    output:
        temp(PREDICTIONS),
    log:
        "results/logs/predict/{dataset}/{method}/{part}/{shard}-of-{shards}.log",
    benchmark:
        "results/benchmarks/predict/{dataset}/{method}/{part}/{shard}-of-{shards}.tsv"
    threads: CONFIG.threads
    script:
        "../scripts/predict.py"


rule gather_predictions:
    input:
        expand(PREDICTIONS, shard=range(CONFIG.shards), shards=CONFIG.shards, allow_missing=True),
    output:
        "results/predictions/{dataset}/{method}/{part}.parquet",
    log:
        "results/logs/gather_predictions/{dataset}/{method}/{part}.log",
    localrule: True
    script:
        "../scripts/gather_predictions.py"


rule metrics:
    input:
        [
            f"results/predictions/{d}/{method}/random/{fold}.parquet"
            for d, method, fold in EVALUATIONS
        ],
    output:
        "results/metrics.tsv",
    log:
        "results/logs/metrics.log",
    params:
        evaluations=EVALUATIONS,
    script:
        "../scripts/metrics.py"


rule report:
    input:
        metrics="results/metrics.tsv",
        counts=[f"results/datasets/{name}/counts.json" for name in dict.fromkeys(CONFIG.run)],
        models=[f"results/models/{d}/{method}/random/{fold}" for d, method, fold in EVALUATIONS],
    output:
        "results/report.html",
    log:
        "results/logs/report.log",
    params:
        datasets={name: asdict(CONFIG.datasets[name]) for name in CONFIG.run},
        evaluations=EVALUATIONS,
        mirrored=bool(CONFIG.mirror),
    script:
        "../scripts/report.py"
