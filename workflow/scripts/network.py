from pathlib import Path

from safetensors.numpy import save

from famnet.workflow.job_stages import stages_of
from famnet.workflow.jobs import running

with running(snakemake) as job, job.unfinished() as folder:
    Path(job.output[0]).write_bytes(save(stages_of(job, folder / "checkpoint").arrays))
