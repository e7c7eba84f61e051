import json
from pathlib import Path

from famnet.evaluation.grid import validation_error
from famnet.jobs import job

with job(snakemake) as own, own.unfinished() as folder:
    machine = own.device, own.threads, folder / "checkpoint"
    point = validation_error(own.proteins(own.trained), own.settings, own.params.seed, *machine)
    Path(snakemake.output[0]).write_text(json.dumps(point))
