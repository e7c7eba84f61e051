import pandas as pd

from famnet.datasets.tasks import spaced, tasks_in
from famnet.evaluation.task_scores import run_tasks
from famnet.methods import method_named
from famnet.workflow.job_stages import task_pool
from famnet.workflow.jobs import running

with running(snakemake) as job, job.unfinished() as folder:
    table = pd.read_parquet(job.input.tasks)
    names = spaced(list(table.task.unique()), job.params.most)[job.shard]
    method, tasks = method_named(job.params.method), list(tasks_in(table, names))
    scores = run_tasks(method, task_pool(job), tasks, job.threads, folder)
    scores.to_parquet(job.output[0], index=False)
