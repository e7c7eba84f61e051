"""Label tables, as editors and spreadsheets save them."""

import csv
import re
from collections.abc import Container

import pandas as pd

from famnet.errors import FamnetError
from famnet.files import StrPath
from famnet.sequences.fasta import open_text

COLUMNS = ["id", "family", "group", "description"]
SEPARATORS = "\t", ";", ",", " ", "|"
HEAD = 50  # lines in which the header, or the first labelled id, is looked for
Rows = list[tuple[int, list[str]]]  # line number and cells


def _rows(lines: list[str], separator: str, quoting: int = csv.QUOTE_MINIMAL) -> Rows:
    """The rows that hold anything, with their cells stripped."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)  # type: ignore[arg-type]
    rows, start = [], 1
    for cells in reader:
        if reader.line_num > start and separator == "\t" and "\t" in "".join(cells):
            return _rows(lines, separator, csv.QUOTE_NONE)  # a lone quote was only a character
        if any(cells := [" ".join(cell.split()) for cell in cells]):
            rows.append((start, cells))
        start = reader.line_num + 1
    return rows


def _header(cells: list[str]) -> dict[str, int] | None:
    names = [re.sub(r"^#\s*", "", cell).lower() for cell in cells]
    if "id" not in names or "family" not in names:
        return None
    if repeated := [name for name in COLUMNS if names.count(name) > 1]:
        raise FamnetError(f"the labels have two columns named {repeated[0]}")
    return {name: names.index(name) for name in COLUMNS if name in names}


def _id(cell: str) -> str:
    """As in a FASTA header, the id is the first word."""
    return cell.removeprefix(">").strip().partition(" ")[0]


def _layout(lines: list[str], ids: Container[str], path: StrPath) -> tuple[str, dict, int]:
    """The separator, each column's place, and the first line of data."""
    for separator in SEPARATORS:
        for line, cells in _rows(lines[:HEAD], separator):
            if places := _header(cells):
                return separator, places, line + 1
    for separator in SEPARATORS:
        rows = [(line, cells) for line, cells in _rows(lines, separator) if len(cells) > 1]
        if known := [(line, cells) for line, cells in rows if _id(cells[0]) in ids]:
            if any(any(cells[2:]) for _, cells in known):
                raise FamnetError(
                    f"{path} has more than two columns, but no header that says which is which; "
                    "name them id and family, and optionally group and description"
                )
            return separator, {"id": 0, "family": 1}, known[0][0]
    raise FamnetError(
        f"{path} has no header with the columns id and family, and its first column holds no id "
        "from the FASTA file"
    )


def read_labels(path: StrPath, ids: Container[str]) -> pd.DataFrame:
    """One row of COLUMNS for each labelled id. A table with no header is known by its `ids`."""
    with open_text(path, errors="strict") as file:
        lines = file.readlines()
    try:
        separator, places, first = _layout(lines, ids, path)
        rows = [(line, cells) for line, cells in _rows(lines, separator) if line >= first]
    except csv.Error as error:
        raise FamnetError(f"{path} is not a table of labels: {error}") from None
    table = []
    for line, cells in rows:
        row = {name: cells[place] if place < len(cells) else "" for name, place in places.items()}
        row["id"] = _id(row["id"])
        if row["id"] in ids and len(cells) < 2:
            raise FamnetError(f"{path}, line {line}: no {separator!r} between id and family")
        if row["id"] and row["family"] and not _header(cells):
            table.append(row)
    labels = pd.DataFrame(table, columns=COLUMNS, dtype=str).fillna("")
    refuse_two_labels(labels, str(path))
    return labels.drop_duplicates("id")


def refuse_two_labels(labels: pd.DataFrame, source: str) -> None:
    pairs = labels.drop_duplicates(["id", "family"])
    if len(clashes := pairs.id[pairs.id.duplicated()].unique()):
        first, second = pairs.family[pairs.id == clashes[0]][:2]
        more = f" (as do {len(clashes) - 1:,} more ids)" if len(clashes) > 1 else ""
        raise FamnetError(f"{source}: {clashes[0]} has two labels, {first} and {second}{more}")
