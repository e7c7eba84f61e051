import numpy as np
import pandas as pd

from famnet.datasets.dataset import read_columns, read_lengths
from famnet.evaluation.comparison import Comparison, tested_proteins
from famnet.workflow.jobs import running, save_tables
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    given, params = job.input, job.params
    proteins = read_columns(partition.folder, "family").assign(
        length=read_lengths(partition.folder)
    )
    if given.clusters:
        proteins["cluster"] = pd.read_parquet(given.clusters[0]).cluster
    identities = [np.load(path) for path in given.identities]
    tested = tested_proteins(proteins, pd.read_parquet(given.folds), params.folds, identities)
    paths = np.reshape(given.predictions, (len(params.methods), -1))
    columns = ["predicted", "confidence", "rank"]
    predictions = {
        method: pd.concat(pd.read_parquet(path, columns=columns) for path in folds)
        for method, folds in zip(params.methods, paths.tolist(), strict=True)
    }
    families = pd.read_parquet(given.families)
    comparison = Comparison(tested, families, predictions, params.scores_only, params.seed)
    save_tables(comparison.tables(), job.output[0])
