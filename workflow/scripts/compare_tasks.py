from famnet.evaluation.task_comparison import compare_tasks
from famnet.workflow.jobs import running, save_tables

with running(snakemake) as job:
    folders = dict(zip(job.params.methods, job.input, strict=True))
    save_tables(compare_tasks(folders, job.params.seed), job.output[0])
