from safetensors.numpy import load_file

from famnet.jobs import input_profiles, job, method_and_settings, training_set
from famnet.model.stages import calibrate
from famnet.model.train import read_background

with job(snakemake) as threads:
    data, profiles = training_set(snakemake), input_profiles(snakemake)
    network = load_file(snakemake.input.network[0]) if snakemake.input.network else None
    background = read_background(snakemake.input.background or None, data)
    model = calibrate(data, *method_and_settings(snakemake), profiles, network, threads, background)
    model.save(snakemake.output[0])
