import pandas as pd

from famnet.jobs import job

with job(snakemake):
    predictions = pd.concat(map(pd.read_parquet, snakemake.input)).sort_index()
    predictions.to_parquet(snakemake.output[0], index=False)
