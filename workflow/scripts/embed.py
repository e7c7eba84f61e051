import numpy as np

from famnet.jobs import job
from famnet.methods import method_named
from famnet.runtime import torch_threads
from famnet.sequences.packed import Packed

with job(snakemake) as own, torch_threads(own.threads):
    sequences, kind = Packed.of(own.proteins().sequence), method_named(own.params.method)
    np.save(snakemake.output[0], kind.embed(sequences, own.params.model, own.device))
