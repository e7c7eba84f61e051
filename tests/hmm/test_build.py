"""Aligning families and building their profiles."""

import shutil

import numpy as np
import pandas as pd
import pytest

from famnet.datasets.dataset import Dataset
from famnet.hmm.align import align
from famnet.hmm.build import FamilyMembers, ProfileSettings, build
from famnet.hmm.library import Library
from famnet.model.profiles import build_profiles
from famnet.model.training_set import TrainingSet
from famnet.search.scores import ProfileSearch
from famnet.sequences.packed import Packed
from famnet.sequences.variation import mutated


def library_of(built):
    return Library.of([profile.final for profile in built], [profile.columns for profile in built])


@pytest.mark.parametrize("aligner", ["kalign", "muscle"])
def test_aligners_keep_each_sequence_in_its_place(demo, aligner):
    if aligner == "muscle" and not shutil.which("muscle3"):
        pytest.skip("needs MUSCLE 3.8")
    sequences = [*demo.sequence[demo.family == "TrpRS"][:6], "MXBZ"]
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
    hits = ProfileSearch(library_of([p for _, p in profiles.iterrows()])).search(
        Packed.of([three["trp"], three["his"]])
    )
    assert hits["family"][:, 0].tolist() == [0, 1] and hits["bits"][:, 0].min() > 80


@pytest.mark.parametrize(
    "rows", [["M"], ["XXXX", "XX"], ["AC------", "--DE----", "----FG--", "------HI"]]
)
def test_odd_families_get_a_profile(rows):
    held_out = [row > 0 for row in range(len(rows))]
    built = build(FamilyMembers("odd / name", rows, "-" in rows[0], held_out), "kalign")
    assert library_of([built]).hmm(0).M == built.columns > 0


def test_the_trial_profile_never_saw_the_validation_proteins():
    rows = ["ACDEFGHIKL"] * 3 + ["WWWWWWWWWW"] * 5
    built = build(FamilyMembers("a", rows, True, [False] * 3 + [True] * 5), "kalign")
    trial = Library(built.trial, [len(built.trial)], [built.trial_columns]).hmm(0)
    assert (trial.nseq, trial.consensus.upper()) == (3, "ACDEFGHIKL")
    final = library_of([built]).hmm(0)
    assert final.nseq == 8 and trial.evalue_parameters == final.evalue_parameters
