"""Label tables, as editors and spreadsheets save them."""

import csv
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from famnet.sequences.objects import ID_COLUMNS, find_column
from famnet.support.delimited import HEADER_LINES, SEPARATORS, Rows, header_names, split_rows
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import open_text

COLUMNS = ["id", "family", "group", "description"]


class Layout(NamedTuple):
    separator: str
    places: dict[str, int]
    width: int
    first_line: int


def _swallowing(rows: Rows, separator: str, ids: Container[str]) -> int | None:
    """The line of a quote that was never closed, and so took in other proteins' rows."""
    for line, cells in rows:
        later_lines = (text for cell in cells for text in cell.split("\n")[1:])
        if any(_id(piece) in ids for text in later_lines for piece in text.split(separator)):
            return line
    return None


def _header(cells: list[str], columns: list[str]) -> dict[str, int] | None:
    names = header_names(cells)
    if "id" not in names or "family" not in names:
        return None
    if repeated := [name for name in columns if names.count(name) > 1]:
        raise FamnetError(f"the labels have two columns named {repeated[0]}")
    return {name: names.index(name) for name in columns if name in names}


def _id(cell: str) -> str:
    """As in a FASTA header, the id is the first word."""
    return cell.removeprefix(">").strip().partition(" ")[0]


def _layout(
    lines: list[str], ids: Container[str], path: StrPath, columns: list[str], header_needed: bool
) -> Layout:
    for separator in SEPARATORS:
        for line, cells in split_rows(lines[:HEADER_LINES], separator):
            places = _header(cells, columns)
            if places and (len(places) == len(columns) or not header_needed):
                return Layout(separator, places, len(cells), line + 1)
    if header_needed:
        raise FamnetError(f"{path} has no header with the columns {', '.join(columns)}")
    for separator in SEPARATORS:
        rows = [(line, cells) for line, cells in split_rows(lines, separator) if len(cells) > 1]
        # Cluster tables, such as MMseqs2's, put the family first and name it after a member.
        found = [{_id(cells[k]) for _, cells in rows if _id(cells[k]) in ids} for k in (0, 1)]
        column = int(len(found[1]) > len(found[0]))
        if known := [(line, cells) for line, cells in rows if _id(cells[column]) in ids]:
            if any(any(cells[2:]) for _, cells in known):
                raise FamnetError(
                    f"{path} has more than two columns, but no header that says which is which; "
                    "name them id and family, and optionally group and description"
                )
            above = [line for line, cells in rows if line < known[0][0] and cells[1]]
            return Layout(
                separator, {"id": column, "family": 1 - column}, 2, (above or known[0])[0]
            )
    raise FamnetError(
        f"{path} has no header with the columns id and family, and its first columns hold no id "
        "from the FASTA file"
    )


def _space_separated(lines: list[str], rows: Rows, path: StrPath, layout: Layout) -> Rows:
    """Where names have spaces too, only wider gaps can show the columns."""
    body = [(line, cells) for line, cells in rows if line >= layout.first_line]
    if not (surplus := [line for line, cells in body if any(cells[layout.width :])]):
        return rows
    wide = [(line, re.split(" {2,}", lines[line - 1].strip())) for line, _ in body]
    if all(len(cells) == layout.width for _, cells in wide):
        return wide
    # If each family has one description, every way to cut the words gives the same families.
    if layout.places == {"id": 0, "family": 1, "description": 2}:
        texts = {tuple(filter(None, cells[1:])) for _, cells in body if any(cells[2:])}
        if len(texts) == len({words[0] for words in texts}):
            return rows
    raise FamnetError(
        f"{path}, line {surplus[0]}: the columns are ambiguous, since spaces separate them and "
        "also occur in names; separate the columns with tabs"
    )


def _labels(
    lines: list[str], ids: Container[str], path: StrPath, layout: Layout
) -> Iterator[dict[str, str]]:
    separator, places, width, first_line = layout
    rows = split_rows(lines, separator)
    if unclosed := _swallowing(rows, separator, ids):
        if separator != "\t":
            raise FamnetError(f"{path}, line {unclosed}: a quote is never closed")
        rows = split_rows(lines, separator, csv.QUOTE_NONE)  # in TSV it is often only a character
    if separator == " ":
        rows = _space_separated(lines, rows, path, layout)
    for line, cells in rows:
        if line < first_line or _header(cells, list(places)):
            continue
        if places.get("description") == width - 1:
            cells[width - 1 :] = [
                f"{separator} ".replace("  ", " ").join(filter(None, cells[width - 1 :]))
            ]
        padded = cells + [""] * width
        row = {name: " ".join(padded[place].split()) for name, place in places.items()}
        # Accents may be typed joined or apart. An id stays as it is, to match its header.
        row = {name: normalize("NFC", cell) for name, cell in row.items()} | {"id": _id(row["id"])}
        if row["id"] in ids and any(cells[width:]) and separator != "\t":
            raise FamnetError(
                f"{path}, line {line}: more cells than columns; quote names with {separator!r}"
            )
        if row["id"] in ids and not row["family"] and padded[places["id"]] != row["id"]:
            raise FamnetError(f"{path}, line {line}: no {separator!r} between id and family")
        if row["id"] and row["family"]:
            yield row


def read_rows(
    path: StrPath, ids: Container[str], columns: list[str], header_needed: bool = False
) -> pd.DataFrame:
    """The rows that have an id and a family, as text. A table with no header is known by `ids`."""
    with open_text(path, errors="strict") as file:
        lines = file.readlines()
    try:
        rows = _labels(lines, ids, path, _layout(lines, ids, path, columns, header_needed))
        return pd.DataFrame(rows, columns=columns, dtype=str).fillna("")
    except csv.Error as error:
        raise FamnetError(
            f"{path} is not a table of labels, or a quote is never closed: {error}"
        ) from None


def _text(value: Any) -> str:
    if not pd.api.types.is_scalar(value):
        raise FamnetError(f"a label cannot be a {type(value).__name__}")
    if pd.isna(value):
        return ""
    # A column of whole numbers turns into floats once one of them is missing.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _labels_in_memory(labels: Any, ids: pd.Series) -> pd.DataFrame:
    if isinstance(labels, pd.DataFrame):
        columns = {
            name: find_column(labels, ID_COLUMNS if name == "id" else [name]) for name in COLUMNS
        }
        if columns["family"] is None:
            raise FamnetError("a DataFrame of labels needs a column named family")
        given = {"id": labels.index} | {k: list(v) for k, v in columns.items() if v is not None}
    elif isinstance(labels, Mapping | pd.Series):
        given = {"id": list(labels.keys()), "family": [family for _, family in labels.items()]}
    elif isinstance(labels, bytes) or not isinstance(labels, Iterable):
        raise FamnetError(f"cannot read labels from a {type(labels).__name__}")
    elif (items := list(labels)) and all(np.shape(item) == (2,) for item in items):
        given = dict(zip(COLUMNS, zip(*items, strict=True), strict=False))
    elif len(items) == len(ids):
        given = {"id": ids, "family": items}
    else:
        raise FamnetError(f"there are {len(items):,} labels for {len(ids):,} proteins")
    table = pd.DataFrame(
        {name: list(map(_text, cells)) for name, cells in given.items()}, dtype=str
    )
    return table.reindex(columns=COLUMNS, fill_value="").query("id != '' and family != ''")


def read_labels(labels: Any, ids: pd.Series) -> pd.DataFrame:
    """COLUMNS, from one or more files or from Python objects. `ids` are the proteins' in order."""
    paths = labels if isinstance(labels, list | tuple) else [labels]
    files = len(paths) > 0 and all(isinstance(path, str | os.PathLike) for path in paths)
    if files and (paths is not labels or len(paths) != len(ids) or Path(paths[0]).is_file()):
        return pd.concat(read_rows(path, set(ids), COLUMNS) for path in paths)
    return _labels_in_memory(labels, ids)


def refuse_two_labels(labels: pd.DataFrame, source: str) -> None:
    """Raise an error if any id has two families."""
    pairs = labels.drop_duplicates(["id", "family"])
    if len(clashes := pairs.id[pairs.id.duplicated()].unique()):
        first, second = pairs.family[pairs.id == clashes[0]][:2]
        more = f" (as do {len(clashes) - 1:,} more ids)" if len(clashes) > 1 else ""
        raise FamnetError(f"{source}: {clashes[0]} has two labels, {first} and {second}{more}")
