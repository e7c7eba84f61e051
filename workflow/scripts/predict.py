from famnet.evaluation.predictions import predict
from famnet.model.model import Model
from famnet.model.store import StoredModel
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition
from famnet.workflow.usage import cpu_seconds

with running(snakemake) as job:
    partition = Partition(job)
    model = Model(StoredModel.load(job.input.model), job.wanted_device)
    job.using(model.method.device)
    proteins = partition.proteins(partition.tested).iloc[job.shard]
    predict(model, proteins[:1], job.threads)  # so that loading is not timed as predicting
    started = cpu_seconds()
    predictions = predict(model, proteins, job.threads)
    job.usage |= {"proteins": len(proteins), "cpu_seconds": cpu_seconds() - started}
    predictions.to_parquet(job.output[0], index=True)
