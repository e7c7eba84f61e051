"""Labels such as `-` and `NA`, which mean "no family" unless their proteins really are one."""

import re

import numpy as np
import pandas as pd

_MISSING = re.compile(
    r"[\W_]*|#n/a|n[./]a\.?|<na>|na|nan|nil|null|none|missing|unknown|unassigned|unclassified"
    r"|unannotated|unlabell?ed|no[ _]?(hit|family|label)s?",
    re.IGNORECASE,
)
COMPARED = 30  # proteins
PROBES = 3
LONGEST_COMPARED = 2000  # residues
RELATED_SCORE = 90  # with BLOSUM62 and BLAST's gap costs: about 39 bits
RELATED_SHARE = 0.8


def is_missing(label: str) -> bool:
    """Whether a cell is one of the ways to write "no value"."""
    return bool(_MISSING.fullmatch(label))


def _are_one_family(sequences: list[str]) -> bool:
    """Whether most of them align well to one of them."""
    from Bio.Align import PairwiseAligner

    aligner = PairwiseAligner(scoring="blastp", mode="local")
    sample = sequences[:: 1 + len(sequences) // COMPARED]
    sample = [re.sub("[JOU]", "X", text[:LONGEST_COMPARED]) for text in sample]
    related = (
        np.mean(
            [aligner.score(probe, other) >= RELATED_SCORE for other in sample if other != probe]
        )
        for probe in sample[:: 1 + len(sample) // PROBES]
    )
    return len(sample) > 1 and any(share >= RELATED_SHARE for share in related)


def unlabelled(members: pd.DataFrame) -> pd.Series:
    """A mask of the proteins whose `family` means "no family"."""
    names = []
    for name in filter(is_missing, members.family.unique()):
        proteins = members.sequence[(members.family == name) & members.valid]
        # Influenza has a protein NA, and nerves a channel NaN. The others are never names.
        if (
            name.lower() not in ("na", "nan")
            or name == "nan"
            or not _are_one_family(sorted(set(proteins)))
        ):
            names.append(name)
    return members.family.isin(names)
