"""A Prosite profile's alignment of the Swiss-Prot domains that it matches."""

import re
from io import StringIO
from pathlib import Path

import pandas as pd

from famnet.datasets.archives import tar_texts
from famnet.sequences.cleaning import aligned_row
from famnet.sequences.fasta import parse_entries
from famnet.support.errors import FamnetError


def read_prosite(path: Path, accession: str) -> pd.DataFrame:
    """Each domain's `protein`, `aligned` row and `sequence`."""
    for _, text in tar_texts(path, re.compile(rf"{re.escape(accession)}\.msa")):
        entries = parse_entries(StringIO(text, newline=None), f"{accession} in {path}")
        rows = [(name.partition("/")[0], aligned_row(row)) for name, row, _ in entries]
        domains = pd.DataFrame(rows, columns=["protein", "aligned"])
        return domains.assign(sequence=domains.aligned.str.replace("-", ""))
    raise FamnetError(f"{path} has no alignment for {accession}")


def without_known(domains: pd.DataFrame, known: pd.Series) -> pd.DataFrame:
    """Leave out each protein that has a domain which is, letter for letter, in a known sequence."""
    holders = "\n".join(known[known.str.contains("|".join(domains.sequence.unique()))])
    seen = domains.protein[[sequence in holders for sequence in domains.sequence]]
    return domains[~domains.protein.isin(seen)]
