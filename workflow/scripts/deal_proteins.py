from famnet.annotation.inputs import file_sources
from famnet.annotation.shards import deal
from famnet.jobs import job

with job(snakemake) as own:
    deal(file_sources(list(own.input)), own.output.shards, own.output.sizes)
