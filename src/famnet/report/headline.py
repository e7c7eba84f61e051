"""The report's first lines. A method is named the winner only where the paired test says so."""

import pandas as pd

from famnet.evaluation.experiment import REMOTE
from famnet.report.blocks import percent
from famnet.report.results import HARDEST_FIRST, Results

SIGNIFICANT = 0.05


def is_winner(scores: pd.DataFrame, method: str) -> bool:
    """Whether it is significantly ahead of every other method in `scores`, if there is any."""
    return bool(pd.isna(scores.p[method]) and len(scores) > 1 and scores.p.max() < SIGNIFICANT)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _finding(results: Results, dataset: str, split: str) -> str:
    remote = split == REMOTE
    scores = results.scores(dataset, split).loc[
        ("task", "roc") if remote else ("family", "accuracy")
    ]
    scores = scores.sort_values("value", ascending=False, kind="stable")
    leading = scores.index[~(scores.p < SIGNIFICANT)].tolist()
    named = _listed(
        [
            f"{results.title(m)} ({f'{value:.3f}' if remote else f'{percent(value)}%'})"
            for m, value in scores.value[leading].items()
        ]
    )
    where = (
        f"{dataset}, remote homology, mean ROC" if remote else f"{dataset}, {split} folds, top-1"
    )
    if len(scores) == 1:
        return f"{where}: {named} is the only method."
    if len(leading) == 1:
        return f"{where}: {named} is significantly ahead of every other method."
    text = f"{where}: a tie between {named}."
    if behind := [results.title(m) for m in scores.index if m not in leading]:
        text += f" {_listed(behind)} {'is' if len(behind) == 1 else 'are'} significantly behind."
    if not remote and (speeds := results.costs(dataset, split).speed[leading]).notna().all():
        text += f" Of the tied methods, {results.title(speeds.idxmax())} predicts fastest."
    return text


def findings(results: Results) -> list[str]:
    """A line for each dataset and split."""
    return [_finding(results, *compared) for compared in results.compared(*HARDEST_FIRST)]
