"""Whole genomes held out of cog_genomes, and what is left to train on."""

import lzma
from pathlib import Path

import pandas as pd
from Bio import SeqIO
from common import proteins

ECOLI = "Escherichia coli K-12 MG1655"
SYNECHOCOCCUS = "Synechococcus elongatus PCC 7942"
COLUMNS = ["id", "family", "sequence"]


def ecoli(data: Path) -> pd.DataFrame:
    """All its proteins. The family of one with no COG is empty."""
    labels = proteins(data, "ecoli_cog").set_index("id").family
    with lzma.open(data / "ecoli.faa.xz", "rt") as file:
        rows = [(r.id, labels.get(r.id, ""), str(r.seq)) for r in SeqIO.parse(file, "fasta")]
    return pd.DataFrame(rows, columns=COLUMNS).drop_duplicates("sequence", ignore_index=True)


def held_out(data: Path) -> tuple[pd.DataFrame, dict[str, pd.DataFrame], pd.DataFrame]:
    """The other 13 genomes; the two that are held out; and Swiss-Prot without their proteins."""
    table, swissprot = proteins(data), proteins(data, "cog_swissprot")
    tested = {"E. coli": ecoli(data), "Synechococcus": table[table.organism == SYNECHOCOCCUS]}
    unseen = ~swissprot.sequence.isin(pd.concat(tested.values()).sequence)
    return table[~table.organism.isin([ECOLI, SYNECHOCOCCUS])], tested, swissprot[unseen]
