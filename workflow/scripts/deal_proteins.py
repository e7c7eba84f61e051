from famnet.annotation.inputs import file_sources
from famnet.annotation.shards import deal
from famnet.workflow.jobs import running

with running(snakemake) as job:
    deal(
        file_sources(list(job.input), job.params.genes, job.threads),
        job.output.shards,
        job.output.sizes,
    )
