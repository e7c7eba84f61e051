from pathlib import Path

import pandas as pd

from famnet.evaluation.exchange import read_task_scores
from famnet.evaluation.task_scores import write_tasks
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    tasks, ids = pd.read_parquet(job.input.tasks), partition.unique_ids()
    scores = read_task_scores(job.params.pattern, tasks, ids)
    write_tasks(scores, tasks, ids, Path(job.output[0]))
