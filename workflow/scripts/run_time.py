from pathlib import Path

import pandas as pd

from famnet.evaluation.timing import time_model
from famnet.jobs import job
from famnet.sources.tables import Dataset
from famnet.splits.folds import tested_in
from famnet.tables import write_table

with job(snakemake) as own:
    given, params, tables = own.input, own.params, []
    for (dataset, _, method), *paths in zip(
        params.timed, given.proteins, given.folds, given.models, strict=True
    ):
        tested = tested_in(pd.read_parquet(paths[1]), 0)
        proteins = Dataset.load(Path(paths[0]).parent, tested).proteins
        times = time_model(
            paths[2], proteins, params.trials, params.sequences, own.threads, params.seed
        )
        tables.append(times.assign(dataset=dataset, method=method, threads=own.threads))
    write_table(tables, snakemake.output[0])
