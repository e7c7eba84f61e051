from pathlib import Path

import pandas as pd

from famnet.evaluation.exchange import read_task_scores
from famnet.evaluation.remote import write_tasks
from famnet.jobs import job

with job(snakemake) as own:
    tasks, ids = pd.read_parquet(own.input.tasks), own.unique_ids()
    scores = read_task_scores(own.params.pattern, tasks, ids)
    write_tasks(scores, tasks, ids, Path(snakemake.output[0]))
