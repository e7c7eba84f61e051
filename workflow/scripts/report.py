from pathlib import Path

from famnet.config import Config
from famnet.jobs import job
from famnet.report.results import Results
from famnet.report.workflow import write_report
from famnet.settings import checked

with job(snakemake) as own:
    config = checked(Config, own.params.config | {"annotate": {}}, "")
    results = Results(Path(snakemake.output.page).parent, config, own.params.jobs)
    write_report(results, Path(snakemake.output.page), Path(snakemake.output.figures))
