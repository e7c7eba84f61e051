"""The profile kernels against plain dynamic programmes."""

import numba
import numpy as np
import pytest
from conftest import rerun, x86
from hypothesis import given
from hypothesis import strategies as st

from famnet.kernels import ungapped, viterbi
from famnet.kernels.viterbi import DD, DM, II, IM, MD, MI, MM


@numba.njit
def plain_viterbi(emissions, t, codes):
    columns, length = len(emissions), len(codes)
    move = np.log2(3 / (length + 3))
    m, i, d = np.full((3, length + 1, columns), -1e9)
    ended = -1e9
    for r in range(1, length + 1):
        begin = max(ended, 0.0) + move + np.log2(2 / (columns * (columns + 1)))
        for k in range(columns):
            came, j = begin, k - 1
            if k:
                came = max(
                    came, m[r - 1, j] + t[j, MM], i[r - 1, j] + t[j, IM], d[r - 1, j] + t[j, DM]
                )
                d[r, k] = max(m[r, j] + t[j, MD], d[r, j] + t[j, DD])
            m[r, k] = came + emissions[k, codes[r - 1]]
            i[r, k] = max(m[r - 1, k] + t[k, MI], i[r - 1, k] + t[k, II])
        ended = max(ended, m[r].max() - 1)
    return ended + move + np.log2(length + 1) - 2 / np.log(2)


def plain_ungapped(emissions, codes):
    columns, length = len(emissions), len(codes)
    row, best = np.zeros(columns), 0
    for code in codes:
        row = np.maximum(np.r_[0, row[:-1]] + emissions[:, code], 0)
        best = min(max(best, row.max()), 85)
    entry = np.log2(2 / (columns * (columns + 1)))
    return best + entry - 1 + 2 * np.log2(3 / (length + 3)) + np.log2(length + 1) - 2 / np.log(2)


def random_profile(columns, rng, deletion=0.7):
    emissions = np.log2(rng.dirichlet([0.3] * 24, columns) * 24 + 0.01)
    transitions = (
        np.log2([0.96, 0.02, 0.02, 0.5, 0.5, 0.3, deletion]) - rng.random((columns, 7)) / 99
    )
    return (np.round(array * viterbi.UNIT) / viterbi.UNIT for array in (emissions, transitions))


def run_kernel(module, kind, log_odds, codes):
    columns, zero = np.array([len(log_odds[0])]), np.zeros(1, np.int64)
    packed = np.empty(module.packed_sizes(columns)[0], kind)
    module.pack(*log_odds, packed)
    sequences = codes.astype(np.uint8), np.array([0, len(codes)])
    return module.score_pairs((packed, zero, columns), sequences, (zero, zero, zero))


def kernel(emissions, transitions, codes):
    bits, spans = run_kernel(viterbi, np.int16, (emissions, transitions), codes)
    return bits[0], spans[0]


@given(
    st.sampled_from([1, 2, 31, 32, 33, 100, 330, 700]),
    st.sampled_from([0.4, 0.97]),
    st.integers(0, 999),
)
def test_kernel_equals_the_plain_programme(columns, deletion, seed):
    rng = np.random.default_rng(seed)
    emissions, transitions = random_profile(columns, rng, deletion)
    consensus, (left, right) = emissions.argmax(1), np.sort(rng.integers(columns + 1, size=2))
    gapped = np.insert(
        np.r_[consensus[:left], consensus[right:], consensus[:40]], left // 2, [1, 2, 3]
    )
    unrelated = rng.integers(24, size=rng.integers(1, 300))
    for codes in gapped, unrelated:
        expected = plain_viterbi(emissions, transitions, codes)
        assert kernel(emissions, transitions, codes)[0] == pytest.approx(expected, abs=0.02)


@given(st.integers(1, 2000), st.integers(0, 999))
def test_ungapped_kernel_equals_the_plain_programme(columns, seed):
    rng = np.random.default_rng(seed)
    emissions = np.round(next(random_profile(columns, rng)) * 3) / 3
    # Stretches of 12 residues, on every 11th column, cross each border of lanes and of bands.
    pieces = [emissions[start : start + 12].argmax(1) for start in range(0, columns, 11)]
    for codes in *pieces, rng.integers(24, size=rng.integers(1, 300)), emissions[:99].argmax(1):
        (bits,) = run_kernel(ungapped, np.int8, (emissions,), codes)
        assert bits == pytest.approx(plain_ungapped(emissions, codes), abs=0.001)


@x86
@pytest.mark.parametrize("features", ["+avx,+avx2", "+sse4.1"])
@pytest.mark.parametrize("name", ["kernel", "ungapped_kernel"])
def test_kernel_with_narrower_vectors(name, features):
    test = f"{__file__}::test_{name}_equals_the_plain_programme"
    rerun(test, NUMBA_CPU_NAME="x86-64", NUMBA_CPU_FEATURES=features)


def test_scores_far_beyond_int16_are_right():
    emissions, transitions = random_profile(50, np.random.default_rng(0))
    codes = np.tile(emissions.argmax(1), 2000)
    expected = plain_viterbi(emissions, transitions, codes)
    assert expected > 100_000
    assert kernel(emissions, transitions, codes)[0] == pytest.approx(expected, rel=1e-4)


def test_the_rough_span_finds_the_hit():
    rng = np.random.default_rng(0)
    emissions, transitions = random_profile(150, rng)
    codes = np.r_[rng.integers(20, size=400), emissions.argmax(1), rng.integers(20, size=300)]
    np.testing.assert_allclose(kernel(emissions, transitions, codes)[1], [400, 550], atol=20)
