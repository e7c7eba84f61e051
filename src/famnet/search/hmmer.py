"""HMMER's own pipeline, through pyhmmer: exact scores and coordinates, at about 2 ms a hit."""

from itertools import chain, pairwise
from typing import Any

import numpy as np

from famnet.search.matches import HMMER
from famnet.sequences.packed import Packed

UNFILTERED = {"F1": 1.0, "F2": 1.0, "F3": 1.0, "bias_filter": False, "E": np.inf, "domE": np.inf}


def _best_chain(hit: Any) -> tuple[int, int, int]:
    """Start, stop and matched columns of the best domain and the pieces that continue it."""
    domains = list(hit.domains)
    best = max(range(len(domains)), key=lambda k: domains[k].score)
    pieces = [domains[best].alignment]
    for k in chain(range(best + 1, len(domains)), range(best - 1, -1, -1)):
        piece, later = domains[k].alignment, k > best
        left, right = (pieces[-1], piece) if later else (piece, pieces[0])
        shorter = min(left.hmm_to - left.hmm_from, right.hmm_to - right.hmm_from)
        advances = left.hmm_to - right.hmm_from < shorter / 2 and left.hmm_to < right.hmm_to
        near = right.target_from - left.target_to < piece.hmm_length
        if domains[k].score > 10 and advances and near:
            pieces.insert(len(pieces) if later else 0, piece)
    columns = sum(piece.hmm_to - piece.hmm_from + 1 for piece in pieces)
    columns -= sum(max(0, left.hmm_to - right.hmm_from + 1) for left, right in pairwise(pieces))
    return pieces[0].target_from - 1, pieces[-1].target_to, columns


class Search:
    """Some of `sequences` against one profile after another. It belongs to one thread."""

    def __init__(self, sequences: Packed, families: int, **filters: Any) -> None:
        from pyhmmer import easel, plan7

        self._sequences, self._amino = sequences, easel.Alphabet.amino()
        self._pipeline = plan7.Pipeline(self._amino, Z=families, domZ=1, **filters)
        self._digitised: dict[int, Any] = {}

    @property
    def first_filter(self) -> float:
        """The p-value that an ungapped score must reach."""
        return self._pipeline.F1

    def _block(self, rows: np.ndarray) -> Any:
        from pyhmmer import easel

        for row in set(rows.tolist()).difference(self._digitised):
            text = easel.TextSequence(name=str(row), sequence=self._sequences.text(row))
            self._digitised[row] = text.digitize(self._amino)
        return easel.DigitalSequenceBlock(self._amino, [self._digitised[r] for r in rows.tolist()])

    def hits(self, family: int, profile: Any, rows: np.ndarray) -> dict[int, tuple]:
        """A MATCH for each of `rows` that the optimised `profile` finds."""
        # A search sets the profile's length model, so threads cannot share one.
        hits = self._pipeline.search_hmm(profile.copy(), self._block(rows))
        self._pipeline.clear()
        found = {}
        for hit in hits.reported:
            start, stop, columns = _best_chain(hit)
            coverage = columns / profile.M
            found[int(hit.name)] = family, 0, hit.score, hit.evalue, start, stop, coverage, HMMER
        return found
