"""The numbers in metrics.tsv."""

import pandas as pd

from famnet.model.calibration import THRESHOLD

COLUMNS = ["dataset", "split", "method", "fold", "level", "metric", "value"]


def score(predictions: pd.DataFrame) -> dict[str, float]:
    """As fractions of the test proteins. No prediction counts as wrong."""
    right, assigned = (
        predictions.predicted == predictions.family,
        predictions.confidence >= THRESHOLD,
    )
    return {
        "accuracy": right.mean(),
        "assigned_right": (assigned & right).mean(),
        "assigned_wrong": (assigned & ~right).mean(),
    }


def metrics_table(evaluations: list[tuple[str, str, int]], paths: list[str]) -> pd.DataFrame:
    """From each (dataset, method, fold) and its predictions."""
    rows = [
        (dataset, "random", method, fold, "family", metric, value)
        for (dataset, method, fold), path in zip(evaluations, paths, strict=True)
        for metric, value in score(pd.read_parquet(path)).items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
