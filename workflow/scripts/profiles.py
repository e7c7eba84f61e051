from famnet.hmm.build import ProfileSettings
from famnet.model.profiles import profile_table
from famnet.workflow.job_stages import training_set
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    names = job.wildcards
    settings = ProfileSettings(
        aligner=names.aligner, max_aligned=int(names.max_aligned), profile_rule=names.profile_rule
    )
    table = profile_table(training_set(job, Partition(job)), settings, job.threads, job.shard)
    table.to_parquet(job.output[0], index=False)
