from famnet.evaluation.predictions import predict
from famnet.jobs import job
from famnet.machine import cpu_seconds
from famnet.model.model import Model
from famnet.model.store import Stored

with job(snakemake) as own:
    model = Model(Stored.load(own.input.model), own.device)
    proteins = own.proteins(own.tested).iloc[own.shard]
    predict(model, proteins[:1], own.threads)  # so that loading is not timed as predicting
    started = cpu_seconds()
    predictions = predict(model, proteins, own.threads)
    own.usage |= {"proteins": len(proteins), "cpu_seconds": cpu_seconds() - started}
    predictions.to_parquet(snakemake.output[0], index=True)
