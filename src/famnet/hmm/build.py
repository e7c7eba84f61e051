"""One family's profile HMM, from its alignment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from famnet.hmm.library import amino
from famnet.support.settings import Settings, setting

BRIEF_FIT = {"EmL": 10, "EvL": 10, "EfL": 10}  # lengths of the random sequences that HMMER scores
# HMMER flattens a profile to this. Its default of 0.59 finds fewer distant members.
BITS_PER_COLUMN = 0.45
SHARED = 0.25  # of the members at the fullest column must reach a column near an end
CLIFF = 30  # columns; if half of the members end within so few, the family ends there
FEWEST_COLUMNS = 30


@dataclass(frozen=True, kw_only=True)
class ProfileSettings(Settings):
    """Methods that agree on these settings share their profiles."""

    aligner: Literal["kalign", "muscle"] = "kalign"
    max_aligned: int = setting(150, ge=1)
    profile_rule: Literal["shared", "hmmbuild"] = "shared"


def _reach(depth: np.ndarray) -> int:
    """The number of columns up to the family's end. It lies past the last that is half full."""
    earlier = depth[np.maximum(np.arange(len(depth)) - CLIFF, 0)]
    ends = (depth < max(2, SHARED * depth.max())) | (depth < earlier / 2)
    ends[: np.flatnonzero(depth >= max(2, depth.max() / 2))[-1]] = False
    return int(np.argmax(np.r_[ends, True]))


def shared_columns(rows: list[str]) -> slice:
    """The part of an alignment that its members share.

    Fragments end anywhere, so their depth falls slowly. Where whole members end, it falls at once,
    and what goes on is some members' other domain.
    """
    filled = np.array([np.frombuffer(row.encode(), np.uint8) != ord("-") for row in rows])
    spanned = np.maximum.accumulate(filled, 1) & np.maximum.accumulate(filled[:, ::-1], 1)[:, ::-1]
    columns = np.flatnonzero(2 * filled.sum(0) >= np.maximum(spanned.sum(0), 1))
    depth = spanned.sum(0)[columns]
    if depth.max(initial=0) < 2:
        return slice(None)
    first, last = len(depth) - _reach(depth[::-1]), _reach(depth)
    return (
        slice(columns[first], columns[last - 1] + 1)
        if last - first >= FEWEST_COLUMNS
        else slice(None)
    )


def build_hmm(name: str, rows: list[str], settings: ProfileSettings, **options: Any) -> Any:
    """pyhmmer's HMM for some aligned rows. `options` are its Builder's."""
    from pyhmmer import easel, plan7

    if settings.profile_rule == "shared":
        options |= {"ere": BITS_PER_COLUMN, "fragthresh": 1.0}  # no gap at a member's end counts
    sequences = [
        easel.TextSequence(name=str(i), sequence=row)
        for i, row in enumerate(rows)
        if row.strip("-")
    ]
    alignment = easel.TextMSA(name=re.sub(r"[^!-~]", "_", name), sequences=sequences).digitize(
        amino()
    )
    try:
        hmm = plan7.Builder(amino(), **options).build_msa(alignment, plan7.Background(amino()))[0]
    except ValueError:  # no column is half full, as when members share nothing: keep them all
        builder = plan7.Builder(amino(), symfrac=0, **options)
        hmm = builder.build_msa(alignment, plan7.Background(amino()))[0]
    hmm.creation_time = hmm.command_line = None
    return hmm


def build_profiles(
    name: str, rows: list[str], held_out: Sequence[bool], settings: ProfileSettings
) -> tuple[Any, Any]:
    """The final profile, and a trial one without the rows that are `held_out`."""
    if settings.profile_rule == "shared":
        columns = shared_columns(rows)
        rows = [row[columns] for row in rows]
    final = build_hmm(name, rows, settings)
    kept = [row for row, held in zip(rows, held_out, strict=True) if not held and row.strip("-")]
    if not (any(held_out) and kept):
        return final, final
    # Most of the work is to find the effective number of sequences and to fit chance scores.
    # A few members hardly move either.
    effective = min(final.nseq_effective, len(kept))
    trial = build_hmm(name, kept, settings, effective_number=effective, **BRIEF_FIT)
    np.asarray(trial.evalue_parameters.as_vector())[:] = final.evalue_parameters.as_vector()
    return final, trial
