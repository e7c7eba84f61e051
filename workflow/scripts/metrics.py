import pandas as pd

from famnet.support.tables import write_table
from famnet.workflow.jobs import running

with running(snakemake) as job:
    for name, path in job.output.items():
        parts = [pd.read_parquet(f"{folder}/{name}.parquet") for folder in job.input]
        table = pd.concat(
            parts, keys=list(map(tuple, job.params.compared)), names=["dataset", "split"]
        )
        table = table.astype({"fold": str}) if "fold" in table else table
        write_table([table.reset_index(["dataset", "split"])], path)
