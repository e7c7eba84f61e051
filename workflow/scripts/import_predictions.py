import pandas as pd

from famnet.evaluation.exchange import read_predictions
from famnet.jobs import job
from famnet.sources.tables import read_columns

with job(snakemake) as own:
    tested = read_columns(own.folder, "id", "family")[own.tested]
    families = pd.read_parquet(own.input.families).family
    named = tested.assign(id=own.unique_ids())
    predictions = read_predictions(own.input.given, named, families, own.params.probability)
    predictions.assign(id=tested.id).to_parquet(snakemake.output[0], index=False)
