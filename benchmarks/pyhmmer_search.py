"""pyhmmer as a command: HMMS FASTA THREADS TBLOUT DOMTBLOUT [gathering]."""

import sys
from pathlib import Path

import pyhmmer

hmms, fasta, threads, tblout, domtblout, *cutoffs = sys.argv[1:]
with pyhmmer.easel.SequenceFile(
    fasta, digital=True, alphabet=pyhmmer.easel.Alphabet.amino()
) as file:
    proteins = file.read_block()
options = {"bit_cutoffs": cutoffs[0]} if cutoffs else {}
with (
    pyhmmer.plan7.HMMFile(hmms) as profiles,
    Path(tblout).open("wb") as targets,
    Path(domtblout).open("wb") as domains,
):
    for hits in pyhmmer.hmmsearch(profiles, proteins, cpus=int(threads), **options):
        hits.write(targets, "targets", header=False)
        hits.write(domains, "domains", header=False)
