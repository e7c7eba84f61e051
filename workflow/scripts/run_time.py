from pathlib import Path

import pandas as pd

from famnet.datasets.dataset import Dataset
from famnet.datasets.folds import tested_in
from famnet.evaluation.timing import time_model
from famnet.support.tables import write_table
from famnet.workflow.jobs import running

with running(snakemake) as job:
    given, params, tables = job.input, job.params, []
    for (dataset, _, method), *paths in zip(
        params.timed, given.proteins, given.folds, given.models, strict=True
    ):
        tested = tested_in(pd.read_parquet(paths[1]), 0)
        proteins = Dataset.load(Path(paths[0]).parent, tested).proteins
        times = time_model(
            paths[2], proteins, params.trials, params.sequences, job.threads, params.seed
        )
        tables.append(times.assign(dataset=dataset, method=method, threads=job.threads))
    write_table(tables, job.output[0])
