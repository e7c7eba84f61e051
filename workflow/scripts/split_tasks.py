import pandas as pd

from famnet.datasets.dataset import Dataset
from famnet.datasets.tasks import TaskRule, chosen, leave_family_out
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    rule = TaskRule(**job.params.tasks)
    if job.input.given:
        tasks = chosen(pd.read_parquet(job.input.given), rule)
    else:
        tasks = leave_family_out(Dataset.load(partition.folder), rule, job.params.seed)
    tasks.to_parquet(job.output[0], index=False)
