import numpy as np

from famnet.evaluation.identity import nearest_identity
from famnet.jobs import job
from famnet.sequences.packed import Packed

with job(snakemake) as own:
    sides = [Packed.of(own.proteins(rows).sequence) for rows in (own.tested, own.trained)]
    np.save(snakemake.output[0], nearest_identity(*sides, own.threads))
