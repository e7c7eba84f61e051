from pathlib import Path

import pandas as pd

from famnet.evaluation.exchange import export_tasks
from famnet.jobs import job

with job(snakemake) as own:
    proteins = own.proteins().assign(id=own.unique_ids())
    export_tasks(proteins, pd.read_parquet(own.input.tasks), Path(snakemake.output[0]))
