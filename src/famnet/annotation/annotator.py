"""From records to the table that users see: one row for each, in their order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from famnet.annotation.inputs import Source, object_sources
from famnet.annotation.second_families import second_families
from famnet.errors import FamnetError
from famnet.model.model import Model
from famnet.model.scoring import chunk_size, in_threads, shares
from famnet.profiles.library import EVIDENCE_NAMES, HMMER, NETWORK, no_matches
from famnet.runtime import usable_threads
from famnet.sequences.cleaning import Record
from famnet.sequences.packed import Packed

TYPICAL_LENGTH = 500  # chunks of longer proteins have fewer of them
TEXT = pd.StringDtype(
    na_value=np.nan
)  # with pd.NA, `(table.family == truth).mean()` would skip unknowns
Entries = list[tuple[str, Record]]  # sample and record


@dataclass(frozen=True)
class Options:
    mode: str
    min_confidence: float
    align: bool
    threads: int


class Chunk(NamedTuple):
    table: pd.DataFrame
    found: list[tuple[str, int]]  # sample and family number, once for each protein that has it


def _chunks(sources: Iterable[Source], size: int, threads: int) -> Iterator[Entries]:
    entries: Entries = []
    residues = 0
    for sample, records in sources:
        for record in records:
            entries.append((sample, record))
            residues += len(record.sequence)
            if len(entries) == size * threads or residues > size * threads * TYPICAL_LENGTH:
                yield from (entries[own] for own in shares(len(entries), size, threads))
                entries, residues = [], 0
    yield from (entries[own] for own in shares(len(entries), size, threads))


def _text(values: Any) -> Any:
    return pd.array([value or None for value in values], TEXT)


class Annotator(Model):
    """A model that annotates proteins. `families` describes its families, and `info` itself."""

    def options(
        self,
        mode: str | None = None,
        min_confidence: float | None = None,
        align: bool = False,
        threads: int | None = None,
    ) -> Options:
        if min_confidence is None:
            min_confidence = self.info["confidence"]["threshold"]
        if not 0 <= min_confidence <= 1:
            raise FamnetError(
                f"the least confidence must lie between 0 and 1, not {min_confidence}"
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
            inputs: A path, FASTA text, a sequence, a Biopython record, an iterable of any of
                these, or a mapping from ids to sequences.
            mode: `fast`, `balanced` or `thorough`; by default, the method's own.
            min_confidence: Below it a protein is `unknown`; by default 0.5.
            align: Give every call coordinates and coverage.
            threads: By default, all usable cores.
        """
        options = self.options(mode, min_confidence, align, threads)
        tables = [chunk.table for chunk in self.stream(object_sources(inputs), options)]
        return pd.concat(tables, ignore_index=True)

    def stream(self, sources: Iterable[Source], options: Options) -> Iterator[Chunk]:
        """At least one chunk, so that even no input gives the columns."""
        chunks = _chunks(sources, chunk_size(self.method, options.mode), options.threads)
        done = in_threads(
            self.method, lambda own: self._annotate(own, options), chunks, options.threads
        )
        yield next(done, None) or self._annotate([], options)
        yield from done

    def _annotate(self, entries: Entries, options: Options) -> Chunk:
        sequences = Packed.of(record.sequence if record.valid else "" for _, record in entries)
        matches, confidence = no_matches(len(entries)), np.full(len(entries), np.nan)
        if len(valid := np.flatnonzero(sequences.lengths)):
            matches[valid], confidence[valid] = self.call(sequences.take(valid), options.mode)
        confidence = np.floor(confidence * 1000) / 1000  # what is printed is what is compared
        assigned = (confidence >= options.min_confidence) & (matches["family"] >= 0)

        also: dict[int, list[tuple[int, int, int]]] = {}
        if self.profiles is not None:
            rows = np.flatnonzero(assigned & (matches["evidence"] > NETWORK))
            threshold = max(options.min_confidence, self.info["confidence"]["threshold"])
            also = second_families(self, sequences, rows, matches[rows], options.mode, threshold)
            rows = np.flatnonzero(assigned) if options.align else np.array(list(also), int)
            matches[rows] = self.profiles.align(sequences, rows, matches[rows])

        found = [(entries[row][0], matches["family"][row]) for row in np.flatnonzero(assigned)]
        found += [
            (entries[row][0], f) for row, hits in also.items() for f in {hit[0] for hit in hits}
        ]
        return Chunk(self._table(entries, matches, confidence, assigned, also), found)

    def _table(
        self,
        entries: Entries,
        matches: np.ndarray,
        confidence: np.ndarray,
        assigned: np.ndarray,
        also: dict[int, list[tuple[int, int, int]]],
    ) -> pd.DataFrame:
        evidence = EVIDENCE_NAMES[matches["evidence"]]
        matches = np.where(assigned, matches, no_matches(1))
        unaligned, names = matches["evidence"] != HMMER, self.families.family
        others: list[str | None] = [None] * len(entries)
        for row, hits in also.items():
            others[row] = ";".join(f"{names[f]}:{start + 1}-{stop}" for f, start, stop in hits)
        status = np.where(
            assigned, "assigned", np.where(np.isnan(confidence), "invalid", "unknown")
        )
        called = self.families.reindex(matches["family"])
        described = {
            key: _text(called[key].fillna("").tolist())
            for key in ("family", "group", "description")
        }
        bits = np.where(np.isfinite(matches["bits"]), matches["bits"], np.nan)
        return pd.DataFrame({
            "sample": pd.array([sample for sample, _ in entries], TEXT),
            "id": pd.array([record.id for _, record in entries], TEXT),
            "length": np.array([len(record.sequence) for _, record in entries], np.int64),
            "status": _text(status.tolist()),
            **described,
            "confidence": confidence,
            "evidence": _text(evidence),
            "bits": bits.astype(float).round(1),
            "evalue": np.array([float(f"{value:.2g}") for value in matches["evalue"].tolist()]),
            "start": pd.arrays.IntegerArray(matches["start"].astype(np.int64) + 1, unaligned),
            "end": pd.arrays.IntegerArray(matches["stop"].astype(np.int64), unaligned),
            "coverage": matches["coverage"].astype(float).round(3),
            "also": _text(others),
            "note": _text(record.note for _, record in entries),
        })  # fmt: skip
