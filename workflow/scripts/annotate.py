from famnet.commands import annotate, load
from famnet.jobs import job
from famnet.runtime import log

with job(snakemake) as threads:
    folder, inputs = snakemake.input.model, list(snakemake.input.proteins)
    model = load(folder, "cpu")
    options = model.options(**snakemake.params, threads=threads)
    log.info(annotate(model, inputs, options, model_folder=folder, **snakemake.output))
