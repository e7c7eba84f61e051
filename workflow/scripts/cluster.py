from famnet.search.diamond import Database
from famnet.sequences.packed import Packed
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    proteins = partition.proteins()
    clusters = Database(Packed.of(proteins.sequence)).clusters(job.params.identity, job.threads)
    proteins[["id"]].assign(cluster=clusters).to_parquet(job.output[0], index=False)
