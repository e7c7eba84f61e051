import pandas as pd

from famnet.jobs import job
from famnet.sources.tables import read_columns
from famnet.splits.folds import HOLDOUT_FOLDS, cluster_folds, open_folds, random_folds

with job(snakemake) as own:
    proteins = read_columns(own.folder, "id", "family")
    settings = own.params.folds or HOLDOUT_FOLDS, own.params.seed
    if own.input.clusters:
        folds = cluster_folds(proteins, pd.read_parquet(own.input.clusters).cluster, *settings)
    else:
        folds = (open_folds if own.wildcards.split == "open" else random_folds)(proteins, *settings)
    folds.to_parquet(snakemake.output[0], index=False)
