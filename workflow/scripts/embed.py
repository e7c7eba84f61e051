import numpy as np

from famnet.methods import method_named
from famnet.sequences.packed import Packed
from famnet.support.devices import torch_threads
from famnet.workflow.job_stages import training_device
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job, torch_threads(job.threads):
    partition = Partition(job)
    sequences, method = Packed.of(partition.proteins().sequence), method_named(job.params.method)
    settings = method.Settings(model=job.params.model, layers=tuple(job.params.layers))
    np.save(job.output[0], method.embed(sequences, settings, training_device(job, settings)))
