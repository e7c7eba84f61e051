"""What a trained model and an HMM library have in common: they annotate proteins."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from famnet.annotation.inputs import object_sources, sampled
from famnet.annotation.rows import (
    ANNOTATED,
    Verdicts,
    annotated_table,
    as_dataframe,
    domain_rows,
    protein_rows,
)
from famnet.sequences.records import TEXT


@dataclass(frozen=True)
class Options:
    """Checked options. A library has no `mode` and no `min_confidence`."""

    mode: str | None
    min_confidence: float | None
    align: bool
    threads: int


class Annotator(ABC):
    """`families` describes the families, `name` is what the user gave, and `files` were read."""

    families: pd.DataFrame
    name: str
    files: list[Path]

    @abstractmethod
    def options(
        self,
        mode: str | None = None,
        min_confidence: float | None = None,
        align: bool = False,
        threads: int | None = None,
    ) -> Options:
        """Check the options of `predict`, and fill in their defaults."""

    @abstractmethod
    def rule(self, options: Options) -> str:
        """How calls are decided, in a few words."""

    @abstractmethod
    def facts(self) -> list[tuple[str, str]]:
        """A description, as (topic, text)."""

    @abstractmethod
    def _verdicts(
        self, records: Iterable[pa.Table], options: Options
    ) -> Iterator[tuple[pa.Table, Verdicts]]:
        """The records in chunks and in order, each with what was decided."""

    def check_domains(self, options: Options) -> None:
        """Raise an error if these options find no domains."""
        return

    def stream(self, records: Iterable[pa.Table], options: Options) -> Iterator[pa.Table]:
        """From SAMPLED to ANNOTATED tables: at least one, so that no input still has columns."""
        columns = {key: self.families[key].tolist() for key in ("family", "group", "description")}
        families = pa.table(
            {k: pa.array([text or None for text in v], TEXT) for k, v in columns.items()}
        )
        tables = (annotated_table(*pair, families) for pair in self._verdicts(records, options))
        yield next(tables, None) or ANNOTATED.empty_table()
        yield from tables

    def _annotate(self, inputs: Any, genes: str | None, options: Options) -> pa.Table:
        sources = object_sources(inputs, genes, options.threads)
        return pa.concat_tables(self.stream(sampled(sources), options))

    def predict(
        self,
        inputs: Any,
        *,
        mode: str | None = None,
        min_confidence: float | None = None,
        align: bool = False,
        genes: str | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """The table of `famnet predict`.

        Args:
            inputs: A path, an open file, FASTA text, a sequence, a Biopython record, an
                (id, sequence) pair, or an iterable of any of these. Or a mapping or Series
                from ids to sequences, or a DataFrame with the columns `id` and `sequence`.
            mode: `fast`, `balanced` or `thorough`; by default, the method's first.
            min_confidence: Below it a protein is `unknown`; by default 0.5.
            align: Give every call HMMER's score and coordinates.
            genes: How to read DNA: `genome`, `metagenome` or `cds`.
            threads: By default, all usable cores.
        """
        options = self.options(mode, min_confidence, align, threads)
        return as_dataframe(protein_rows(self._annotate(inputs, genes, options)))

    def domains(self, inputs: Any, *, genes: str | None = None, **options: Any) -> pd.DataFrame:
        """The table of `--domains`.

        Args:
            inputs: As for `predict`.
            genes: As for `predict`.
            options: Its other options.
        """
        self.check_domains(checked := self.options(**options))
        return as_dataframe(domain_rows(self._annotate(inputs, genes, checked)))
