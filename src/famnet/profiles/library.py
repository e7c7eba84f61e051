"""A model's profiles. Each is unpacked when first needed, so opening thousands costs nothing."""

from collections.abc import Sequence
from io import BytesIO
from itertools import chain, pairwise
from threading import Lock
from typing import Any

import numpy as np

from famnet.kernels import viterbi
from famnet.sequences import alphabet
from famnet.sequences.packed import Packed

# A protein's match to a family. `start:stop` counts from 0, and is rough until HMMER has aligned.
MATCH = np.dtype([
    ("family", "i4"), ("log_p", "f4"), ("bits", "f4"), ("evalue", "f8"),
    ("start", "i4"), ("stop", "i4"), ("coverage", "f4"), ("evidence", "i1"),
])  # fmt: skip
NONE, NETWORK, VITERBI, HMMER, DIAMOND = range(5)
EVIDENCE_NAMES = None, "network", "viterbi", "hmmer", "diamond"
BIAS_PRIOR_BITS = 8  # as in HMMER, a biased composition is taken to be 256 times less likely
UNFILTERED = {"F1": 1.0, "F2": 1.0, "F3": 1.0, "bias_filter": False, "E": np.inf, "domE": np.inf}


def no_matches(shape: int | tuple[int, ...]) -> np.ndarray:
    return np.full(shape, np.array((-1, 0, -np.inf, np.nan, 0, 0, np.nan, NONE), MATCH))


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


class Library:
    """`data` holds binary HMMs of `sizes` bytes and `columns` columns, in family order."""

    def __init__(self, data: Any, sizes: Sequence[int], columns: Sequence[int]) -> None:
        from pyhmmer import easel, plan7

        self._amino = easel.Alphabet.amino()
        self._background = plan7.Background(self._amino)
        self._data, self._data_at = data, np.cumsum([0, *sizes])
        self.columns = np.array(columns, np.int64)
        self._optimised: dict[int, Any] = {}
        self._packed_at = np.cumsum([0, *viterbi.packed_sizes(self.columns)])
        spare = np.empty(self._packed_at[-1] + 32, np.int16)  # untouched pages take no memory
        self._packed = spare[-spare.ctypes.data % 64 // 2 :]
        self._gumbel = np.full((len(self), 2), np.nan)
        self._lock = Lock()

    @classmethod
    def of(cls, hmms: Sequence[bytes], columns: Sequence[int]) -> "Library":
        return cls(b"".join(hmms), list(map(len, hmms)), columns)

    def __len__(self) -> int:
        return len(self.columns)

    def hmm(self, family: int) -> Any:
        from pyhmmer import plan7

        own = self._data[self._data_at[family] : self._data_at[family + 1]]
        with plan7.HMMFile(BytesIO(own), alphabet=self._amino) as file:
            return file.read()

    def log_odds(self, hmm: Any) -> tuple[np.ndarray, np.ndarray]:
        """Emissions and transitions in bits. X, B, Z and J score as their residues' mean."""
        background = np.asarray(self._background.residue_frequencies)
        shares = alphabet.one_hot()[:, : alphabet.UNKNOWN]
        shares[alphabet.UNKNOWN] = 1
        shares *= background
        emissions = np.log2(np.asarray(hmm.match_emissions)[1:] / background)
        transitions = np.log2(np.maximum(np.asarray(hmm.transition_probabilities)[1:], 1e-38))
        return np.einsum("cr,lr->cl", emissions, shares / shares.sum(1, keepdims=True)), transitions

    def _unpack(self, families: np.ndarray) -> None:
        with self._lock:
            for family in np.unique(families[np.isnan(self._gumbel[families, 0])]):
                hmm, (start, stop) = self.hmm(family), self._packed_at[family : family + 2]
                if self.columns[family] != hmm.M:  # the kernel trusts this size
                    raise ValueError(f"profile {hmm.name} does not match the model's index")
                viterbi.pack(*self.log_odds(hmm), self._packed[start:stop])
                self._gumbel[family] = hmm.evalue_parameters.v_mu, hmm.evalue_parameters.v_lambda

    def _viterbi(
        self, sequences: Packed, rows: np.ndarray, families: np.ndarray, gapped: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        self._unpack(families)
        profiles = self._packed, self._packed_at, self.columns
        pairs = families.astype(np.int64), rows.astype(np.int64)
        return viterbi.score_pairs(profiles, (sequences.codes, sequences.offsets), *pairs, gapped)

    def ungapped(self, sequences: Packed, rows: np.ndarray, families: np.ndarray) -> np.ndarray:
        """The bits of the best ungapped stretch of sequence `rows[i]` against `families[i, k]`."""
        pairs = np.repeat(rows, families.shape[1]), families.ravel()
        return self._viterbi(sequences, *pairs, gapped=False)[0].reshape(families.shape)

    def score(self, sequences: Packed, rows: np.ndarray, matches: np.ndarray) -> np.ndarray:
        """`matches[i]` with the Viterbi score of sequence `rows[i]`, not yet corrected."""
        scored = matches.copy()
        scored["bits"], spans = self._viterbi(sequences, rows, matches["family"])
        scored["start"], scored["stop"], scored["evidence"] = *spans.T, VITERBI
        return scored

    def correct(self, sequences: Packed, rows: np.ndarray, matches: np.ndarray) -> np.ndarray:
        """Take off what composition alone scores, as the reversed protein shows; add e-values."""
        backward = sequences.take(rows).backward()
        reversed_bits = self._viterbi(backward, np.arange(len(rows)), matches["family"])[0]
        corrected = matches.copy()
        corrected["bits"] -= np.logaddexp2(0, reversed_bits - BIAS_PRIOR_BITS)
        location, slope = self._gumbel[matches["family"]].T
        exceeding = np.exp(np.minimum(-slope * (corrected["bits"] - location), 50))
        corrected["evalue"] = -np.expm1(-exceeding) * len(self)
        return corrected

    def _digital(self, sequences: Packed, rows: np.ndarray) -> Any:
        from pyhmmer import easel

        texts = (
            easel.TextSequence(name=str(k), sequence=sequences.text(i)) for k, i in enumerate(rows)
        )
        return easel.DigitalSequenceBlock(self._amino, (t.digitize(self._amino) for t in texts))

    def _pipeline(self, **options: Any) -> Any:
        from pyhmmer import plan7

        return plan7.Pipeline(self._amino, Z=len(self), domZ=1, **options)

    def _hits(self, pipeline: Any, family: int, block: Any) -> list[tuple[int, tuple]]:
        """(place in the block, MATCH) for each hit."""
        if family not in self._optimised:
            self._optimised[family] = self.hmm(family).to_profile(self._background).to_optimized()
        # A search sets the profile's length model, so threads cannot share one.
        hits = pipeline.search_hmm(self._optimised[family].copy(), block)
        pipeline.clear()
        found = []
        for hit in hits.reported:
            start, stop, columns = _best_chain(hit)
            share = columns / self.columns[family]
            found.append(
                (int(hit.name), (family, 0, hit.score, hit.evalue, start, stop, share, HMMER))
            )
        return found

    def align(self, sequences: Packed, rows: np.ndarray, matches: np.ndarray) -> np.ndarray:
        """`matches` with HMMER's scores and coordinates, wherever HMMER finds a domain."""
        aligned, wanted = matches.copy(), matches["evidence"] != HMMER
        pipeline = self._pipeline(**UNFILTERED)
        for family in np.unique(matches["family"][wanted]):
            own = np.flatnonzero(wanted & (matches["family"] == family))
            for place, match in self._hits(pipeline, family, self._digital(sequences, rows[own])):
                aligned[own[place]] = match
        aligned["log_p"] = matches["log_p"]
        return aligned

    def search(self, sequences: Packed, **filters: Any) -> np.ndarray:
        """Every profile through HMMER's pipeline: [sequence, its hits by falling score]."""
        pipeline = self._pipeline(**filters)
        block = self._digital(sequences, np.arange(len(sequences)))
        found: list[list[tuple]] = [[] for _ in range(len(sequences))]
        for family in range(len(self)):
            for row, match in self._hits(pipeline, family, block):
                found[row].append(match)
        matches = no_matches((len(found), max([1, *map(len, found)])))
        for row, hits in enumerate(found):
            matches[row, : len(hits)] = sorted(hits, key=lambda match: -match[2])
        return matches
