from pathlib import Path

import pandas as pd

from famnet.jobs import job
from famnet.report.workflow import workflow_page

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    metrics = pd.read_csv(given.metrics, sep="\t", converters={"dataset": str})
    models = list(zip(params.evaluations, given.models, strict=True))
    page = workflow_page(metrics, params.datasets, given.counts, models, params.mirrored)
    Path(snakemake.output[0]).write_text(page, "utf-8")
