"""Folds for other people's programs, and their predictions back."""

from pathlib import Path

import numpy as np
import pandas as pd

from famnet.datasets.labels import read_rows
from famnet.methods.base import RANKED
from famnet.sequences.fasta import write_fasta
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath, file_name

POSITIVE = "positive"
NEGATIVE = "negative"


def unique_ids(ids: pd.Series) -> pd.Series:
    """An id that is empty or repeats gets `#` and its row number."""
    rows = pd.Series(ids.index, ids.index).astype(str)
    return ids.where(~ids.duplicated(keep=False) & (ids != ""), ids + "#" + rows)


def export(trained: pd.DataFrame, tested: pd.DataFrame, folder: Path) -> None:
    """The test proteins' families are not written."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, proteins in ("train", trained), ("test", tested):
        write_fasta(folder / f"{name}.faa", zip(proteins.id, proteins.sequence, strict=True))
    # For programs, which must find the ids of the FASTA file: no apostrophes are added.
    trained[["id", "family"]].to_csv(folder / "train.tsv", sep="\t", index=False)


def export_tasks(proteins: pd.DataFrame, tasks: pd.DataFrame, folder: Path) -> None:
    """Export each task into a folder named after it."""
    for name, task in tasks.drop_duplicates().groupby("task", observed=True):
        used = proteins.iloc[task.row].assign(family=np.where(task.positive, POSITIVE, NEGATIVE))
        test = task.test.to_numpy()
        export(used[~test], used[test].sort_values("id"), folder / file_name(str(name)))


def _numbers(texts: pd.Series) -> pd.Series:
    """NaN for what is no number. A comma is a decimal one only if the column leaves no doubt."""
    commas = texts[texts.str.contains(",")]
    thousands = commas.str.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+").all()
    if not thousands and not texts.str.contains(".", regex=False).any():
        texts = texts.str.replace(",", ".")
    return pd.to_numeric(texts, "coerce").astype(float)


def _read(path: StrPath, ids: pd.Series, families: pd.Series) -> pd.DataFrame:
    """The best line for each id and family, best first."""
    table = read_rows(path, set(ids), ["id", "family", "score"], header_needed=True)
    for column, known, what in ("id", ids, "tested in this fold"), ("family", families, "known"):
        if len(strangers := table[column][~table[column].isin(known)]):
            raise FamnetError(f"{path}: the {column} {strangers.iloc[0]!r} is not {what}")
    scores = _numbers(table.score)
    if len(wrong := table[~np.isfinite(scores)]):
        raise FamnetError(
            f"{path}: the score of {wrong.id.iloc[0]}, {wrong.score.iloc[0]!r}, is no plain number"
        )
    ordered = table.assign(score=scores).sort_values("score", ascending=False, kind="stable")
    return ordered.drop_duplicates(["id", "family"])


def read_predictions(
    path: StrPath, tested: pd.DataFrame, families: pd.Series, probability: bool
) -> pd.DataFrame:
    """As `predictions.predict` gives them. A protein with no line has no hit."""
    table = _read(path, tested.id, families)
    if table.empty:
        raise FamnetError(f"{path} has no line with an id and a family")
    if probability and not table.score.between(0, 1).all():
        raise FamnetError(f"{path} has scores outside 0 to 1; set probability: false")
    table["rank"] = table.groupby("id").cumcount() + 1
    best = table[table["rank"] == 1].set_index("id").reindex(tested.id)
    ranks = tested[["id", "family"]].merge(table[table["rank"] <= RANKED], "left")["rank"]
    return tested[["id", "family"]].assign(
        predicted=best.family.fillna("").array,
        confidence=best.score.fillna(0 if probability else -np.inf).array,
        rank=ranks.fillna(0).to_numpy(np.int8),
    )


def read_task_scores(pattern: str, tasks: pd.DataFrame, ids: pd.Series) -> list[pd.DataFrame]:
    """As `remote.run_tasks` gives them, for each task that has a file.

    Only lines for the family `positive` count. A protein with none ranks last.
    """
    scored = []
    for name, task in tasks[tasks.test].groupby("task", observed=True):
        if Path(path := pattern.replace("{fold}", file_name(str(name)))).exists():
            table = _read(path, ids[task.row], pd.Series([POSITIVE, NEGATIVE]))
            scores = table[table.family == POSITIVE].set_index("id").score
            scores = scores.reindex(ids[task.row], fill_value=-np.inf).to_numpy()
            scored.append(task[["task", "row"]].assign(score=scores, seconds=np.nan))
    if not scored:
        raise FamnetError(f"no task has a file {pattern}, where {{fold}} is the task's name")
    return scored
