"""Searching, against HMMER's programs."""

import shutil
import subprocess

import numpy as np
import pytest
from conftest import fasta

from famnet.hmm.align import align
from famnet.hmm.build import FamilyMembers, build
from famnet.hmm.library import Library
from famnet.search.hmmer import UNFILTERED, Search
from famnet.search.matches import no_matches
from famnet.search.scores import ProfileSearch
from famnet.sequences.packed import Packed


def library_of(built):
    return ProfileSearch(Library.of([p.final for p in built], [p.columns for p in built]))


def members(demo, family):
    rows = demo.sequence[demo.family == family][:15].tolist()
    return FamilyMembers(family, rows, False, [False] * len(rows))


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
        subset = ours[int(row)]
        (hit,) = subset[subset["family"] == ["TrpRS", "TyrRS", "HisRS"].index(family)]
        assert hit["bits"] == pytest.approx(float(bits), abs=0.11)
        assert np.log(hit["evalue"]) == pytest.approx(np.log(float(evalue)), abs=0.2)


@pytest.mark.parametrize(
    ("length", "p_value"),
    [(3, 1), (12, 1), (25, 0.02), (40, 0.02), (100, 1e-4), (1000, 0.02), (1000, 1e-4)],
)
def test_the_screen_keeps_all_that_hmmers_first_filter_keeps(demo, length, p_value):
    """With the later filters off, HMMER reports what passes its first one."""
    rows = members(demo, "TrpRS").rows
    built = [
        build(FamilyMembers("a", [row[:columns] for row in rows], False, []), "kalign")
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
            family, library.library.hmm(family).to_profile().to_optimized(), everyone
        ).items()
    }
    hits = library.search(sequences, **filters)
    found = hits["family"] >= 0
    assert len(expected) >= 5
    assert (
        set(zip(found.nonzero()[0], *(hits[k][found] for k in ("family", "bits")), strict=True))
        == expected
    )


def test_viterbi_scores_follow_hmmers(built, queries):
    library, sequences = library_of(built), Packed.of(queries.sequence)
    hits = library.search(sequences)[:, 0]
    rows = np.flatnonzero(hits["bits"] > 50)
    subset = library.correct(sequences, rows, library.score(sequences, rows, hits[rows]))
    assert len(rows) >= 9
    shortfall = hits["bits"][rows] - subset["bits"]  # of the best path against the sum of all
    assert shortfall.min() > 0 and 5 < np.median(shortfall) < 15
    assert np.corrcoef(subset["bits"], hits["bits"][rows])[0, 1] > 0.995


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
