from safetensors.numpy import save_file

from famnet.jobs import device_of, input_profiles, job, method_and_settings, training_set
from famnet.model.stages import fit_network

with job(snakemake) as threads:
    data, profiles = training_set(snakemake), input_profiles(snakemake)
    network = fit_network(
        data, *method_and_settings(snakemake), profiles, threads, device_of(snakemake)
    )
    save_file(network, snakemake.output[0])
