"""Remote-homology tasks: is a protein in the superfamily, though its family was never seen?

A table of tasks has a line for each use of a protein: `task`, its `row` in the table of proteins,
and whether it is `positive` and whether it is in the `test` part.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from famnet.datasets.dataset import Dataset, task_table
from famnet.support.errors import FamnetError
from famnet.support.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class TaskRule(Settings):
    """Which families are tested. The defaults are the SCOP benchmark's."""

    min_test: int = setting(10, ge=1)
    max_test: int | None = setting(None, ge=1)
    min_train: int = setting(10, ge=1)
    only: tuple[str, ...] = ()


class Task(NamedTuple):
    """What a method is told. It never learns which of `test` are positive."""

    name: str
    train: np.ndarray
    positive: np.ndarray
    test: np.ndarray

    def seed(self, seed: int) -> int:
        """This task's seed, from the run's."""
        return _task_seed(self.name, seed)


def _task_seed(task: str, seed: int) -> int:
    """So that a task's result does not depend on which others are run."""
    return zlib.crc32(task.encode(), seed)


def _tested_families(families: pd.DataFrame, rule: TaskRule) -> pd.DataFrame:
    others = families.groupby("group").proteins.transform("sum") - families.proteins
    sized = families.proteins.between(rule.min_test, rule.max_test or np.inf)
    return families[sized & (others >= rule.min_train)]


def leave_family_out(dataset: Dataset, rule: TaskRule, seed: int) -> pd.DataFrame:
    """Positives: the family is tested, and the rest of its group is trained on.

    Negatives: one random family of each other group is tested, and the rest are trained on.
    Families with no group take no part.
    """
    sizes = dataset.proteins.family.value_counts().rename("proteins")
    families = dataset.families.join(sizes, on="family").query("group != ''")
    families = families.sort_values(["group", "family"], ignore_index=True)
    groups = pd.factorize(families.group)[0]
    counts = np.bincount(groups)
    numbers = pd.Index(families.family).get_indexer(dataset.proteins.family)
    rows = np.flatnonzero(numbers >= 0)
    trainable = ~dataset.test_only[rows]
    tasks = {}
    for number, name in _tested_families(families, rule).family.sort_values().items():
        if rule.only and name not in rule.only:
            continue
        rng = np.random.default_rng(_task_seed(name, seed))
        tested = np.cumsum(counts) - counts + rng.integers(counts)
        tested[groups[number]] = number
        positive, test = groups[numbers[rows]] == groups[number], np.isin(numbers[rows], tested)
        if len(np.unique(positive[~test & trainable])) == 2:
            used = test | trainable
            tasks[name] = rows[used], positive[used], test[used]
    if not tasks:
        raise FamnetError(
            f"there is no remote-homology task: one needs a family of {rule.min_test} or more "
            f"proteins, {rule.min_train} more in its group, and another group of two or more "
            "families"
        )
    return chosen(task_table(tasks), rule)


def chosen(table: pd.DataFrame, rule: TaskRule) -> pd.DataFrame:
    """The tasks that `rule.only` names, or all."""
    if missing := sorted(set(rule.only) - set(table.task.unique())):
        raise FamnetError(f"tasks.only names {missing[0]!r}, which makes no task")
    return table[table.task.isin(rule.only)] if rule.only else table


def spaced(names: list[str], most: int | None) -> list[str]:
    """`most` of the names in sorted order, evenly spaced: 12 of 83 are every seventh."""
    count, ordered = min(most or len(names), len(names)), sorted(names)
    return [ordered[-(-k * len(names) // count)] for k in range(count)]


def tasks_in(table: pd.DataFrame, names: list[str]) -> Iterator[Task]:
    """The named tasks of a table of tasks."""
    for name, uses in table[table.task.isin(names)].groupby("task", observed=True):
        rows, positive, test = (uses[column].to_numpy() for column in ("row", "positive", "test"))
        yield Task(str(name), rows[~test], positive[~test], rows[test])
