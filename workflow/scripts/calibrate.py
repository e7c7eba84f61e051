from safetensors.numpy import load_file

from famnet.jobs import job
from famnet.model.stages import calibrate
from famnet.model.train import read_background

with job(snakemake) as own:
    data, method = own.training_set(), (own.params.method, own.settings)
    network = load_file(own.input.network[0]) if own.input.network else None
    background = read_background(own.input.background or None, data)
    model = calibrate(data, *method, own.profiles(), network, own.threads, background, own.device)
    model.save(snakemake.output[0])
