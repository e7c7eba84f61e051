from pathlib import Path

from famnet.datasets.databases import read_database
from famnet.workflow.jobs import running

with running(snakemake) as job:
    dataset = read_database(job.params.source, Path(job.input[0]).parent)
    dataset.save(Path(job.output.proteins).parent)
