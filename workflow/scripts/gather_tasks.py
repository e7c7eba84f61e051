from pathlib import Path

import pandas as pd

from famnet.evaluation.remote import write_tasks
from famnet.jobs import job

with job(snakemake) as own:
    scores, tasks = map(pd.read_parquet, own.input.shards), pd.read_parquet(own.input.tasks)
    write_tasks(scores, tasks, own.unique_ids(), Path(snakemake.output[0]))
