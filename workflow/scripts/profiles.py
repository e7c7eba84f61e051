from famnet.jobs import job
from famnet.model.stages import build_profiles
from famnet.profiles.settings import ProfileSettings

with job(snakemake) as own:
    names = own.wildcards
    settings = ProfileSettings(aligner=names.aligner, max_aligned=int(names.max_aligned))
    built = build_profiles(own.training_set(), settings, own.threads, own.shard)
    built.to_parquet(snakemake.output[0], index=False)
