"""Reading COG, filtering, and splitting."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mirrors import FILES, cog_proteins, write_cog

from famnet import FamnetError
from famnet.datasets.cog import read_cog
from famnet.datasets.folds import random_folds, validation_proteins
from famnet.datasets.releases import RELEASES

sizes = st.lists(st.integers(1, 60), min_size=1, max_size=20)


@pytest.mark.parametrize("source", FILES)
def test_each_release_gives_the_same_dataset(tmp_path, demo, source):
    proteins = cog_proteins(demo)
    whole = read_cog(RELEASES[source], write_cog(tmp_path, source, proteins))
    single = [[cogs[0], sequence] for sequence, cogs in proteins if len(set(cogs)) == 1]
    assert whole.proteins[["family", "sequence"]].values.tolist() == single
    assert whole.proteins.id[0] == ("100" if source == "cog2014" else "WP_0000.1")
    assert whole.families.values.tolist() == [
        ["COG0124", "J", 'HisRS \u2018a\u2019 "b', "J", "Translation"],
        ["COG0172", "J", "SerRS", "JE", "Translation"],
        ["COG0180", "E", "<b>TrpRS</b>", "E", "Amino acids"],
        ["COG9999", "", "", "", ""],
    ]
    counts = [(step["proteins"], step["families"]) for step in whole.filtered(1000, 12).counts]
    assert counts == [(41, 4), (40, 4), (39, 4), (37, 3)]
    # Size is counted after the long protein has gone.
    with pytest.raises(FamnetError, match="no family is left: the largest has 13"):
        whole.filtered(1000, 14)


def test_broken_releases_are_refused(tmp_path, demo):
    release, folder = RELEASES["cog2020"], write_cog(tmp_path, "cog2020", cog_proteins(demo))
    (folder / release.fasta).write_bytes(gzip.compress(b">WP_0000_1\nMKV\n"))
    with pytest.raises(FamnetError, match="lacks 39 of the 40"):
        read_cog(release, folder)
    with (folder / release.assignments).open("a") as file:
        file.write("G0,GCF_0.1,WP_7.1,9,1-9,9,COG0")
    with pytest.raises(FamnetError, match="row 87: no COG"):
        read_cog(release, folder)


@given(sizes, st.integers(2, 10), st.integers(0, 99))
def test_folds_are_stratified_and_seeded(sizes, folds, seed):
    families = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    proteins = pd.DataFrame({"id": range(len(families)), "family": families.astype(str)})
    fold = random_folds(proteins, folds, seed).fold
    table = pd.crosstab(families, fold).reindex(columns=range(folds), fill_value=0)
    assert (table.max(axis=1) - table.min(axis=1)).max() <= 1 and np.ptp(table.sum()) <= 1
    assert fold.equals(random_folds(proteins, folds, seed).fold)
    assert max(sizes) < 30 or not fold.equals(random_folds(proteins, folds, seed + 1).fold)


@given(sizes, st.integers(0, 99))
def test_validation_leaves_every_family_most_of_its_members(sizes, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    eligible = np.random.default_rng(seed).random(len(labels)) < 0.8
    held_out = validation_proteins(labels, eligible, seed)
    assert not (held_out & ~eligible).any()
    assert (np.bincount(labels, held_out) <= np.array(sizes) / 3).all()
    assert held_out.sum() <= len(labels) / 10 + 0.5


def test_validation_is_a_tenth_up_to_its_limit():
    for families, size, expected in (20, 50, 100), (100, 500, 1000), (3000, 50, 3000):
        labels = np.repeat(np.arange(families), size)
        assert validation_proteins(labels, labels >= 0, 0).sum() == expected
