from pathlib import Path

from famnet.jobs import job
from famnet.sources.download import address, download, published_md5
from famnet.sources.releases import FILES, upstream_of

with job(snakemake) as own:
    source, name, listing = own.wildcards.source, own.wildcards.file, own.input.listing
    url = address(upstream_of(source), source, name, own.params.mirror)
    known = FILES[source].checksum if source in FILES else None
    download(
        url, Path(snakemake.output[0]), published_md5(Path(listing), name) if listing else known
    )
