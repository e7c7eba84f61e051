from famnet.jobs import job, training_set
from famnet.model.stages import build_profiles
from famnet.profiles.settings import ProfileSettings

with job(snakemake) as threads:
    own = snakemake.wildcards
    settings = ProfileSettings(aligner=own.aligner, max_aligned=int(own.max_aligned))
    built = build_profiles(
        training_set(snakemake), settings, threads, int(own.shard), int(own.shards)
    )
    built.to_parquet(snakemake.output[0], index=False)
