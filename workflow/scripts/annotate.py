from famnet.annotation.api import load
from famnet.annotation.shards import gathered
from famnet.report.annotation_files import Outputs, write_annotations
from famnet.support.progress import log
from famnet.workflow.jobs import running

with running(snakemake) as job:
    model = load(job.params.model, "cpu", **job.params.with_model)
    rows = gathered(job.input.shards, job.input.sizes)
    log.info(
        write_annotations(model, model.options(**job.params.options), *rows, Outputs(**job.output))
    )
