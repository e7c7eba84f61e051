from pathlib import Path

from famnet.jobs import job
from famnet.sources.files import read_files
from famnet.sources.tables import Dataset

with job(snakemake):
    params = snakemake.params
    if any(params.files.values()):
        whole = read_files(**params.files)
    else:
        whole = Dataset.load(Path(snakemake.input[0]).parent)
    kept = whole.filtered(params.max_length, params.min_family_size)
    kept.save(Path(snakemake.output.proteins).parent)
