from famnet.evaluation.task_scores import run_tasks
from famnet.methods import method_named
from famnet.workflow.job_stages import shard_of_tasks, task_pool
from famnet.workflow.jobs import running

with running(snakemake) as job, job.unfinished() as folder:
    method, tasks = method_named(job.params.method), shard_of_tasks(job)
    scores = run_tasks(method, task_pool(job), tasks, job.threads, folder)
    scores.to_parquet(job.output[0], index=False)
