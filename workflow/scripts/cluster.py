from famnet.diamond import Database
from famnet.jobs import job
from famnet.sequences.packed import Packed

with job(snakemake) as own:
    proteins = own.proteins()
    clusters = Database(Packed.of(proteins.sequence)).clusters(own.params.identity, own.threads)
    proteins[["id"]].assign(cluster=clusters).to_parquet(snakemake.output[0], index=False)
