from pathlib import Path

from famnet.jobs import job
from famnet.sources.databases import read_database

with job(snakemake) as own:
    dataset = read_database(own.params.source, Path(own.input[0]).parent)
    dataset.save(Path(snakemake.output.proteins).parent)
