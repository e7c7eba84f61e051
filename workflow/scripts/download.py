from pathlib import Path

from famnet.datasets.origin import fetch
from famnet.workflow.jobs import running

with running(snakemake) as job:
    listing = Path(job.input.listing) if job.input.listing else None
    fetch(job.wildcards.source, Path(job.output[0]), job.params.mirror, listing)
