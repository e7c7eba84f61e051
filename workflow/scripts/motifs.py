from pathlib import Path

from famnet.datasets.prosite import read_prosite, without_known
from famnet.model.store import StoredModel
from famnet.motifs.filters import MotifFilters
from famnet.motifs.findings import find_motifs, probed
from famnet.report.motif_page import write_motifs
from famnet.support.devices import torch_threads
from famnet.support.files import file_name
from famnet.support.progress import log
from famnet.workflow.jobs import running
from famnet.workflow.partition import Partition

with running(snakemake) as job, torch_threads(job.threads):
    partition = Partition(job)
    params = job.params
    proteins = partition.proteins()
    filters = MotifFilters(StoredModel.load(job.input.model))
    meme, out = dict(zip(params.meme, job.input.meme, strict=True)), Path(job.output[0])
    out.mkdir(parents=True)
    for family in params.families:
        if (members := proteins[proteins.family == family]).empty:
            log.warning(f"no motifs for {family}: it is not a family of this dataset")
            continue
        options = params.top, params.active, meme.get(family), params.seed
        findings, sites = find_motifs(filters, members, *options)
        if family in params.prosite:
            domains = read_prosite(Path(job.input.prosite[0]), params.prosite[family])
            unseen = without_known(domains, proteins.sequence)
            findings = probed(findings, filters, domains, unseen, params.seed)
        write_motifs(family, findings, sites, out / file_name(family))
