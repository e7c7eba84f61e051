import pandas as pd

from famnet.datasets.dataset import read_columns
from famnet.evaluation.exchange import read_predictions
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    tested = read_columns(partition.folder, "id", "family")[partition.tested]
    families = pd.read_parquet(job.input.families).family
    named = tested.assign(id=partition.unique_ids())
    predictions = read_predictions(job.input.given, named, families, job.params.probability)
    predictions.assign(id=tested.id).to_parquet(job.output[0], index=False)
