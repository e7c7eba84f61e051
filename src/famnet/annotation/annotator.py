"""From records to the table that users see: one row for each, in their order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from famnet.annotation.inputs import SAMPLED, in_chunks, object_sources, sampled
from famnet.annotation.second_families import second_families
from famnet.model.model import Model
from famnet.search.matches import EVIDENCE_NAMES, HMMER, NETWORK, no_matches
from famnet.sequences.packed import offsets_of
from famnet.sequences.records import sequences_of
from famnet.support.errors import FamnetError
from famnet.support.threads import ordered_map, usable_threads

STATUSES = ["assigned", "unknown", "invalid"]
# With pd.NA for a missing text, `(table.family == truth).mean()` would skip unknowns.
TEXT = pd.StringDtype(na_value=np.nan)
_TEXT = pa.large_string()
COLUMNS: dict[str, Any] = {
    "sample": TEXT, "id": TEXT, "length": "int64", "status": TEXT, "family": TEXT, "group": TEXT,
    "description": TEXT, "confidence": float, "evidence": TEXT, "bits": float, "evalue": float,
    "start": "Int64", "end": "Int64", "coverage": float, "also": TEXT, "note": TEXT,
}  # fmt: skip
_EMPTY = pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in COLUMNS.items()})
# `found` has the numbers of a protein's families, each once: its call, then those of `also`.
ANNOTATED = pa.Schema.from_pandas(_EMPTY, preserve_index=False).append(
    pa.field("found", pa.large_list(pa.int32()))
)
Hits = dict[int, list[tuple[int, int, int]]]  # a row's other families, with start and stop


@dataclass(frozen=True)
class Options:
    mode: str
    min_confidence: float
    align: bool
    threads: int


def _numbers(values: np.ndarray) -> pa.Array:
    return pa.array(values, pa.float64(), ~np.isfinite(values))


def _found(called: np.ndarray, also: Hits) -> pa.Array:
    others = {row: sorted({hit[0] for hit in hits}) for row, hits in also.items()}
    counts = (called >= 0).astype(np.int64)
    counts[list(others)] += np.array(list(map(len, others.values())), np.int64)
    offsets, families = offsets_of(counts), np.repeat(called, counts)
    for row, numbers in others.items():
        families[offsets[row] + 1 : offsets[row + 1]] = numbers
    return pa.LargeListArray.from_arrays(offsets, families)


class Annotator(Model):
    """A model that annotates proteins. `families` describes its families, and `info` itself."""

    def options(
        self,
        mode: str | None = None,
        min_confidence: float | None = None,
        align: bool = False,
        threads: int | None = None,
    ) -> Options:
        """Check the options of `predict`, and fill in their defaults."""
        if min_confidence is None:
            min_confidence = self.info["confidence"]["threshold"]
        if not (isinstance(min_confidence, int | float) and 0 <= min_confidence <= 1):
            raise FamnetError(
                f"the least confidence must lie between 0 and 1, not {min_confidence!r}"
            )
        if align and self.profiles is None:
            raise FamnetError(f"a {self.info['method']} model has no profiles to align to")
        return Options(self.pick_mode(mode), min_confidence, align, usable_threads(threads))

    def predict(
        self,
        inputs: Any,
        *,
        mode: str | None = None,
        min_confidence: float | None = None,
        align: bool = False,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """The table of `famnet predict`.

        Args:
            inputs: A path, an open file, FASTA text, a sequence, a Biopython record, an
                (id, sequence) pair, or an iterable of any of these. Or a mapping or Series
                from ids to sequences, or a DataFrame with the columns `id` and `sequence`.
            mode: `fast`, `balanced` or `thorough`; by default, the method's own.
            min_confidence: Below it a protein is `unknown`; by default 0.5.
            align: Give every call coordinates and coverage.
            threads: By default, all usable cores.
        """
        options = self.options(mode, min_confidence, align, threads)
        tables = self.stream(sampled(object_sources(inputs)), options)
        return pa.concat_tables(tables).drop_columns("found").to_pandas().astype(COLUMNS)

    def stream(self, records: Iterable[pa.Table], options: Options) -> Iterator[pa.Table]:
        """From SAMPLED to ANNOTATED tables: at least one, so that no input still has columns."""
        with self.method.using(options.threads) as workers:
            chunks = in_chunks(records, self.method.chunk_size(options.mode), workers)
            done = ordered_map(lambda chunk: self._annotate(chunk, options), chunks, workers)
            yield next(done, None) or self._annotate(SAMPLED.empty_table(), options)
            yield from done

    def _annotate(self, records: pa.Table, options: Options) -> pa.Table:
        sequences = sequences_of(records)
        matches, confidence = no_matches(len(records)), np.full(len(records), np.nan)
        if len(valid := np.flatnonzero(sequences.lengths)):
            matches[valid], confidence[valid] = self.call(sequences.take(valid), options.mode)
        confidence = np.floor(confidence * 1000) / 1000  # what is printed is what is compared
        assigned = (confidence >= options.min_confidence) & (matches["family"] >= 0)

        also: Hits = {}
        if self.profiles is not None:
            rows = np.flatnonzero(assigned & (matches["evidence"] > NETWORK))
            threshold = max(options.min_confidence, self.info["confidence"]["threshold"])
            also = second_families(self, sequences, rows, matches[rows], options.mode, threshold)
            rows = np.flatnonzero(assigned) if options.align else np.array(list(also), int)
            matches[rows] = self.profiles.align(sequences, rows, matches[rows])
        return self._table(records, matches, confidence, assigned, also)

    @cached_property
    def _described(self) -> pa.Table:
        columns = {key: self.families[key].tolist() for key in ("family", "group", "description")}
        return pa.table(
            {k: pa.array([text or None for text in v], _TEXT) for k, v in columns.items()}
        )

    def _table(
        self,
        records: pa.Table,
        matches: np.ndarray,
        confidence: np.ndarray,
        assigned: np.ndarray,
        also: Hits,
    ) -> pa.Table:
        evidence = pa.array(EVIDENCE_NAMES, _TEXT).take(matches["evidence"].copy())
        matches[~assigned] = no_matches(1)
        called, unaligned = matches["family"].copy(), matches["evidence"] != HMMER
        others: list[str | None] = [None] * len(records)
        names = self.families.family
        for row, hits in also.items():
            others[row] = ";".join(f"{names[f]}:{start + 1}-{stop}" for f, start, stop in hits)
        evalues = matches["evalue"].copy()
        known = ~np.isnan(evalues)
        evalues[known] = [float(f"{value:.2g}") for value in evalues[known].tolist()]
        described = self._described.take(pa.array(called, mask=~assigned))
        columns = {
            **{name: records[name] for name in ("sample", "id", "length", "note")},
            **{name: described[name] for name in described.column_names},
            "status": pc.take(
                pa.array(STATUSES, _TEXT), np.where(assigned, 0, 1 + np.isnan(confidence))
            ),
            "confidence": _numbers(confidence),
            "evidence": evidence,
            "bits": _numbers(matches["bits"].astype(float).round(1)),
            "evalue": _numbers(evalues),
            "start": pa.array(matches["start"] + 1, pa.int64(), unaligned),
            "end": pa.array(matches["stop"] + 0, pa.int64(), unaligned),
            "coverage": _numbers(matches["coverage"].astype(float).round(3)),
            "also": pa.array(others, _TEXT),
            "found": _found(called, also),
        }
        return pa.table(columns, ANNOTATED).combine_chunks()
