"""One family's profile HMM, built as `hmmbuild` builds it."""

import re
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Literal, NamedTuple

import numpy as np

from famnet.hmm.align import align
from famnet.support.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ProfileSettings(Settings):
    aligner: Literal["kalign", "muscle"] = "kalign"
    max_aligned: int = setting(1000, ge=1)


BRIEF_FIT = {"EmL": 10, "EvL": 10, "EfL": 10}  # lengths of the random sequences that HMMER scores


class FamilyMembers(NamedTuple):
    name: str
    rows: list[str]
    aligned: bool
    held_out: list[bool]


class FamilyProfile(NamedTuple):
    """Profiles in HMMER's binary format. `trial` leaves out the members that are held out."""

    final: bytes
    trial: bytes
    columns: int
    trial_columns: int


def _hmm(name: str, rows: list[str], **options: Any) -> Any:
    from pyhmmer import easel, plan7

    amino = easel.Alphabet.amino()
    sequences = [easel.TextSequence(name=str(i), sequence=row) for i, row in enumerate(rows)]
    alignment = easel.TextMSA(name=re.sub(r"[^!-~]", "_", name), sequences=sequences)
    digital = alignment.digitize(amino)
    try:
        hmm = plan7.Builder(amino, **options).build_msa(digital, plan7.Background(amino))[0]
    except ValueError:  # no column is half full, as when members share nothing: keep them all
        builder = plan7.Builder(amino, symfrac=0, **options)
        hmm = builder.build_msa(digital, plan7.Background(amino))[0]
    hmm.creation_time = hmm.command_line = None
    return hmm


def _binary(hmm: Any) -> bytes:
    hmm.write(file := BytesIO(), binary=True)
    return file.getvalue()


def build(members: FamilyMembers, aligner: str) -> FamilyProfile:
    """Align a family, unless it is aligned, and build its profiles."""
    rows = members.rows if members.aligned else align(members.rows, aligner)
    final = trial = _hmm(members.name, rows)
    if any(members.held_out):
        # Most of the work is to find the effective number of sequences and to fit chance scores.
        # A few members hardly move either.
        kept = [row for row, held in zip(rows, members.held_out, strict=True) if not held]
        effective = min(final.nseq_effective, len(kept))
        trial = _hmm(members.name, kept, effective_number=effective, **BRIEF_FIT)
        np.asarray(trial.evalue_parameters.as_vector())[:] = final.evalue_parameters.as_vector()
    return FamilyProfile(_binary(final), _binary(trial), final.M, trial.M)
