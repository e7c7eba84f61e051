"""The domains that given profiles find in given proteins: by Viterbi, and exactly by HMMER."""

from functools import cache
from typing import Any

import numpy as np

from famnet.hmm.library import Library, background_frequencies, column_scores
from famnet.kernels import viterbi
from famnet.kernels.columns import UNIT, flank_bits
from famnet.kernels.striped import ODDS, SCORES
from famnet.search.digital import digital, search_profile
from famnet.search.matches import HMMER, MATCH, VITERBI, hmmer_match, no_matches
from famnet.sequences import alphabet
from famnet.sequences.cleaning import MAX_LENGTH
from famnet.sequences.packed import Packed

UNFILTERED = {"F1": 1.0, "F2": 1.0, "F3": 1.0, "bias_filter": False, "E": np.inf}
# HMMER takes 24 bytes for each cell, so it gets only a match's surroundings in a larger pair.
MOST_CELLS = 6_000_000
SURROUNDINGS = 100  # residues
# BLAST's gap costs for BLOSUM62 are 5.5 bits to open and 0.5 to extend; these are in that range.
PAIRWISE_TRANSITIONS = 0.96, 0.02, 0.02, 0.4, 0.6, 0.4, 0.6


def _domains(
    arrays: tuple, sequences: Packed, profiles: np.ndarray, rows: np.ndarray, low: Any, high: Any
) -> np.ndarray:
    starts = sequences.offsets[rows] + np.clip(low, 0, sequences.lengths[rows])
    stops = sequences.offsets[rows] + np.clip(high, 0, sequences.lengths[rows])
    order = np.argsort(profiles, kind="stable")  # a profile is packed once for all of its pairs
    pairs = profiles[order].astype(np.int64), starts[order], stops[order]
    found = viterbi.find_domains(arrays, sequences.codes, pairs, SCORES, ODDS)
    matches, pair = no_matches(len(found)), order[found[:, viterbi.PAIR]]
    matches["row"], matches["family"], matches["evidence"] = rows[pair], profiles[pair], VITERBI
    matches["profile"] = matches["family"]
    matches["start"], matches["stop"] = (
        found[:, [viterbi.START, viterbi.END]].T - sequences.offsets[rows[pair]]
    )
    matches["hmm_start"], matches["hmm_stop"] = found[:, [viterbi.FIRST, viterbi.LAST]].T
    matches["coverage"] = found[:, viterbi.COVERED] / np.diff(arrays[1])[profiles[pair]]
    # The kernel has charged for entering and ending; the flanks and the null model remain.
    rest = flank_bits.py_func(viterbi.USUAL_LENGTH) + 1 - np.log2(3 / (viterbi.USUAL_LENGTH + 3))
    matches["bits"] = found[:, viterbi.SCORE] / UNIT + rest
    return matches


def viterbi_domains(
    library: Library,
    sequences: Packed,
    profiles: np.ndarray,
    rows: np.ndarray,
    low: Any = 0,
    high: Any = MAX_LENGTH,
) -> np.ndarray:
    """A MATCH for each domain of `profiles[i]` in residues `low[i]:high[i]` of protein `rows[i]`.

    Its `family` is the profile's number. Its bits do not depend on the length of its protein,
    but its e-value does.
    """
    matches = _domains((library.columns, library.offsets), sequences, profiles, rows, low, high)
    location, slope = library.index["viterbi"][matches["profile"]].T
    bits = matches["bits"] - np.log2(sequences.lengths[matches["row"]] / viterbi.USUAL_LENGTH)
    matches["evalue"] = -np.expm1(-np.exp(np.minimum(slope * (location - bits), 50))) * len(library)
    return matches


def all_viterbi_domains(library: Library, sequences: Packed) -> np.ndarray:
    """`viterbi_domains` of every profile in every protein."""
    profiles, rows = np.divmod(np.arange(len(library) * len(sequences)), len(sequences))
    return viterbi_domains(library, sequences, profiles, rows)


@cache
def _residue_columns() -> np.ndarray:
    """For each letter, the column of a profile that is built from one sequence with BLOSUM62."""
    odds = background_frequencies() * 2 ** (
        alphabet.one_hot()[:, : alphabet.UNKNOWN] @ alphabet.blosum62() / 2
    )
    return column_scores(
        odds / odds.sum(1, keepdims=True), np.tile(PAIRWISE_TRANSITIONS, (len(odds), 1))
    )


def pairwise_domains(
    probes: Packed, sequences: Packed, numbers: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """As `viterbi_domains`, with the sequences `probes[numbers[i]]` in place of profiles."""
    columns = _residue_columns()[probes.codes]
    columns.flags.writeable = False  # like a library's, so that the kernel compiles once
    return _domains((columns, probes.offsets), sequences, numbers, rows, 0, MAX_LENGTH)


def strongest(matches: np.ndarray, *keys: str) -> np.ndarray:
    """The best match for each value of the fields `keys`, sorted by those."""
    matches = matches[np.lexsort([-matches["bits"], *(matches[key] for key in reversed(keys))])]
    return matches[np.any([np.diff(matches[key], prepend=-1) != 0 for key in keys], 0)]


def _realigned(match: np.void, hit: Any, offset: int, whole: bool) -> tuple:
    """A match with the place of those of HMMER's domains that lie on it."""
    row, family, start, stop = (int(match[key]) for key in ("row", "family", "start", "stop"))

    def shared(domain: Any) -> float:
        first, last = domain.alignment.target_from - 1 + offset, domain.alignment.target_to + offset
        return (min(last, stop) - max(first, start)) / min(last - first, stop - start)

    best = max(hit.domains, key=lambda domain: (shared(domain) > 0.5, domain.score))
    parts = [
        d for d in hit.domains if d.env_from == best.env_from or (shared(d) > 0.5 and d.score > 0)
    ]
    pieces = np.array([hmmer_match(row, family, match["profile"], part) for part in parts], MATCH)
    covered = np.zeros(best.alignment.hmm_length, bool)
    for first, last in pieces[["hmm_start", "hmm_stop"]].tolist():
        covered[first:last] = True
    scores = (
        (hit.score, hit.evalue)
        if whole
        else (min(pieces["bits"].sum(), max(hit.score, best.score)), best.i_evalue)
    )
    places = (
        pieces["start"][0] + offset,
        pieces["stop"][-1] + offset,
        pieces["hmm_start"].min(),
        pieces["hmm_stop"].max(),
    )
    return row, family, match["profile"], *scores, *places, covered.mean(), HMMER


def hmmer_domains(
    library: Library, sequences: Packed, matches: np.ndarray, whole: bool, **filters: Any
) -> np.ndarray:
    """`matches` with HMMER's scores and coordinates, wherever HMMER finds a domain.

    With `whole`, a score is that of the whole protein, as `hmmsearch` reports it.
    """
    aligned = matches.copy()
    for profile in np.unique(matches["profile"]).tolist():
        targets, offsets = [], {}
        for k in np.flatnonzero(matches["profile"] == profile).tolist():
            text, offsets[k] = sequences.text(matches["row"][k]), 0
            if not whole or len(text) * library.lengths[profile] > MOST_CELLS:
                offsets[k] = max(int(matches["start"][k]) - SURROUNDINGS, 0)
                text = text[offsets[k] : matches["stop"][k] + SURROUNDINGS]
            targets.append(digital(k, text))
        for hit in search_profile(
            library.hmm(profile), targets, Z=len(library), **filters
        ).reported:
            k = int(hit.name)
            aligned[k] = _realigned(matches[k], hit, offsets[k], whole)
    return aligned
