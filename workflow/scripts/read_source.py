from pathlib import Path

from famnet.jobs import job
from famnet.sources.cog import read_cog
from famnet.sources.releases import RELEASES

with job(snakemake):
    dataset = read_cog(RELEASES[snakemake.wildcards.source], Path(snakemake.input[0]).parent)
    dataset.save(Path(snakemake.output.proteins).parent)
