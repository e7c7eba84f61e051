from pathlib import Path

from famnet.files import file_name
from famnet.jobs import job
from famnet.model.store import Stored
from famnet.motifs.filters import Filters
from famnet.motifs.findings import find_motifs, probed
from famnet.report.motifs import write_motifs
from famnet.runtime import log, torch_threads
from famnet.sources.prosite import read_prosite, without_known

with job(snakemake) as own, torch_threads(own.threads):
    params, proteins, filters = own.params, own.proteins(), Filters(Stored.load(own.input.model))
    meme, out = dict(zip(params.meme, own.input.meme, strict=True)), Path(snakemake.output[0])
    out.mkdir(parents=True)
    for family in params.families:
        if (members := proteins[proteins.family == family]).empty:
            log.warning(f"no motifs for {family}: it is not a family of this dataset")
            continue
        options = params.top, params.active, meme.get(family), params.seed
        findings, sites = find_motifs(filters, members, *options)
        if family in params.prosite:
            domains = read_prosite(Path(own.input.prosite[0]), params.prosite[family])
            unseen = without_known(domains, proteins.sequence)
            findings = probed(findings, filters, domains, unseen, params.seed)
        write_motifs(family, findings, sites, out / file_name(family))
