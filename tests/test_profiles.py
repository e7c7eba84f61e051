"""Profiles against HMMER's own programs, and the kernels against plain programmes."""

import shutil
import subprocess

import numba
import numpy as np
import pandas as pd
import pytest
from conftest import fasta
from hypothesis import given
from hypothesis import strategies as st
from test_scan import rerun, x86

from famnet.kernels import ungapped, viterbi
from famnet.kernels.viterbi import DD, DM, II, IM, MD, MI, MM
from famnet.model.stages import build_profiles
from famnet.model.training_set import TrainingSet
from famnet.profiles.align import align
from famnet.profiles.build import Members, build
from famnet.profiles.hmmer import UNFILTERED, Search
from famnet.profiles.library import Library
from famnet.profiles.matches import no_matches
from famnet.profiles.settings import ProfileSettings
from famnet.sequences.packed import Packed
from famnet.sequences.variation import mutated
from famnet.sources.tables import Dataset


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
@pytest.mark.parametrize("features", ["+avx,+avx2"])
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


def library_of(built):
    return Library.of([own.final for own in built], [own.columns for own in built])


def members(demo, family):
    rows = demo.sequence[demo.family == family][:15].tolist()
    return Members(family, rows, False, [False] * len(rows))


@pytest.fixture(scope="module")
def built(demo):
    return [build(members(demo, family), "kalign") for family in ("TrpRS", "TyrRS", "HisRS")]


@pytest.mark.skipif(not shutil.which("hmmsearch"), reason="needs HMMER")
def test_building_and_searching_equal_hmmers_programs(tmp_path, demo, built, queries):
    for family in "TrpRS", "TyrRS", "HisRS":
        (tmp_path / "a.afa").write_text(
            fasta(enumerate(align(members(demo, family).rows, "kalign")))
        )
        subprocess.run(
            ["hmmbuild", "--amino", "-n", family, "a.hmm", "a.afa"], cwd=tmp_path, check=True
        )
        with (tmp_path / "all.hmm").open("a") as file:
            file.write((tmp_path / "a.hmm").read_text())
    (tmp_path / "q.faa").write_text(fasta(enumerate(queries.sequence)))
    command = ["hmmsearch", "-Z", "3", "-E", "1e-5", "--tblout", "hits", "all.hmm", "q.faa"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    theirs = [
        line.split() for line in (tmp_path / "hits").read_text().splitlines() if line[0] != "#"
    ]
    ours = library_of(built).search(Packed.of(queries.sequence))
    assert len(theirs) == (ours["evalue"] < 1e-5).sum() > 9
    for row, _, family, _, evalue, bits, *_ in theirs:
        own = ours[int(row)]
        (hit,) = own[own["family"] == ["TrpRS", "TyrRS", "HisRS"].index(family)]
        assert hit["bits"] == pytest.approx(float(bits), abs=0.11)
        assert np.log(hit["evalue"]) == pytest.approx(np.log(float(evalue)), abs=0.2)


@pytest.mark.parametrize("length", [3, 12, 40, 1000])
@pytest.mark.parametrize("p_value", [0.02, 1e-4, 1.0])
def test_the_screen_keeps_all_that_hmmers_first_filter_keeps(demo, length, p_value):
    """With the later filters off, HMMER reports what passes its first one."""
    rows = members(demo, "TrpRS").rows
    built = [
        build(Members("a", [row[:columns] for row in rows], False, []), "kalign")
        for columns in (8, 40, 200)
    ]
    library = library_of(built)
    sequences = Packed.of(demo.sequence[::3].str[:length] + "XBZJ"[: length // 10])
    filters = UNFILTERED | {"F1": p_value}
    search, everyone = Search(sequences, 3, **filters), np.arange(len(sequences))
    expected = {
        (row, *match[:3:2])
        for family in range(3)
        for row, match in search.hits(
            family, library.hmm(family).to_profile().to_optimized(), everyone
        ).items()
    }
    hits = library.search(sequences, **filters)
    found = hits["family"] >= 0
    assert expected or (length, p_value) < (12, 1)
    assert (
        set(zip(found.nonzero()[0], *(hits[k][found] for k in ("family", "bits")), strict=True))
        == expected
    )


def test_viterbi_scores_follow_hmmers(built, queries):
    library, sequences = library_of(built), Packed.of(queries.sequence)
    hits = library.search(sequences)[:, 0]
    rows = np.flatnonzero(hits["bits"] > 50)
    own = library.correct(sequences, rows, library.score(sequences, rows, hits[rows]))
    assert len(rows) >= 9
    shortfall = hits["bits"][rows] - own["bits"]  # of the best path against the sum of all
    assert shortfall.min() > 0 and 5 < np.median(shortfall) < 15
    assert np.corrcoef(own["bits"], hits["bits"][rows])[0, 1] > 0.995


def test_viterbi_evalues_are_about_right_on_random_sequences(built):
    from famnet.sequences.alphabet import BACKGROUND

    codes = np.random.default_rng(0).choice(20, 3000 * 300, p=BACKGROUND).astype(np.uint8)
    library = library_of(built)
    sequences = Packed(codes, np.arange(3001) * 300)
    rows = np.arange(3000)
    matches = no_matches(3000)
    matches["family"] = rows % 3
    evalues = library.correct(sequences, rows, library.score(sequences, rows, matches))["evalue"]
    assert 0.025 < (evalues / 3 < 0.05).mean() < 0.1


@pytest.mark.parametrize("aligner", ["kalign", "muscle"])
def test_aligners_keep_each_sequence_in_its_place(demo, aligner):
    if aligner == "muscle" and not shutil.which("muscle3"):
        pytest.skip("needs MUSCLE 3.8")
    sequences = [*members(demo, "TrpRS").rows[:6], "MXBZ"]
    rows = align(sequences, aligner)
    assert len(set(map(len, rows))) == 1 and [row.replace("-", "") for row in rows] == sequences


def training_set(sequences, families):
    proteins = pd.DataFrame({"id": "x", "family": families, "sequence": sequences})
    return TrainingSet.of(Dataset(proteins, proteins[["family"]].drop_duplicates()), 0)


def test_families_of_one_and_of_ten_thousand(three):
    copies = Packed.of([three["his"][:100]] * 10_000)
    copies = mutated(copies, np.full(10_000, 0.3), np.random.default_rng(0))
    data = training_set([three["trp"], *map(copies.text, range(10_000))], ["a"] + ["b"] * 10_000)
    profiles = build_profiles(data, ProfileSettings(), 1)
    hits = library_of([p for _, p in profiles.iterrows()]).search(
        Packed.of([three["trp"], three["his"]])
    )
    assert hits["family"][:, 0].tolist() == [0, 1] and hits["bits"][:, 0].min() > 80


@pytest.mark.parametrize(
    "rows", [["M"], ["XXXX", "XX"], ["AC------", "--DE----", "----FG--", "------HI"]]
)
def test_odd_families_get_a_profile(rows):
    held_out = [row > 0 for row in range(len(rows))]
    built = build(Members("odd / name", rows, "-" in rows[0], held_out), "kalign")
    assert library_of([built]).hmm(0).M == built.columns > 0


def test_the_trial_profile_never_saw_the_validation_proteins():
    rows = ["ACDEFGHIKL"] * 3 + ["WWWWWWWWWW"] * 5
    built = build(Members("a", rows, True, [False] * 3 + [True] * 5), "kalign")
    trial = Library(built.trial, [len(built.trial)], [built.trial_columns]).hmm(0)
    assert (trial.nseq, trial.consensus.upper()) == (3, "ACDEFGHIKL")
    final = library_of([built]).hmm(0)
    assert final.nseq == 8 and trial.evalue_parameters == final.evalue_parameters
