from pathlib import Path

from famnet.evaluation.exchange import export
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    proteins = partition.proteins().assign(id=partition.unique_ids())
    export(proteins[partition.trained], proteins[partition.tested], Path(job.output[0]))
