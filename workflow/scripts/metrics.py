import pandas as pd

from famnet.jobs import job
from famnet.tables import write_table

with job(snakemake) as own:
    for name, path in snakemake.output.items():
        parts = [pd.read_parquet(f"{folder}/{name}.parquet") for folder in own.input]
        table = pd.concat(
            parts, keys=list(map(tuple, own.params.compared)), names=["dataset", "split"]
        )
        table = table.astype({"fold": str}) if "fold" in table else table
        write_table([table.reset_index(["dataset", "split"])], path)
