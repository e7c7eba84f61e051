"""All methods on one dataset's remote-homology tasks, as the tables that the report is made of."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from famnet.evaluation import resampling
from famnet.evaluation.roc import roc

FALSE_POSITIVES = {"roc": None, "roc50": 50}


def _task_scores(folder: Path) -> pd.DataFrame:
    rows = {}
    for path in sorted(folder.glob("*.parquet")):
        task = pd.read_parquet(path)
        scored = task.positive.to_numpy(), task.score.to_numpy()
        areas = {metric: roc(*scored, most) for metric, most in FALSE_POSITIVES.items()}
        rows[task.task[0]] = areas | {"seconds": task.seconds[0]}
    return pd.DataFrame.from_dict(rows, "index")


def compare_tasks(folders: dict[str, str], seed: int) -> dict[str, pd.DataFrame]:
    """Each method is tested against the best on the tasks that the two share.

    The best has the highest mean on the tasks that all share, or on its own if there are none.
    """
    scores = pd.concat(
        {m: _task_scores(Path(f)) for m, f in folders.items()}, names=["method", "fold"]
    )
    rows = []
    for metric in FALSE_POSITIVES:
        values = scores[metric].unstack("method")[list(folders)]
        shared = values.dropna()
        best = (shared if len(shared) else values).mean().idxmax()
        differences = values.drop(columns=best).sub(values[best], axis=0)
        p = resampling.holm(
            {m: resampling.paired_p(d.dropna().to_numpy(), seed) for m, d in differences.items()}
        )
        for method, column in values.items():
            areas = column.dropna()
            sums = resampling.resampled(sparse.csr_array(areas.to_numpy()[:, None]), seed)
            low, high = resampling.interval(np.concatenate(list(sums)) / len(areas))
            rows.append(
                (method, "task", metric, areas.mean(), low, high, p.get(method, np.nan), len(areas))
            )
    by_task = scores.reset_index().assign(level="task")
    return {
        "metrics": by_task.melt(["method", "fold", "level"], list(FALSE_POSITIVES), "metric"),
        "summary": pd.DataFrame(
            rows, columns=["method", "level", "metric", "value", "low", "high", "p", "units"]
        ),
        "tasks": by_task.drop(columns="level").rename(columns={"fold": "task"}),
    }
