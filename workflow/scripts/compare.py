import numpy as np
import pandas as pd

from famnet.evaluation.comparison import Comparison, tested_proteins
from famnet.jobs import job, save_tables
from famnet.sources.tables import read_columns, read_lengths

with job(snakemake) as own:
    given, params = own.input, own.params
    proteins = read_columns(own.folder, "family").assign(length=read_lengths(own.folder))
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
    save_tables(comparison.tables(), snakemake.output[0])
