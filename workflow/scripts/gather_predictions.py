import pandas as pd

from famnet.jobs import job

with job(snakemake) as own:
    predictions = pd.concat(map(pd.read_parquet, own.input)).sort_index()
    predictions.to_parquet(snakemake.output[0], index=False)
