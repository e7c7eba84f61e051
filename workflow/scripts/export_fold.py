from pathlib import Path

from famnet.evaluation.exchange import export
from famnet.jobs import job

with job(snakemake) as own:
    proteins = own.proteins().assign(id=own.unique_ids())
    export(proteins[own.trained], proteins[own.tested], Path(snakemake.output[0]))
