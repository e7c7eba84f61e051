from pathlib import Path

import pandas as pd

from famnet.evaluation.exchange import export_tasks
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    proteins = partition.proteins().assign(id=partition.unique_ids())
    export_tasks(proteins, pd.read_parquet(job.input.tasks), Path(job.output[0]))
