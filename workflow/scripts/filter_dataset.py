from pathlib import Path

from famnet.datasets.dataset import Dataset
from famnet.datasets.user_files import read_files
from famnet.workflow.jobs import running

with running(snakemake) as job:
    params = job.params
    if any(params.files.values()):
        dataset = read_files(**{key: Path(path) for key, path in params.files.items() if path})
    else:
        dataset = Dataset.load(Path(job.input[0]).parent)
    dataset = dataset.filtered(params.max_length, params.min_family_size)
    dataset.trained_up_to(params.max_trained_length).save(Path(job.output.proteins).parent)
