from pathlib import Path

from famnet.jobs import job
from famnet.sources.files import read_files
from famnet.sources.tables import Dataset

with job(snakemake) as own:
    params = own.params
    if any(params.files.values()):
        dataset = read_files(**params.files)
    else:
        dataset = Dataset.load(Path(own.input[0]).parent)
    dataset = dataset.filtered(params.max_length, params.min_family_size)
    dataset.trained_up_to(params.max_trained_length).save(Path(snakemake.output.proteins).parent)
