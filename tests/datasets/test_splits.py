"""Nothing that must stay on one side crosses a split."""

import numpy as np
import pandas as pd
import pytest
from conftest import needs_diamond
from hypothesis import assume, given
from hypothesis import strategies as st

from famnet import FamnetError
from famnet.datasets import folds as splits
from famnet.datasets.dataset import Dataset
from famnet.datasets.tasks import TaskRule, leave_family_out, spaced, tasks_in
from famnet.evaluation.identity import nearest_identity
from famnet.search.diamond import Database
from famnet.sequences.packed import Packed

sizes = st.lists(st.integers(1, 30), min_size=2, max_size=12)
seeds = st.integers(0, 99)


def table(sizes):
    families = np.repeat(np.arange(len(sizes)), sizes).astype(str)
    return pd.DataFrame({"id": range(len(families)), "family": families})


@given(sizes, st.integers(2, 5), seeds)
def test_no_cluster_crosses_and_families_are_as_even_as_clusters_allow(sizes, folds, seed):
    proteins, rng = table(sizes), np.random.default_rng(seed)
    clusters = proteins.family.astype(int) * 100 + rng.integers(8, size=len(proteins))
    assume(clusters.nunique() >= folds)
    fold = splits.cluster_folds(proteins, clusters, folds, seed).fold
    assert (fold.groupby(clusters).nunique() == 1).all() and fold.nunique() == folds
    counts = pd.crosstab(proteins.family, fold)
    largest = clusters.groupby(proteins.family).agg(lambda numbers: numbers.value_counts().max())
    assert (counts.max(axis=1) - counts.min(axis=1) <= largest).all()
    mixed = pd.Series(rng.permutation(clusters))  # clusters that span families
    assert (
        splits.cluster_folds(proteins, mixed, folds, seed).fold.groupby(mixed).nunique() == 1
    ).all()


@given(sizes, st.integers(2, 5), seeds)
def test_each_family_is_left_out_once_and_whole(sizes, folds, seed):
    proteins, left_out = table(sizes), []
    divided = splits.open_folds(proteins, folds, seed)
    for fold in range(folds):
        outsiders = set(proteins.family[splits.outsiders_in(divided, fold)])
        assert not outsiders & set(proteins.family[~splits.tested_in(divided, fold)])
        left_out += outsiders
    assert sorted(left_out) == sorted(proteins.family.unique())


def grouped(sizes):
    proteins = table(sizes)
    families = pd.DataFrame({"family": proteins.family.unique()})
    return Dataset(proteins, families.assign(group=(families.index % 3).astype(str)))


@given(st.lists(st.integers(1, 30), min_size=6, max_size=12), seeds)
def test_tasks_follow_the_benchmarks_rule(sizes, seed):
    wanted = {str(f) for f, n in enumerate(sizes) if n >= 10 and sum(sizes[f % 3 :: 3]) - n >= 10}
    assume(wanted)
    dataset = grouped(sizes)
    tasks, family = leave_family_out(dataset, TaskRule(), seed), dataset.proteins.family.astype(int)
    assert set(tasks.task) == wanted
    for task in tasks_in(tasks, list(wanted)):
        tested, trained = set(family[task.test]), set(family[task.train])
        assert int(task.name) in tested and not tested & trained
        assert sorted(family % 3 for family in tested) == [0, 1, 2]
        assert sorted([*task.train, *task.test]) == list(range(len(family)))
        assert (task.positive == (family[task.train] % 3 == int(task.name) % 3)).all()
    alone = leave_family_out(dataset, TaskRule(only=(task.name,)), seed)
    assert alone.test.tolist() == tasks.test[tasks.task == task.name].tolist()


def test_a_dataset_with_no_task_says_what_one_needs():
    with pytest.raises(FamnetError, match="no remote-homology task"):
        leave_family_out(grouped([20, 20, 20]), TaskRule(), 0)
    with pytest.raises(FamnetError, match="names '5'"):
        leave_family_out(grouped([20] * 5 + [2]), TaskRule(only=("0", "5")), 0)


def test_tasks_are_evenly_spaced():
    names = [f"{n:03}" for n in range(102)]
    assert spaced(names[:83], 12) == names[:83:7] and len(spaced(names, 16)) == 16
    assert spaced(names, None) == spaced(names[::-1], 500) == names and spaced(names, 1) == ["000"]


@needs_diamond
def test_diamond_finds_planted_relatives(three):
    def changed(sequence, step):
        return "".join(
            ("W" if c != "W" else "A") if k % step == 5 else c for k, c in enumerate(sequence)
        )

    trained = Packed.of([three["trp"], three["his"]])
    tested = Packed.of(
        [three["his"], changed(three["trp"], 10), three["trp"][::-1], "ACGT" * 9, "M"]
    )
    np.testing.assert_allclose(nearest_identity(tested, trained, 1), [1, 0.9, 0, 0, 0], atol=0.02)
    clusters = Database(Packed.join([trained, tested])).clusters(0.5, 1)
    assert pd.factorize(clusters)[0].tolist() == [0, 1, 1, 0, 2, 3, 4]
