import pandas as pd

from famnet.methods.phmm import build_task_profiles
from famnet.workflow.job_stages import shard_of_tasks, task_pool
from famnet.workflow.jobs import running

with running(snakemake) as job:
    pool, tasks = task_pool(job), shard_of_tasks(job)
    rows = [(task.name, hmm) for task in tasks for hmm in build_task_profiles(pool, task)]
    pd.DataFrame(rows, columns=["task", "hmm"]).to_parquet(job.output[0], index=False)
