from famnet.hmm.build import ProfileSettings
from famnet.model.profiles import build_profiles
from famnet.workflow.job_stages import training_set
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job:
    names = job.wildcards
    settings = ProfileSettings(aligner=names.aligner, max_aligned=int(names.max_aligned))
    built = build_profiles(training_set(job, Partition(job)), settings, job.threads, job.shard)
    built.to_parquet(job.output[0], index=False)
