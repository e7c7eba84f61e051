from famnet.annotation.shards import gathered
from famnet.commands import load, write_annotations
from famnet.jobs import job
from famnet.runtime import log

with job(snakemake) as own:
    model, rows = load(own.input.model, "cpu"), gathered(own.input.shards, own.input.sizes)
    options = model.options(**own.params.options)
    log.info(write_annotations(model, options, *rows, model_folder=own.input.model, **own.output))
