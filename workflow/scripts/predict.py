from famnet import load
from famnet.evaluation.predictions import predict
from famnet.jobs import fold_mask, input_dataset, job

with job(snakemake) as threads:
    tested = input_dataset(snakemake).proteins[fold_mask(snakemake)]
    shard = tested.iloc[int(snakemake.wildcards.shard) :: int(snakemake.wildcards.shards)]
    predict(load(snakemake.input.model, "cpu"), shard, threads).to_parquet(
        snakemake.output[0], index=True
    )
