import pandas as pd

from famnet.jobs import job
from famnet.splits.folds import random_folds

with job(snakemake):
    proteins = pd.read_parquet(snakemake.input[0], columns=["id", "family"])
    folds = random_folds(proteins, snakemake.params.folds, snakemake.params.seed)
    folds.to_parquet(snakemake.output[0], index=False)
