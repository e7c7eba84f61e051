import pandas as pd

from famnet.datasets.dataset import read_columns
from famnet.datasets.folds import HOLDOUT_FOLDS, cluster_folds, open_folds, random_folds
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    proteins = read_columns(partition.folder, "id", "family")
    settings = job.params.folds or HOLDOUT_FOLDS, job.params.seed
    if job.input.clusters:
        folds = cluster_folds(proteins, pd.read_parquet(job.input.clusters).cluster, *settings)
    else:
        folds = (open_folds if job.wildcards.split == "open" else random_folds)(proteins, *settings)
    folds.to_parquet(job.output[0], index=False)
