from pathlib import Path

from famnet.annotation.api import load
from famnet.datasets.libraries import fetch_library
from famnet.datasets.releases import LIBRARIES
from famnet.model.summary import as_text
from famnet.support.progress import log
from famnet.workflow.jobs import running

with running(snakemake) as job:
    folder = Path(job.output[0]).parent
    for name in LIBRARIES[job.wildcards.name].files:  # Snakemake has removed only the record
        (folder / name).unlink(missing_ok=True)
    fetch_library(job.wildcards.name, folder, job.params.mirror)
    log.info(as_text(load(folder).facts()))
