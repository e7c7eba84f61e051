from famnet.search.diamond import Database
from famnet.sequences.packed import Packed
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    proteins = partition.proteins()
    gigabytes = max(1, (snakemake.resources.mem_mb - 1000) // 1024)  # this process needs some too
    database = Database(Packed.of(proteins.sequence))
    clusters = database.clusters(job.params.identity, job.threads, gigabytes)
    proteins[["id"]].assign(cluster=clusters).to_parquet(job.output[0], index=False)
