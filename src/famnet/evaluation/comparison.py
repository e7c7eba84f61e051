"""All methods on one split of one dataset, as the tables that the report is made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from famnet.datasets.folds import outsiders_in, tested_in
from famnet.evaluation import metrics, resampling
from famnet.model.calibration import THRESHOLD

LEVELS = "family", "group", "supergroup"
CONFUSIONS = 3  # that are named for each family
CONFUSED_PAIRS = 10  # for each method
CURVE_POINTS = 200
STRATA = {
    "identity": [0, 1, 30, 40, 50, 70, 90],
    "size": [0, 5, 20, 100, 500, 2000],
    "length": [0, 100, 200, 400, 700, 1001],
}
Tables = dict[str, pd.DataFrame]


def tested_proteins(
    proteins: pd.DataFrame, folds: pd.DataFrame, numbers: list[int], identities: list[np.ndarray]
) -> pd.DataFrame:
    """A line for each test of a protein, fold after fold. `size` is its family's, in training."""
    parts = []
    for place, fold in enumerate(numbers):
        tested = tested_in(folds, fold)
        sizes = proteins.family[~tested & ~proteins.test_only].value_counts()
        part = proteins[["family", "length"]].assign(
            fold=fold,
            unit=proteins.get("cluster", proteins.index),
            outsider=outsiders_in(folds, fold),
        )[tested]
        part["size"] = sizes.reindex(part.family, fill_value=0).to_numpy()
        parts.append(part.assign(identity=100 * identities[place]) if identities else part)
    return pd.concat(parts, ignore_index=True)


def _stacked(by_method: Tables) -> pd.DataFrame:
    return pd.concat(by_method, names=["method"]).reset_index(0)


def _bin_names(by: str) -> list[str]:
    edges = STRATA[by]
    names = [f"{low}–{high - 1}" for low, high in pairwise(edges)]
    names.append(f"{edges[-1]}+")
    return ["no hit", f"< {edges[2]}", *names[2:]] if by == "identity" else names


@dataclass
class Comparison:
    """Each of `predictions` has the lines of `tested`. `scores_only` methods have no threshold."""

    tested: pd.DataFrame
    families: pd.DataFrame
    predictions: Tables
    scores_only: list[str]
    seed: int

    @cached_property
    def member(self) -> np.ndarray:
        """A mask of the proteins whose family was trained on."""
        return ~self.tested.outsider.to_numpy()

    @cached_property
    def truth(self) -> np.ndarray:
        """The number of each protein's family."""
        return pd.Index(self.families.family).get_indexer(self.tested.family)

    @cached_property
    def called(self) -> dict[str, np.ndarray]:
        """By method, the number of each protein's best family, or -1."""
        names = pd.Index(self.families.family)
        return {
            method: names.get_indexer(table.predicted) for method, table in self.predictions.items()
        }

    @cached_property
    def right(self) -> dict[str, np.ndarray]:
        """By method, a mask of the right calls."""
        return {
            method: (called == self.truth) & self.member for method, called in self.called.items()
        }

    def _levels(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each family's class at each level, and -1 last, for no hit."""
        for level in LEVELS:
            names = self.families.get(level)
            if level == "family" or (names is not None and names.nunique() > 1):
                orphans = "\t" + self.families.family  # a family with no parent is its own
                yield level, np.append(pd.factorize(names.where(names != "", orphans))[0], -1)

    def _shares(self, method: str) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Metrics that are the share of some proteins among others."""
        table, member, right = self.predictions[method], self.member, self.right[method]
        assigned = self.called[method] >= 0
        if method not in self.scores_only:
            assigned &= table.confidence.to_numpy() >= THRESHOLD
        shares = {
            "top5": ((table["rank"].to_numpy() > 0) & member, member),
            "assigned_right": (assigned & right, member),
            "assigned_wrong": (assigned & ~right & member, member),
        }
        return shares | (
            {} if member.all() else {"outsiders_assigned": (assigned & ~member, ~member)}
        )

    def _counts(self, method: str) -> Iterator[tuple[str, str | None, sparse.csr_array]]:
        """(level, the metric if it is a share, counts for each line)."""
        members = sparse.diags_array(self.member.astype(float))
        for level, classes in self._levels():
            pairs = classes[self.truth], classes[self.called[method]]
            yield level, None, members @ metrics.class_counts(*pairs, classes.max() + 1)
        for name, columns in self._shares(method).items():
            yield "family", name, sparse.csr_array(np.column_stack(columns).astype(float))

    def _scores(self, method: str) -> tuple[list[tuple], list[tuple]]:
        """Rows of the metrics by fold, and of the summary over all folds."""
        levels, shares, counts = zip(*self._counts(method), strict=True)
        joined = sparse.hstack(counts, "csr")
        edges = np.cumsum([block.shape[1] for block in counts])

        def scores(totals: np.ndarray) -> pd.DataFrame:
            columns = {}
            for level, share, block in zip(
                levels, shares, np.split(totals, edges[:-1], 1), strict=True
            ):
                if share:
                    columns[level, share] = block[:, 0] / np.maximum(block[:, 1], 1)
                else:
                    columns |= {(level, k): v for k, v in metrics.class_scores(block).items()}
            return pd.DataFrame(columns)

        totals = resampling.unit_sums(joined, self.tested.fold.to_numpy()).toarray()
        by_fold = scores(totals).set_axis(np.unique(self.tested.fold))
        units = resampling.unit_sums(joined, self.tested.unit.to_numpy())
        resamples = pd.concat(map(scores, resampling.resampled(units, self.seed)))
        whole = scores(totals.sum(0, keepdims=True)).iloc[0]
        among = {"accuracy": self.member} | {k: v[1] for k, v in self._shares(method).items()}
        trials = {metric: self.tested.unit[rows].nunique() for metric, rows in among.items()}
        bounds = {
            key: resampling.interval(drawn, trials.get(key[1], 0))
            for key, drawn in resamples.items()
        }
        return (
            [(method, fold, *key, v) for fold, row in by_fold.iterrows() for key, v in row.items()],
            [(method, *key, v, *bounds[key]) for key, v in whole.items()],
        )

    @cached_property
    def best(self) -> str:
        """The method with the most right calls."""
        return max(self.right, key=lambda method: self.right[method].sum())

    def _p_values(self) -> dict[str, float]:
        units, p = np.unique(self.tested.unit, return_inverse=True)[1], {}
        for method in self.right.keys() - {self.best}:
            differences = np.bincount(units, self.right[self.best].astype(int) - self.right[method])
            p[method] = resampling.paired_p(differences, self.seed)
        return resampling.holm(p)

    def _strata(self) -> pd.DataFrame:
        parts, right = [], pd.DataFrame(self.right)[self.member]
        for by in (by for by in STRATA if by in self.tested):
            bins = np.digitize(self.tested[by][self.member], STRATA[by]) - 1
            table = right.groupby(bins).agg(["size", "mean"]).stack(0).reset_index()
            table.columns = ["order", "method", "proteins", "accuracy"]
            parts.append(table.assign(by=by, bin=np.array(_bin_names(by))[table.order]))
        return pd.concat(parts)

    def _by_family(self) -> pd.DataFrame:
        """Each method's accuracy, and what the best method takes a family's members for."""
        names, truth = np.append(self.families.family, "no hit"), self.truth[self.member]
        right = pd.DataFrame(self.right)[self.member].groupby(truth)
        pairs = pd.DataFrame({"truth": truth, "called": self.called[self.best][self.member]})
        wrong = pairs[pairs.truth != pairs.called].value_counts(sort=False)
        wrong = wrong.sort_values(ascending=False, kind="stable").groupby("truth").head(CONFUSIONS)
        texts = [f"{names[called]} ({times})" for (_, called), times in wrong.items()]
        confused = (
            pd.Series(texts, wrong.index.get_level_values(0), object)
            .groupby(level=0)
            .agg(", ".join)
        )
        table = self.families[["family", "description"]].assign(
            tested=right.size(), confused=confused
        )
        table = table.join(right.mean().add_prefix("accuracy "), how="inner")
        return table.fillna({"confused": ""}).astype({"tested": int, "confused": str})

    def _confusions(self) -> pd.DataFrame:
        """For each method, the pairs of families that it most often takes for each other."""
        names, parts = self.families.family.to_numpy(object), {}
        tested = np.bincount(self.truth[self.member], minlength=len(names))
        for method, called in self.called.items():
            wrong = self.member & (called >= 0) & (called != self.truth)
            pairs = np.sort([self.truth[wrong], called[wrong]], 0)
            (first, second), errors = np.unique(pairs, axis=1, return_counts=True)
            table = pd.DataFrame({"first": names[first], "second": names[second], "errors": errors})
            table["tested"] = tested[first] + tested[second]
            parts[method] = table.nlargest(CONFUSED_PAIRS, "errors")
        return _stacked(parts)

    def _reliability(self) -> Tables:
        bins = {
            method: metrics.reliability(table.confidence.to_numpy(), self.right[method])
            for method, table in self.predictions.items()
            if method not in self.scores_only
        }
        return {"reliability": _stacked(bins)} if bins else {}

    def _rejection(self) -> Tables:
        curves = {}
        for method, table in self.predictions.items():
            confidence = np.where(self.called[method] >= 0, table.confidence, -np.inf)
            curve = metrics.rejection_curve(confidence, self.right[method], ~self.member)
            steps = np.log1p(curve.accepted * 1000) / np.log1p(1000) + curve.kept
            curves[method] = curve[~(steps * CURVE_POINTS / 2).round().duplicated(keep="last")]
        return {"rejection": _stacked(curves)}

    def tables(self) -> Tables:
        """All tables, by name."""
        scored = [self._scores(method) for method in self.called]
        by_fold, summary = ([row for rows in scored for row in rows[k]] for k in (0, 1))
        tables = {
            "metrics": pd.DataFrame(
                by_fold, columns=["method", "fold", "level", "metric", "value"]
            ),
            "summary": pd.DataFrame(
                summary, columns=["method", "level", "metric", "value", "low", "high"]
            ),
            "strata": self._strata(),
            "families": self._by_family(),
            "confusions": self._confusions(),
        } | self._reliability()
        tested = tables["summary"].query("level == 'family' and metric == 'accuracy'").method
        tables["summary"] = tables["summary"].assign(
            p=tested.map(self._p_values()).astype(float), units=self.tested.unit.nunique()
        )
        return tables if self.member.all() else tables | self._rejection()
