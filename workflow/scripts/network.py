from pathlib import Path

from safetensors.numpy import save

from famnet.jobs import job
from famnet.model.stages import fit_network

with job(snakemake) as own, own.unfinished() as folder:
    network = fit_network(own.params.method, own.lesson(), own.threads, folder / "checkpoint")
    Path(snakemake.output[0]).write_bytes(save(network))
