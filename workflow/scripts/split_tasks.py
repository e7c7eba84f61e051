import pandas as pd

from famnet.jobs import job
from famnet.sources.tables import Dataset
from famnet.splits.tasks import TaskRule, chosen, leave_family_out

with job(snakemake) as own:
    rule = TaskRule(**own.params.tasks)
    if own.input.given:
        tasks = chosen(pd.read_parquet(own.input.given), rule)
    else:
        tasks = leave_family_out(Dataset.load(own.folder), rule, own.params.seed)
    tasks.to_parquet(snakemake.output[0], index=False)
