import pandas as pd

from famnet.workflow.jobs import running

with running(snakemake) as job:
    predictions = pd.concat(map(pd.read_parquet, job.input)).sort_index()
    predictions.to_parquet(job.output[0], index=False)
