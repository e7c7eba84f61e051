"""The tables that users see: a row for each protein, and a row for each domain."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from famnet.search.matches import EVIDENCE_NAMES, HMMER, VITERBI
from famnet.sequences.packed import offsets_of
from famnet.sequences.records import LOCUS, TEXT

STATUSES = ["assigned", "unknown", "invalid"]
INTEGER = pa.int64()
NUMBER = pa.float64()
COLUMNS = {
    "sample": TEXT, "id": TEXT, "length": INTEGER, "status": TEXT, "family": TEXT, "group": TEXT,
    "description": TEXT, "confidence": NUMBER, "evidence": TEXT, "bits": NUMBER, "evalue": NUMBER,
    "start": INTEGER, "end": INTEGER, "coverage": NUMBER, "also": TEXT, "note": TEXT,
    "candidate": TEXT, **LOCUS,
}  # fmt: skip
DOMAIN = pa.struct({
    "family": TEXT, "start": INTEGER, "end": INTEGER, "hmm_start": INTEGER, "hmm_end": INTEGER,
    "coverage": NUMBER, "bits": NUMBER, "evalue": NUMBER,
})  # fmt: skip
# `found` has the numbers of a protein's families, each once: its call, then the others by score.
ANNOTATED = pa.schema(
    COLUMNS | {"found": pa.large_list(pa.int32()), "domains": pa.large_list(DOMAIN)}
)


class Verdicts(NamedTuple):
    """What was decided about some proteins.

    `best` has a MATCH for each, and `reasons` says why it was refused or is in doubt. `domains`
    has a MATCH for each accepted domain of the proteins that are `assigned`.
    """

    best: np.ndarray
    confidence: np.ndarray
    assigned: np.ndarray
    reasons: pa.Array
    domains: np.ndarray


def _rounded(values: np.ndarray, digits: int) -> pa.Array:
    return pa.array(values.astype(float).round(digits), NUMBER, ~np.isfinite(values))


def _scores(matches: np.ndarray, placed: np.ndarray) -> dict[str, pa.Array]:
    evalues = matches["evalue"].copy()
    known = ~np.isnan(evalues)
    evalues[known] = [float(f"{value:.2g}") for value in evalues[known].tolist()]
    return {
        "bits": _rounded(matches["bits"], 1),
        "evalue": pa.array(evalues, NUMBER, ~known),
        "start": pa.array(matches["start"] + 1, INTEGER, ~placed),
        "end": pa.array(matches["stop"] + 0, INTEGER, ~placed),
        "coverage": _rounded(np.where(placed, matches["coverage"], np.nan), 3),
    }


def _by_row(rows: np.ndarray, values: Any, count: int) -> pa.Array:
    return pa.LargeListArray.from_arrays(offsets_of(np.bincount(rows, minlength=count)), values)


def _joined(*parts: Any, separator: str = "") -> pa.Array:
    texts = [
        pa.scalar(part, TEXT) if isinstance(part, str) else part.cast(TEXT)
        for part in (*parts, separator)
    ]
    return pc.binary_join_element_wise(*texts)


def _domain_columns(verdicts: Verdicts, names: pa.Array) -> dict[str, pa.Array]:
    count, called = len(verdicts.best), verdicts.best["family"]
    domains = verdicts.domains[np.lexsort((verdicts.domains["start"], verdicts.domains["row"]))]
    fields = _scores(domains, np.ones(len(domains), bool)) | {
        "family": names.take(domains["family"].copy()),
        "hmm_start": pa.array(domains["hmm_start"] + 1, INTEGER),
        "hmm_end": pa.array(domains["hmm_stop"] + 0, INTEGER),
    }
    other = domains["family"] != called[domains["row"]]
    texts = _joined(fields["family"], ":", fields["start"], "-", fields["end"]).filter(other)
    also = pc.binary_join(_by_row(domains["row"][other], texts, count), pa.scalar(";", TEXT))

    strongest = domains[np.argsort(-domains["bits"], kind="stable")]
    rows = np.r_[np.flatnonzero(verdicts.assigned), strongest["row"]]
    families = np.r_[called[verdicts.assigned], strongest["family"]]
    firsts = np.unique(rows << 32 | families, return_index=True)[1]
    firsts = firsts[np.lexsort((firsts, rows[firsts]))]
    structs = pa.StructArray.from_arrays(
        [fields[field.name] for field in DOMAIN], fields=list(DOMAIN)
    )
    return {
        "also": pc.if_else(pc.equal(also, ""), None, also),
        "found": _by_row(rows[firsts], families[firsts], count),
        "domains": _by_row(domains["row"], structs, count),
    }


def annotated_table(records: pa.Table, verdicts: Verdicts, families: pa.Table) -> pa.Table:
    """An ANNOTATED table. `families` has the columns family, group and description."""
    best, assigned = verdicts.best, verdicts.assigned
    names = families["family"].combine_chunks()
    valid = np.asarray(pc.binary_length(records["sequence"])) > 0
    described = families.take(pa.array(best["family"].copy(), mask=~assigned))
    note, reasons = records["note"], pc.if_else(valid, verdicts.reasons, None)
    columns = {
        **{name: records[name] for name in ("sample", "id", "length", *LOCUS)},
        **{name: described[name] for name in described.column_names},
        **_scores(best, assigned & np.isin(best["evidence"], [VITERBI, HMMER])),
        **_domain_columns(verdicts, names),
        "status": pa.array(STATUSES, TEXT).take(np.where(assigned, 0, 2 - valid)),
        "confidence": _rounded(verdicts.confidence, 3),
        "evidence": pa.array(EVIDENCE_NAMES, TEXT).take(best["evidence"].copy()),
        "note": pc.coalesce(_joined(note, reasons, separator="; "), note, reasons),
        "candidate": names.take(pa.array(best["family"].copy(), mask=best["family"] < 0)),
    }
    return pa.table(columns, ANNOTATED).combine_chunks()


def protein_rows(table: pa.Table) -> pa.Table:
    """The columns of an ANNOTATED table that users see."""
    return table.select(list(COLUMNS))


def domain_rows(table: pa.Table) -> pa.Table:
    """A row for each domain in an ANNOTATED table."""
    domains = table["domains"].combine_chunks()
    proteins = table.select(["sample", "id"]).take(pc.list_parent_indices(domains))
    fields = dict(zip(DOMAIN.names, domains.flatten().flatten(), strict=True))
    return pa.table({"sample": proteins["sample"], "id": proteins["id"], **fields})


def as_dataframe(table: pa.Table) -> Any:
    """Rows as pandas holds them best."""
    import pandas as pd

    # With pd.NA for a missing text, `(table.family == truth).mean()` would skip unknowns.
    types = {TEXT: pd.StringDtype(na_value=np.nan), INTEGER: pd.Int64Dtype()}
    frame = table.to_pandas(types_mapper=types.get)
    return frame.astype({"length": "int64"}) if "length" in frame else frame
