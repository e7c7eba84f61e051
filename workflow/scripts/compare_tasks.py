from famnet.evaluation.task_comparison import compare_tasks
from famnet.jobs import job, save_tables

with job(snakemake) as own:
    folders = dict(zip(own.params.methods, own.input, strict=True))
    save_tables(compare_tasks(folders, own.params.seed), snakemake.output[0])
