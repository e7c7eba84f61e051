from pathlib import Path

from famnet.jobs import job
from famnet.sources.download import address, download, published_md5
from famnet.sources.releases import RELEASES

with job(snakemake):
    source, name, listing = (
        snakemake.wildcards.source,
        snakemake.wildcards.file,
        snakemake.input.listing,
    )
    url = address(RELEASES[source].upstream, source, name, snakemake.params.mirror)
    download(
        url, Path(snakemake.output[0]), published_md5(Path(listing), name) if listing else None
    )
