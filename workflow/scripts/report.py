from pathlib import Path

from famnet.report.results import Results
from famnet.report.sections import write_report
from famnet.support.settings import checked
from famnet.workflow.config import Config
from famnet.workflow.jobs import running

with running(snakemake) as job:
    config = checked(Config, job.params.config | {"annotate": {}}, "")
    results = Results(Path(job.output.page).parent, config, job.params.jobs)
    write_report(results, Path(job.output.page), Path(job.output.figures))
