import json
from pathlib import Path

from famnet.evaluation.grid import validation_error
from famnet.workflow.job_stages import method_settings, training_device
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job, job.unfinished() as folder:
    partition = Partition(job)
    machine = training_device(job, method_settings(job)), job.threads, folder / "checkpoint"
    point = validation_error(
        partition.proteins(partition.trained), method_settings(job), job.params.seed, *machine
    )
    Path(job.output[0]).write_text(json.dumps(point))
