from famnet.annotation.shards import annotate_shard
from famnet.commands import load
from famnet.jobs import job

with job(snakemake) as own:
    model = load(own.input.model, "cpu")
    options = model.options(**own.params, threads=own.threads)
    annotate_shard(model, options, own.input.records, own.output[0])
