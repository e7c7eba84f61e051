import pandas as pd

from famnet.evaluation.remote import run_tasks
from famnet.jobs import job
from famnet.methods import method_named
from famnet.splits.tasks import spaced, tasks_in

with job(snakemake) as own, own.unfinished() as folder:
    table = pd.read_parquet(own.input.tasks)
    names = spaced(list(table.task.unique()), own.params.most)[own.shard]
    kind, tasks = method_named(own.params.method), list(tasks_in(table, names))
    scores = run_tasks(kind, own.pool(), tasks, own.threads, folder)
    scores.to_parquet(snakemake.output[0], index=False)
