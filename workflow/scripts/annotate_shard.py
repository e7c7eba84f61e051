from famnet.annotation.api import load
from famnet.annotation.shards import annotate_shard
from famnet.workflow.jobs import running

with running(snakemake) as job:
    model = load(job.params.model, "cpu", **job.params.with_model)
    options = model.options(**job.params.options, threads=job.threads)
    annotate_shard(model, options, job.input.records, job.output[0])
