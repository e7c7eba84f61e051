# In: the model and the FASTA files under `annotate` in the config.
# Out: results/annotations/{annotations.tsv,counts.tsv,summary.html}

import glob


def annotate_inputs(wildcards):
    if not (CONFIG.annotate.model and CONFIG.annotate.inputs):
        raise WorkflowError("config: the target annotate needs annotate.model and annotate.inputs")
    files = []
    for pattern in map(user_path, CONFIG.annotate.inputs):
        files += [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]
    return {"model": user_path(CONFIG.annotate.model), "proteins": list(dict.fromkeys(files))}


rule annotate:
    """As `famnet predict` does."""
    input:
        unpack(annotate_inputs),
    output:
        out="results/annotations/annotations.tsv",
        counts="results/annotations/counts.tsv",
        summary="results/annotations/summary.html",
    log:
        "results/logs/annotate.log",
    benchmark:
        "results/benchmarks/annotate.tsv"
    threads: workflow.cores
    params:
        mode=CONFIG.annotate.mode,
        min_confidence=CONFIG.annotate.min_confidence,
        align=CONFIG.annotate.align,
    script:
        "../scripts/annotate.py"
