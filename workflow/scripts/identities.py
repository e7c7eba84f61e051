import numpy as np

from famnet.evaluation.identity import nearest_identity
from famnet.sequences.packed import Packed
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    partition = Partition(job)
    sides = [
        Packed.of(partition.proteins(rows).sequence)
        for rows in (partition.tested, partition.trained)
    ]
    np.save(job.output[0], nearest_identity(*sides, job.threads))
