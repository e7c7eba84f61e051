from famnet.annotation.api import load
from famnet.annotation.shards import gathered
from famnet.report.annotation_files import write_annotations
from famnet.support.progress import log
from famnet.workflow.jobs import running

with running(snakemake) as job:
    model, rows = load(job.input.model, "cpu"), gathered(job.input.shards, job.input.sizes)
    options = model.options(**job.params.options)
    log.info(write_annotations(model, options, *rows, model_folder=job.input.model, **job.output))
