from pathlib import Path

import pandas as pd

from famnet.evaluation.task_scores import write_tasks
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    scores, tasks = map(pd.read_parquet, job.input.shards), pd.read_parquet(job.input.tasks)
    write_tasks(scores, tasks, partition.unique_ids(), Path(job.output[0]))
