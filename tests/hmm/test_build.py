"""Aligning families and building their profiles."""

import shutil
import subprocess

import numpy as np
import pytest
from conftest import fasta, needs_hmmer

from famnet.hmm.align import align
from famnet.hmm.build import ProfileSettings, build_profiles
from famnet.hmm.hmm_files import read_profiles
from famnet.hmm.library import binary, read_binary


@pytest.mark.parametrize("aligner", ["kalign", "muscle"])
def test_aligners_keep_each_sequence_in_its_place(demo, aligner):
    if aligner == "muscle" and not shutil.which("muscle3"):
        pytest.skip("needs MUSCLE 3.8")
    sequences = [*demo.sequence[demo.family == "TrpRS"][:6], "MXBZ"]
    rows = align(sequences, aligner)
    assert len(set(map(len, rows))) == 1 and [row.replace("-", "") for row in rows] == sequences


@needs_hmmer
def test_hmmbuilds_rule_gives_hmmbuilds_profile(demo, tmp_path):
    rows = align(demo.sequence[demo.family == "TrpRS"][:15].tolist(), "kalign")
    (tmp_path / "a.afa").write_text(fasta(enumerate(rows)))
    subprocess.run(["hmmbuild", "--amino", "a.hmm", "a.afa"], cwd=tmp_path, check=True)
    (theirs,) = read_profiles(tmp_path / "a.hmm")
    ours, _ = build_profiles("a", rows, [False] * 15, ProfileSettings(profile_rule="hmmbuild"))
    np.testing.assert_allclose(ours.match_emissions, theirs.match_emissions, atol=1e-4)


@pytest.mark.parametrize(
    "rows", [["M"], ["XXXX", "XX--"], ["AC------", "--DE----", "----FG--", "------HI"]]
)
def test_odd_alignments_get_a_profile(rows):
    final, trial = build_profiles(
        "odd / name", rows, [row > 0 for row in range(len(rows))], ProfileSettings()
    )
    assert read_binary(binary(final)).M > 0 and trial.M > 0


def test_the_trial_profile_never_saw_the_validation_proteins():
    final, trial = build_profiles(
        "a", ["ACDEFGHIKL"] * 3 + ["WWWWWWWWWW"] * 5, [False] * 3 + [True] * 5, ProfileSettings()
    )
    assert (trial.nseq, trial.consensus.upper()) == (3, "ACDEFGHIKL")
    assert final.nseq == 8 and trial.evalue_parameters == final.evalue_parameters
