# In: the model or library, and the files, under `annotate` in the config.
# Out: results/annotations/{annotations,domains,counts,group-counts}.tsv and summary.html

import glob

from famnet.annotation.inputs import input_files
from famnet.datasets.libraries import RECORD
from famnet.datasets.releases import LIBRARIES

DEALT = "results/stages/annotate/{shard}-of-{shards}.records"
ANNOTATED = "results/stages/annotate/{shard}-of-{shards}.rows"
LIBRARY = "results/libraries/{name}"
WITH_MODEL = {
    key: user_path(getattr(CONFIG.annotate, key)) for key in ("thresholds", "clans", "names")
}
OPTIONS = {key: getattr(CONFIG.annotate, key) for key in ("mode", "min_confidence", "align")}


def annotate_setting(key):
    if not (CONFIG.annotate.model and CONFIG.annotate.inputs):
        raise WorkflowError("config: the target annotate needs annotate.model and annotate.inputs")
    return getattr(CONFIG.annotate, key)


def annotated_files(wildcards):
    files = []
    for pattern in map(user_path, annotate_setting("inputs")):
        files += [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]
    return given(map(str, dict.fromkeys(input_files(files, CONFIG.annotate.genes))))


def annotating_model(wildcards):
    name = annotate_setting("model")
    return (
        LIBRARY.format(name=name)
        if name in LIBRARIES and not os.path.exists(name)
        else user_path(name)
    )


def model_files(wildcards):
    model = annotating_model(wildcards)
    fetched = model == LIBRARY.format(name=annotate_setting("model"))
    return given([f"{model}/{RECORD}" if fetched else model, *filter(None, WITH_MODEL.values())])


def annotating(wildcards, proteins):
    return proteins * costs.ANNOTATION_MS.get(OPTIONS["mode"], costs.SLOWEST_ANNOTATION_MS) / 60_000


rule library:
    """Download and prepare Pfam, KOfam or NCBIfam."""
    output:
        f"{LIBRARY}/{RECORD}",
    log:
        "results/logs/library/{name}.log",
    localrule: True
    resources:
        **needs(costs.STREAM),
    params:
        mirror=MIRROR,
    script:
        "../scripts/library.py"


rule deal_proteins:
    """Read the files once, and give each shard an even share, however unequal the files are."""
    input:
        annotated_files,
    output:
        shards=temp(expand(DEALT, **SHARDS)),
        sizes=temp("results/stages/annotate/index.json"),
    log:
        "results/logs/annotate/deal.log",
    threads: CONFIG.threads if CONFIG.annotate.genes else 1
    resources:
        **needs(costs.GENES),
    params:
        genes=CONFIG.annotate.genes,
        code=code("deal_proteins"),
        contents=contents(annotated_files),
    script:
        "../scripts/deal_proteins.py"


rule annotate_shard:
    input:
        records=DEALT,
        model=model_files,
    output:
        temp(ANNOTATED),
    log:
        "results/logs/annotate/{shard}-of-{shards}.log",
    benchmark:
        "results/benchmarks/annotate/{shard}-of-{shards}.tsv"
    threads: CONFIG.threads
    resources:
        **needs(costs.ANNOTATION, annotating),
    params:
        options=OPTIONS,
        model=annotating_model,
        with_model=WITH_MODEL,
        code=code("annotate_shard"),
        contents=contents(model_files),
    script:
        "../scripts/annotate_shard.py"


rule annotate:
    """The same tables as one `famnet predict` gives."""
    input:
        shards=expand(ANNOTATED, **SHARDS),
        sizes=rules.deal_proteins.output.sizes,
        model=model_files,
    output:
        out="results/annotations/annotations.tsv",
        counts="results/annotations/counts.tsv",
        domains="results/annotations/domains.tsv",
        group_counts="results/annotations/group-counts.tsv",
        summary="results/annotations/summary.html",
    log:
        "results/logs/annotate.log",
    benchmark:
        "results/benchmarks/annotate.tsv"
    resources:
        **needs(costs.MODEL),
    params:
        options=OPTIONS,
        model=annotating_model,
        with_model=WITH_MODEL,
        # The shards are deleted, and cannot show that the files or the code have changed.
        files=annotated_files,
        genes=CONFIG.annotate.genes,
        annotating=code("annotate_shard"),
        code=code("annotate"),
        contents=contents(model_files, annotated_files),
    script:
        "../scripts/annotate.py"
