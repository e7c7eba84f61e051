from pathlib import Path

from famnet.datasets.download import address, download, published_md5
from famnet.datasets.releases import FILES, upstream_of
from famnet.workflow.jobs import running

with running(snakemake) as job:
    source, name, listing = job.wildcards.source, job.wildcards.file, job.input.listing
    url = address(upstream_of(source), source, name, job.params.mirror)
    known = FILES[source].checksum if source in FILES else None
    download(url, Path(job.output[0]), published_md5(Path(listing), name) if listing else known)
