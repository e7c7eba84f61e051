# In: each fold's models.
# Out: results/predictions/DATASET/METHOD/SPLIT/FOLD.parquet

PREDICTED_SHARD = "results/stages/{dataset}/{part}/{method}/predictions/{shard}-of-{shards}.parquet"
PREDICTIONS = "results/predictions/{dataset}/{method}/{part}.parquet"


rule predict:
    """Call the best family for one shard of a test fold."""
    input:
        unpack(dataset_part),
        model=MODEL,
    output:
        temp(PREDICTED_SHARD),
    log:
        "results/logs/predict/{dataset}/{method}/{part}/{shard}-of-{shards}.log",
    benchmark:
        "results/benchmarks/predict/{dataset}/{method}/{part}/{shard}-of-{shards}.tsv"
    wildcard_constraints:
        method=methods_where(lambda method: not method.predicts_on_gpu),
    threads: CONFIG.threads
    resources:
        **needs(costs.MODEL, calling),
    params:
        code=code("predict"),
    script:
        "../scripts/predict.py"


use rule predict as predict_on_gpu with:
    wildcard_constraints:
        method=methods_where(lambda method: method.predicts_on_gpu),
    resources:
        **needs(costs.NETWORK, calling, gpu=True),


def predicted_shards(wildcards, pattern=PREDICTED_SHARD):
    """A job costs seconds to start, which is all that a quick method needs for a whole fold."""
    slow = CONFIG.method_class(wildcards["method"]).cost.call >= costs.SHARDED_MS
    return expand(pattern, **wildcards, **sharded(fold_shards(wildcards["dataset"]) if slow else 1))


rule gather_predictions:
    input:
        lambda w: predicted_shards(w),
    output:
        PREDICTIONS,
    log:
        "results/logs/gather_predictions/{dataset}/{method}/{part}.log",
    wildcard_constraints:
        method=one_of(BUILT_IN),
    localrule: True
    resources:
        **needs(costs.TABLES),
    params:
        code=code("gather_predictions"),
    script:
        "../scripts/gather_predictions.py"
