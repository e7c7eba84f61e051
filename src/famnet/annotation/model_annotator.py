"""Annotating with a trained model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.inputs import in_chunks
from famnet.annotation.rows import Verdicts
from famnet.methods.base import Calls
from famnet.methods.domain_table import WEAKEST_REGION
from famnet.model.directory import FILES
from famnet.model.limits import RECOVERY
from famnet.model.model import Model
from famnet.model.store import StoredModel
from famnet.search.domains import UNFILTERED, hmmer_domains, strongest, viterbi_domains
from famnet.search.matches import HMMER, NETWORK, no_matches
from famnet.sequences.packed import Packed
from famnet.sequences.records import TEXT, sequences_of
from famnet.support.errors import FamnetError
from famnet.support.threads import ordered_map, usable_threads

COVERAGE = 0.5  # of the profile: a domain that two families share is not a further family
SHARING = 0.9  # a family whose highest confidence is below this says so in its calls
REASONS = [
    "no family matches",
    "the sequence is repetitive",
    "no better than a background protein",
    "the evidence is too weak",
    "the match could be chance",
    "another family fits about as well",
    "it matches only part of the family",
    "it scores far below the family's members",
    "it may belong to a related family that the model lacks",
]


class ModelAnnotator(Annotator):
    """`info` is the content of the model's `model.json`."""

    def __init__(self, path: Path, device: str) -> None:
        self.model = Model(StoredModel.load(path), device)
        self.name, self.info, self.families = str(path), self.model.info, self.model.families
        self.files, self.method = [path, *(path / name for name in FILES)], self.model.method

    def options(
        self,
        mode: str | None = None,
        min_confidence: float | None = None,
        align: bool = False,
        threads: int | None = None,
    ) -> Options:
        if min_confidence is None:
            min_confidence = self.info["confidence"]["threshold"]
        if not (isinstance(min_confidence, int | float) and 0 <= min_confidence <= 1):
            raise FamnetError(
                f"the least confidence must lie between 0 and 1, not {min_confidence!r}"
            )
        if align and not self.method.profile_modes:
            raise FamnetError(f"a {self.info['method']} model has no profiles to align to")
        return Options(self.model.pick_mode(mode), min_confidence, align, usable_threads(threads))

    def rule(self, options: Options) -> str:
        return f"{options.mode}, confidence >= {options.min_confidence:g}, {self.method.device}"

    def facts(self) -> list[tuple[str, str]]:
        return self.model.facts

    def check_domains(self, options: Options) -> None:
        if options.mode not in self.method.profile_modes:
            raise FamnetError(f"only profiles find domains, and the mode {options.mode} uses none")

    @cached_property
    def _sharing_notes(self) -> pa.Array:
        others = defaultdict(list)
        for first, second in (row["families"] for row in self.info["shared"]):
            others[first].append(second)
            others[second].append(first)
        pairs = zip(self.families.family, self.families.ceiling, strict=True)
        return pa.array(
            [
                f"confused with {', '.join(others[name])}, which shares its sequences"
                if ceiling < SHARING
                else None
                for name, ceiling in pairs
            ],
            TEXT,
        )

    def _reasons(
        self, calls: Calls, log_odds: np.ndarray, mode: str, assigned: np.ndarray
    ) -> pa.Array:
        """Why each match was refused, or is in doubt."""
        matches = calls.matches
        features = calls.features
        causes = [
            matches["family"] < 0,
            features["complexity"] < 0,
            (log_odds >= 0)
            & (log_odds < self.model.bars[mode][matches["family"]] + RECOVERY)
            & (self.model.bars[mode][matches["family"]] > 0),
            np.full(len(matches), mode not in self.method.profile_modes),
        ]
        if mode in self.method.profile_modes:
            causes[1] &= matches["bits"] >= WEAKEST_REGION  # a few matched residues have no variety
            causes += [
                matches["bits"] < WEAKEST_REGION,
                features["relative_margin"] < 0.15,
                features["completeness"] < 0.6,
                features["share_of_possible"] < np.log(0.4),
            ]
        numbers = np.argmax([*causes, np.ones(len(matches), bool)], 0)
        sharing = self._sharing_notes.take(pa.array(matches["family"].copy(), mask=log_odds < -2))
        return pc.coalesce(sharing, pa.array(REASONS, TEXT).take(pa.array(numbers, mask=assigned)))

    def decide(self, sequences: Packed, options: Options) -> Verdicts:
        """The verdicts on proteins of at least one residue."""
        mode, least, count = str(options.mode), options.min_confidence or 0, len(sequences)
        calls = self.method.call(sequences, mode)
        matches, log_odds = calls.matches, self.model.log_odds(calls, mode)
        chances = self.model.chances(log_odds, matches["family"], mode)
        confidence = np.floor(chances * 1000) / 1000  # what is printed is what is compared
        accepted = (confidence >= least) & (matches["family"] >= 0)
        accepted[count:] &= (confidence[count:] >= self.info["confidence"]["threshold"]) & (
            calls.features.get("coverage", np.zeros(count))[count:] >= COVERAGE
        )
        # A protein whose best region is refused is called by the best one that is accepted.
        best = np.arange(count)
        rows, firsts = np.unique(matches["row"][accepted], return_index=True)
        best[rows] = np.flatnonzero(accepted)[firsts]
        domains, called = matches[accepted & (mode in self.method.profile_modes)], matches[best]
        if options.align or (mode == "thorough" and self.method.profile_modes):
            called[rows], domains = self._aligned(sequences, called[rows], domains)
        return Verdicts(
            called,
            confidence[best],
            accepted[best],
            self._reasons(calls, log_odds, mode, accepted).take(best),
            domains,
        )

    def _aligned(
        self, sequences: Packed, calls: np.ndarray, domains: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Calls with HMMER's score for the whole protein, and domains with its score for each."""
        components = self.method.components
        alone = np.bincount(domains["row"], minlength=len(sequences)) == 1
        if (calls["evidence"] == NETWORK).any():
            found = viterbi_domains(components.library, sequences, calls["family"], calls["row"])
            calls = strongest(found, "row")
        wanted = calls["evidence"] != HMMER
        calls[wanted] = hmmer_domains(
            components.library, sequences, calls[wanted], True, **UNFILTERED
        )
        single = alone[domains["row"]]
        domains[single] = calls[np.searchsorted(calls["row"], domains["row"][single])]
        domains[~single] = hmmer_domains(
            components.library, sequences, domains[~single], False, **UNFILTERED
        )
        return calls, domains

    def _decide_chunk(self, records: pa.Table, options: Options) -> tuple[pa.Table, Verdicts]:
        sequences, count = sequences_of(records), len(records)
        best = no_matches(count)
        confidence = np.full(count, np.nan)
        assigned = np.zeros(count, bool)
        if not len(valid := np.flatnonzero(sequences.lengths)):
            return records, Verdicts(
                best, confidence, assigned, pa.nulls(count, TEXT), no_matches(0)
            )
        found = self.decide(sequences.take(valid), options)
        best[valid], confidence[valid], assigned[valid] = found[:3]
        found.domains["row"] = valid[found.domains["row"]]
        places = np.minimum(np.searchsorted(valid, np.arange(count)), len(valid) - 1)
        return records, Verdicts(
            best, confidence, assigned, found.reasons.take(places), found.domains
        )

    def _verdicts(
        self, records: Iterable[pa.Table], options: Options
    ) -> Iterator[tuple[pa.Table, Verdicts]]:
        with self.method.using(options.threads) as workers:
            chunks = in_chunks(records, self.method.chunk_size(str(options.mode)), workers)
            yield from ordered_map(partial(self._decide_chunk, options=options), chunks, workers)
