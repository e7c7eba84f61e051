"""The profile kernels against plain dynamic programmes."""

from functools import partial

import numba
import numpy as np
import pytest
from conftest import rerun, x86
from hypothesis import given
from hypothesis import strategies as st

from famnet.kernels import gapped, ungapped, viterbi
from famnet.kernels.columns import DD, DM, II, IM, MD, MI, MM, STOP, UNIT
from famnet.kernels.forward import forward_scores
from famnet.kernels.striped import ODDS, SCORES
from famnet.search.screen import FORWARD_SLACK

SIZES = st.sampled_from([1, 2, 31, 32, 33, 100, 330, 700])


@numba.njit
def plain_scores(profile, codes, entry, again, loop, summed):
    """The best or the summed score of local alignments; `again` is the cost of a further hit."""
    m, i, d = np.full((3, len(codes) + 1, len(profile)), -1e9)
    ended = -1e9
    for r in range(1, len(codes) + 1):
        begin = plain_join(ended + again, (r - 1) * loop, summed) + entry
        ended += loop
        for k in range(len(profile)):
            came, t = begin, profile[k - 1]
            if k:
                for onward in (
                    m[r - 1, k - 1] + t[MM],
                    i[r - 1, k - 1] + t[IM],
                    d[r - 1, k - 1] + t[DM],
                ):
                    came = plain_join(came, onward, summed)
                d[r, k] = plain_join(m[r, k - 1] + t[MD], d[r, k - 1] + t[DD], summed)
            m[r, k] = came + profile[k, codes[r - 1]]
            i[r, k] = plain_join(m[r - 1, k] + profile[k, MI], i[r - 1, k] + profile[k, II], summed)
            ended = plain_join(ended, m[r, k], summed)
    return ended


@numba.njit
def plain_join(a, b, summed):
    return np.logaddexp2(a, b) if summed else max(a, b)


def random_profile(columns, rng, deletion=0.7, unit=UNIT):
    """Scores in bits that the kernel's unit holds exactly."""
    bits = np.full((columns, 32), -128.0)
    bits[:, :STOP] = np.log2(rng.dirichlet([0.3] * STOP, columns) * STOP + 0.01)
    bits[:, MM:] = (
        np.log2([0.96, 0.02, 0.02, 0.5, 0.5, 0.3, deletion]) - rng.random((columns, 7)) / 99
    )
    return np.round(bits * unit) / unit


def as_library(*profiles):
    columns = np.rint(np.concatenate(profiles) * UNIT).astype(np.int16)
    columns.flags.writeable = False
    return columns, np.cumsum([0, *map(len, profiles)])


def examples(profile, rng):
    """A member with an insertion and a deletion, and an unrelated protein."""
    consensus = profile[:, :STOP].argmax(1)
    left, right = np.sort(rng.integers(len(profile) + 1, size=2))
    member = np.insert(np.r_[consensus[:left], consensus[right:]], left // 2, [1, 2, 3])
    return [
        codes.astype(np.uint8) for codes in (member, rng.integers(STOP, size=rng.integers(1, 300)))
    ]


def domains(profile, codes, odds=ODDS):
    pairs = np.zeros(1, int), np.zeros(1, int), np.array([len(codes)])
    return viterbi.find_domains(as_library(profile), codes.astype(np.uint8), pairs, SCORES, odds)


def entry(profile, length):
    return np.log2(3 / (length + 3) * 2 / (len(profile) * (len(profile) + 1)))


@given(SIZES, st.sampled_from([0.4, 0.97]), st.integers(0, 999))
def test_viterbi_domains_add_up_to_the_plain_score(columns, deletion, seed):
    rng = np.random.default_rng(seed)
    profile = random_profile(columns, rng, deletion)
    for codes in examples(profile, rng):
        found = domains(
            profile, np.r_[codes, codes[:40]], odds=0 * ODDS
        )  # with no correction for bias
        expected = (
            plain_scores(profile, np.r_[codes, codes[:40]], entry(profile, 350), -1, 0, False) - 1
        )
        assert found[:, viterbi.SCORE].sum() / UNIT == pytest.approx(expected, abs=0.02)


@given(SIZES, st.integers(0, 999))
def test_forward_is_close_to_the_plain_sum(columns, seed):
    rng = np.random.default_rng(seed)
    profile = random_profile(columns, rng)
    for codes in examples(profile, rng):
        length, pair = len(codes), (np.zeros(1, int), np.zeros(1, int))
        loop, move = np.log2(length / (length + 3)), np.log2(3 / (length + 3))
        null = length * np.log2(length / (length + 1)) - np.log2(length + 1)
        one_hit, any_hits = (
            plain_scores(profile, codes, entry(profile, length), again, loop, True)
            - 1
            + move
            - null
            for again in (-1e9, -1.0)
        )
        (got,) = forward_scores(as_library(profile), (codes, np.array([0, length])), pair, ODDS)
        # A further hit starts one row late, which loses a little where two hits touch.
        assert max(one_hit - 0.3, any_hits - FORWARD_SLACK) <= got <= any_hits + 0.3


@given(SIZES, st.integers(0, 999))
def test_gapped_windows_equal_the_plain_score(columns, seed):
    rng = np.random.default_rng(seed)
    profile = random_profile(columns, rng, unit=3)
    codes = np.concatenate(examples(profile, rng))
    starts = rng.integers(len(codes), size=70)
    stops = np.minimum(starts + rng.integers(1, 25, 70), len(codes))
    scores = gapped.score_windows(
        *as_library(profile), codes, np.c_[0 * starts, starts, starts, stops].astype(np.int32)
    )
    expected = [
        plain_scores(profile, codes[a:b], 0, -1e9, 0, False)
        for a, b in zip(starts, stops, strict=True)
    ]
    np.testing.assert_allclose(scores / 3, np.clip(expected, 0, 85), atol=1e-6)


@given(st.lists(st.integers(1, 900), min_size=1, max_size=6), st.integers(0, 999))
def test_seeds_are_where_a_plain_ungapped_score_passes_its_bar(sizes, seed):
    rng = np.random.default_rng(seed)
    profiles = [random_profile(size, rng, unit=3) for size in sizes]
    columns, offsets = as_library(*profiles)
    # Stretches of 12 residues, on every 11th column, cross each border of lanes and of bands.
    proteins = [
        p[start : start + 12, :STOP].argmax(1) for p in profiles for start in range(0, len(p), 11)
    ]
    ends = np.cumsum(list(map(len, proteins)))
    segments = np.c_[np.r_[0, ends[:-1]], ends, 1 + 0 * ends, rng.integers(20, size=len(ends))]
    bars = rng.integers(70, 100, len(sizes))
    spans = np.c_[range(len(sizes)), offsets[:-1], offsets[1:]]
    bands = ungapped.pack_bands(columns, spans, (bars - 128).astype(np.int8))
    seeds = set(
        ungapped.find_seeds(*bands, np.concatenate(proteins).astype(np.uint8), segments).tolist()
    )
    expected = set()
    for number, profile in enumerate(profiles):
        for row, codes in enumerate(proteins):
            cells, best = np.zeros(len(profile)), 0
            for code in codes:
                cells = np.maximum(np.r_[0, cells[:-1]] + np.rint(3 * profile[:, code]), 0)
                best = max(best, cells.max())
            expected |= {number << 32 | row} if best > bars[number] + segments[row, 3] else set()
    assert expected <= seeds and len(seeds - expected) < len(
        sizes
    )  # a match can run on into the next


@x86
@pytest.mark.parametrize("features", ["+avx,+avx2", "+ssse3,+sse4.1", "+sse2"])
def test_with_narrower_vectors(features):
    chosen = "windows" if features == "+sse2" else "plain"  # SSE2 has no byte shuffle
    rerun(__file__, "-k", chosen, NUMBA_CPU_NAME="x86-64", NUMBA_CPU_FEATURES=features)


def test_each_repeat_of_a_protein_far_beyond_int16_is_a_domain():
    profile = random_profile(50, np.random.default_rng(0))
    found = domains(profile, np.tile(profile[:, :STOP].argmax(1), 2000))
    assert found[:, viterbi.START].tolist() == list(range(0, 100_000, 50))
    assert np.ptp(found[:, viterbi.SCORE]) == 0 and found[:, viterbi.SCORE].sum() > 100_000 * UNIT


def test_the_trace_follows_gaps_and_joins_the_pieces_of_a_domain():
    rng = np.random.default_rng(0)
    profile = random_profile(200, rng)
    best, noise = profile[:, :STOP].argmax(1), partial(np.full, fill_value=STOP)
    codes = np.r_[
        noise(400),
        best[10:50],
        best[57:100],
        1,
        1,
        best[100:140],
        noise(150),
        best[150:190],
        noise(30),
    ]
    ((_, *place, _),) = domains(profile, codes)
    assert place == [400, len(codes) - 30, 10, 190, 170]
