from pathlib import Path

from famnet.model.training import read_background
from famnet.workflow.job_stages import stages_of
from famnet.workflow.jobs import running

with running(snakemake) as job:
    stages = stages_of(job)
    stages.model(
        read_background(Path(job.input.background) if job.input.background else None, stages.data)
    ).save(job.output[0])
