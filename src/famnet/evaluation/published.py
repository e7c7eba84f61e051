"""Figures quoted from the papers, and the test of whether a dataset is theirs."""

from typing import Any, NamedTuple

from famnet.datasets.published_counts import COUNTS

DEEPFAM = "Seo et al. (2018)"
LARGEST_GAP = 0.01


class Accuracies(NamedTuple):
    """Percentages at each of `levels`, for a dataset whose last count is at `step`."""

    source: str
    step: str
    folds: int
    table: str
    levels: tuple[str, ...]
    methods: dict[str, tuple[float, ...]]
    others: dict[str, tuple[float, ...]] = {}  # noqa: RUF012


def _cog(least: int, *values: float) -> Accuracies:
    names = "deepfam", "phmm", "kmer_lr", "protvec_lr"
    methods: dict[str, tuple[float, ...]] = {
        name: (value,) for name, value in zip(names, values, strict=True)
    }
    return Accuracies("cog2014", f"family size >= {least}", 3, "Table 2", ("family",), methods)


ACCURACIES = [
    _cog(500, 95.40, 91.75, 85.59, 47.34),
    _cog(250, 94.08, 91.78, 81.15, 41.76),
    _cog(100, 91.40, 91.67, 75.44, 37.05),
    Accuracies(
        "gds", "of these, trained on: length <= 1000", 10, "Table 3",
        ("supergroup", "group", "family"),
        {
            "deepfam": (97.17, 86.82, 81.17),
            "phmm": (95.77, 85.39, 78.50),
            "kmer_lr": (95.59, 83.51, 77.06),
            "protvec_lr": (88.58, 74.98, 67.32),
        },
        {  # which the paper takes from Davies et al. (2007)
            "Selective top-down": (95.87, 80.77, 69.98),
            "Naive Bayes": (77.29, 52.60, 36.66),
            "Bayesian network": (85.24, 64.27, 50.69),
            "SMO": (80.21, 56.67, 35.96),
            "Nearest neighbour": (95.87, 78.68, 69.40),
            "PART": (93.27, 78.73, 65.68),
            "J48": (92.93, 77.49, 64.30),
            "Naive Bayesian tree": (93.07, 76.92, 64.78),
            "AIRS2": (91.98, 74.58, 62.68),
            "Conjunctive rules": (76.19, 49.93, 16.49),
        },
    ),
]  # fmt: skip

# Mean ROC and ROC50 on the SCOP 1.67 benchmark, from Håndstad et al. (2007).
REMOTE_SCORES = {
    "PSI-BLAST": (0.575, 0.175),
    "GPboost": (0.797, 0.375),
    "SVM-Pairwise": (0.849, 0.555),
    "eMOTIF": (0.857, 0.551),
    "GPextended": (0.869, 0.542),
    "Mismatch": (0.878, 0.543),
    "GPkernel": (0.902, 0.591),
    "LA-kernel": (0.919, 0.686),
}
TASK_SECONDS = {"convres": 15_000, "blstm": 150_000}  # the ConvRes paper's, for one family


def count_gaps(source: str, counts: list[dict[str, Any]]) -> list[float]:
    """By what share each count differs from the paper's, where it gives one."""
    quoted = COUNTS.get(source, {})
    return [
        entry[unit] / paper - 1
        for entry in counts
        for unit, paper in zip(
            ("proteins", "families"), quoted.get(entry["step"], ()), strict=False
        )
        if paper
    ]


def accuracies(source: str, counts: list[dict[str, Any]], folds: int) -> Accuracies | None:
    """The paper's figures, if this dataset's counts are within LARGEST_GAP of its counts."""
    near = all(abs(gap) <= LARGEST_GAP for gap in count_gaps(source, counts))
    mine = source, counts[-1]["step"], folds
    return next((entry for entry in ACCURACIES if near and entry[:3] == mine), None)
