"""Annotating with an HMM library, by the rule that comes with it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.inputs import TYPICAL_LENGTH, in_chunks
from famnet.annotation.rows import Verdicts
from famnet.hmm.hmm_files import library_files
from famnet.hmm.library_cache import open_library
from famnet.hmm.library_rules import read_clans, read_thresholds
from famnet.search.digital import digital, search_profile
from famnet.search.engine import chunk_residues, screen_for, search_chunks
from famnet.search.matches import MATCH, hmmer_match, no_matches
from famnet.search.screen import Pairs, forward_bits
from famnet.sequences.alphabet import HMMER_ENCODE
from famnet.sequences.records import TEXT, sequences_of
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.progress import log
from famnet.support.threads import usable_threads

MAX_EVALUE = 1e-5  # for a profile with no cut-off; Z is the number of profiles
DOMAIN_EVALUE = 0.01  # for the domains of a hit that is judged by its whole score
PRINTED = 0.05  # KofamScan compares the score as HMMER prints it, with one decimal
RULES = "GA cut-offs", "TC cut-offs", f"e-value <= {MAX_EVALUE:g}", "KofamScan's thresholds"
GATHERING, TRUSTED, EVALUE, THRESHOLDS = range(len(RULES))
REFUSED = "no profile reaches its cut-off"


class LibraryAnnotator(Annotator):
    """A profile's name is its family. Profiles that share a name are one family."""

    def __init__(
        self, path: Path, thresholds: StrPath | None = None, clans: StrPath | None = None
    ) -> None:
        self.name, self.about = str(path), list[tuple[str, str]]()
        self._thresholds = read_thresholds(thresholds) if thresholds else {}
        self._clans = read_clans(clans) if clans else None
        files = library_files(path)
        self.library = library = open_library(path, files)
        self.files = [path, *files, *(Path(file) for file in (thresholds, clans) if file)]
        profiles = pd.DataFrame(library.labels, columns=["family", "accession", "description"])
        self._family_of = pd.factorize(profiles.family)[0]
        self._set_cutoffs(profiles.family.tolist(), thresholds)
        if self._thresholds:
            definitions = profiles.family.map(
                {k: v.definition or None for k, v in self._thresholds.items()}
            )
            profiles["description"] = definitions.fillna(profiles.description)
        profiles["group"] = (
            profiles.family.map(self._clans.clan if self._clans else {}).astype(object).fillna("")
        )
        if clans and not profiles.family.isin(self._clans.clan if self._clans else []).any():
            log.warning(f"{clans} gives none of these profiles a clan")
        profiles = profiles.assign(group_description="", columns=library.lengths)
        self.families = profiles.drop_duplicates("family", ignore_index=True)

    def _set_cutoffs(self, names: list[str], thresholds: StrPath | None) -> None:
        """Each profile's rule, and its cut-offs for a sequence and for a domain."""
        gathering, trusted = self.library.index["gathering"], self.library.index["trusted"]
        self._rules = np.select(
            [np.isfinite(gathering[:, 0]), np.isfinite(trusted[:, 0])], [GATHERING, TRUSTED], EVALUE
        )
        by_evalue = np.nan_to_num(forward_bits(self.library, MAX_EVALUE / len(self.library)))
        self.cutoffs = np.choose(self._rules[:, None], [gathering, trusted, by_evalue[:, None]])
        if thresholds:
            if missing := [name for name in names if name not in self._thresholds]:
                raise FamnetError(
                    f"{thresholds} lacks {len(missing):,} of the profiles, such as {missing[0]}"
                )
            self._rules[:] = THRESHOLDS
            self.cutoffs[:] = [[self._thresholds[name].bits - PRINTED] for name in names]

    def options(
        self,
        mode: str | None = None,
        min_confidence: float | None = None,
        align: bool = False,
        threads: int | None = None,
    ) -> Options:
        if mode is not None or min_confidence is not None:
            raise FamnetError("an HMM library has no mode and no confidence: its cut-offs decide")
        return Options(None, None, True, usable_threads(threads))

    def rule(self, options: Options | None = None) -> str:
        counts = Counter(self._rules.tolist())
        parts = [
            RULES[rule] + f" for {count:,} profiles" * (len(counts) > 1)
            for rule, count in sorted(counts.items())
        ]
        return ", ".join(parts + ["pfam_scan's rule for clans"] * bool(self._clans))

    def facts(self) -> list[tuple[str, str]]:
        size = f"{len(self.library):,} profiles with {self.library.offsets[-1]:,} columns"
        return [("Library", size), ("Decided by", self.rule()), *self.about]

    def _accepted(self, number: int, hit: Any) -> tuple[Any, list[Any]]:
        """What the profile's rule judges (the hit or a domain), and the domains that count."""
        (sequence_bits, domain_bits), best = self.cutoffs[number], hit.best_domain
        if self._rules[number] == THRESHOLDS:
            threshold = self._thresholds[self.library.labels[number][0]]
            if threshold.by_domain:
                return best, [d for d in hit.domains if round(d.score, 1) >= threshold.bits]
            passes = round(hit.score, 1) >= threshold.bits
        elif self._rules[number] == EVALUE:
            passes = hit.evalue <= MAX_EVALUE
        else:
            return hit, [
                d for d in hit.domains if hit.score >= sequence_bits and d.score >= domain_bits
            ]
        return hit, [
            d
            for d in hit.domains
            if passes and (d.i_evalue <= DOMAIN_EVALUE or d.score == best.score)
        ]

    def _domains(self, records: pa.Table, pairs: Pairs) -> list[tuple]:
        """Each accepted domain's MATCH, with the score and e-value of its whole hit."""
        rows, found = np.unique(pairs.rows), []
        texts, stops = (records[name].take(rows).to_pylist() for name in ("sequence", "stop"))
        sequences = {
            row: digital(row, text + "*" * bool(stop))
            for row, text, stop in zip(rows.tolist(), texts, stops, strict=True)
        }
        for number, candidates in pairs.by_profile():
            targets = [sequences[row] for row in candidates.tolist()]
            for hit in search_profile(
                self.library.hmm(number), targets, Z=len(self.library), E=math.inf
            ):
                judged, domains = self._accepted(number, hit)
                whole = judged.score, hit.evalue if judged is hit else judged.i_evalue
                found += [
                    (hmmer_match(int(hit.name), self._family_of[number], number, d), *whole)
                    for d in domains
                ]
        return found

    def _outside_clan_overlaps(self, domains: np.ndarray) -> np.ndarray:
        """pfam_scan's rule: of two domains of one clan that overlap, the better stays."""
        assert self._clans
        names, kept = self.families.family.tolist(), np.ones(len(domains), bool)
        printed = np.array([float(f"{evalue:.2g}") for evalue in domains["evalue"].tolist()])
        order = np.lexsort((-domains["bits"], printed, domains["row"]))
        taken = defaultdict[tuple, list](list)
        for k, (row, family, start, stop) in zip(
            order, domains[["row", "family", "start", "stop"]][order].tolist(), strict=True
        ):
            if clan := self._clans.clan.get(name := names[family]):
                kept[k] = not any(
                    start < end
                    and begin < stop
                    and frozenset([name, other]) not in self._clans.nested
                    for other, begin, end in taken[row, clan]
                )
                taken[row, clan] += [(name, start, stop)] * bool(kept[k])
        return kept

    def _decide(self, count: int, found: list[tuple]) -> Verdicts:
        """The call is the family whose hit scores most, with the place of its best domain."""
        hits = np.array(found, [("domain", MATCH), ("bits", "f4"), ("evalue", "f8")])
        if self._clans:
            hits = hits[self._outside_clan_overlaps(hits["domain"])]
        hits = hits[np.lexsort((-hits["domain"]["bits"], -hits["bits"], hits["domain"]["row"]))]
        rows, firsts = np.unique(hits["domain"]["row"], return_index=True)
        best = no_matches(count)
        best[rows] = hits["domain"][firsts]
        best["bits"][rows], best["evalue"][rows] = hits["bits"][firsts], hits["evalue"][firsts]
        assigned = best["family"] >= 0
        reasons = pc.if_else(assigned, None, pa.scalar(REFUSED, TEXT))
        return Verdicts(best, np.full(count, np.nan), assigned, reasons, hits["domain"])

    def _verdicts(
        self, records: Iterable[pa.Table], options: Options
    ) -> Iterator[tuple[pa.Table, Verdicts]]:
        screen = screen_for(self.library, self.cutoffs[:, 0], options.threads)
        chunks = in_chunks(records, chunk_residues(screen, options.threads) // TYPICAL_LENGTH, 1)
        encoded = ((chunk, sequences_of(chunk, HMMER_ENCODE)) for chunk in chunks)
        for chunk, parts in search_chunks(screen, encoded, self._domains, options.threads):
            yield chunk, self._decide(len(chunk), list(chain(*parts)))
