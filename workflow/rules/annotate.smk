# In: the model and the FASTA files under `annotate` in the config.
# Out: results/annotations/{annotations.tsv,counts.tsv,summary.html}

import glob

DEALT = "results/stages/annotate/{shard}-of-{shards}.records"
ANNOTATED = "results/stages/annotate/{shard}-of-{shards}.rows"
OPTIONS = {key: getattr(CONFIG.annotate, key) for key in ("mode", "min_confidence", "align")}


def annotate_setting(key):
    if not (CONFIG.annotate.model and CONFIG.annotate.inputs):
        raise WorkflowError("config: the target annotate needs annotate.model and annotate.inputs")
    return getattr(CONFIG.annotate, key)


def annotated_files(wildcards):
    files = []
    for pattern in map(user_path, annotate_setting("inputs")):
        files += [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]
    return given(dict.fromkeys(files))


def annotating_model(wildcards):
    return given(user_path(annotate_setting("model")))


rule deal_proteins:
    """Read the files once, and give each shard an even share, however unequal the files are."""
    input:
        annotated_files,
    output:
        shards=temp(expand(DEALT, **SHARDS)),
        sizes=temp("results/stages/annotate/index.json"),
    log:
        "results/logs/annotate/deal.log",
    resources:
        **needs(costs.STREAM),
    params:
        code=code("deal_proteins"),
        contents=contents(annotated_files),
    script:
        "../scripts/deal_proteins.py"


rule annotate_shard:
    input:
        records=DEALT,
        model=annotating_model,
    output:
        temp(ANNOTATED),
    log:
        "results/logs/annotate/{shard}-of-{shards}.log",
    benchmark:
        "results/benchmarks/annotate/{shard}-of-{shards}.tsv"
    threads: CONFIG.threads
    resources:
        **needs(costs.SEARCH if OPTIONS["mode"] == "thorough" else costs.MODEL),
    params:
        options=OPTIONS,
        code=code("annotate_shard"),
        contents=contents(annotating_model),
    script:
        "../scripts/annotate_shard.py"


rule annotate:
    """The same tables as one `famnet predict` gives."""
    input:
        shards=expand(ANNOTATED, **SHARDS),
        sizes=rules.deal_proteins.output.sizes,
        model=annotating_model,
    output:
        out="results/annotations/annotations.tsv",
        counts="results/annotations/counts.tsv",
        summary="results/annotations/summary.html",
    log:
        "results/logs/annotate.log",
    benchmark:
        "results/benchmarks/annotate.tsv"
    resources:
        **needs(costs.MODEL),
    params:
        options=OPTIONS,
        # The shards are deleted, and cannot show that the files or the code have changed.
        files=annotated_files,
        annotating=code("annotate_shard"),
        code=code("annotate"),
        contents=contents(annotating_model, annotated_files),
    script:
        "../scripts/annotate.py"
