# In: a dataset's folds and tasks, and the predictions that other programs made for them.
# Out: results/exports/DATASET/SPLIT/FOLD/{train.faa,train.tsv,test.faa}; results/predictions/...

import glob

EXTERNAL = one_of(name for name in CONFIG.methods if CONFIG.external(name))


def parts_of(dataset, split):
    return [f"{split}/{fold}" for fold in CONFIG.dataset(dataset).fold_numbers]


def given_predictions(wildcards, split, fold):
    external = CONFIG.external(wildcards.method)
    return user_path(external.path(dataset=wildcards.dataset, split=split, fold=fold))


def given_fold(wildcards):
    return given(given_predictions(wildcards, *wildcards.part.split("/")))


def given_task_scores(wildcards):
    pattern = given_predictions(wildcards, REMOTE, "{fold}")
    return given(sorted(glob.glob("*".join(map(glob.escape, pattern.split("{fold}"))))))


rule export:
    """Each fold and task as FASTA and labels, for other programs."""
    input:
        [
            f"results/exports/{name}/{part}"
            for name, dataset in CONFIG.running.items()
            for split in dataset.splits
            for part in ([REMOTE] if split == REMOTE else parts_of(name, split))
        ],


rule export_fold:
    input:
        unpack(dataset_part),
    output:
        directory("results/exports/{dataset}/{part}"),
    log:
        "results/logs/export/{dataset}/{part}.log",
    resources:
        **needs(costs.TABLES),
    params:
        code=code("export_fold"),
    script:
        "../scripts/export_fold.py"


rule export_tasks:
    input:
        unpack(dataset_tasks),
    output:
        directory("results/exports/{dataset}/remote"),
    log:
        "results/logs/export/{dataset}/remote.log",
    resources:
        **needs(costs.TABLES),
    params:
        code=code("export_tasks"),
    script:
        "../scripts/export_tasks.py"


rule import_predictions:
    input:
        unpack(dataset_part),
        given=given_fold,
    output:
        PREDICTIONS,
    log:
        "results/logs/import/{dataset}/{method}/{part}.log",
    wildcard_constraints:
        method=EXTERNAL,
    resources:
        **needs(costs.ARCHIVE),
    params:
        probability=lambda w: CONFIG.external(w.method).probability,
        code=code("import_predictions"),
        contents=contents(given_fold),
    script:
        "../scripts/import_predictions.py"


rule import_tasks:
    input:
        unpack(dataset_tasks),
        given=given_task_scores,
    output:
        directory(TASK_SCORES),
    log:
        "results/logs/import/{dataset}/{method}/remote.log",
    wildcard_constraints:
        method=EXTERNAL,
    resources:
        **needs(costs.TABLES),
    params:
        pattern=lambda w: given_predictions(w, REMOTE, "{fold}"),
        code=code("import_tasks"),
        contents=contents(given_task_scores),
    script:
        "../scripts/import_tasks.py"
