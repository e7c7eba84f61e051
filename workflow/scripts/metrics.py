from famnet.evaluation.metrics import metrics_table
from famnet.jobs import job
from famnet.tables import write_table

with job(snakemake):
    write_table([metrics_table(snakemake.params.evaluations, snakemake.input)], snakemake.output[0])
