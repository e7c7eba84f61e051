"""Reading tables of text as editors and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from typing import Any

from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import open_text

SEPARATORS = "\t", ";", ",", " "
HEADER_LINES = 50  # lines in which the header is looked for
Rows = list[tuple[int, list[str]]]  # line number and cells


def split_rows(lines: list[str], separator: str, quoting: Any = csv.QUOTE_MINIMAL) -> Rows:
    """The rows that hold anything. A quoted cell may span lines."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)
    rows, start = [], 1
    for cells in reader:
        if any(cells := [cell.strip() for cell in cells]):
            rows.append((start, cells))
        start = reader.line_num + 1
    return rows


def header_names(cells: list[str]) -> list[str]:
    """Column names in lower case, with _ between words, and without a leading #."""
    return [re.sub(r"[\s-]+", "_", re.sub(r"^#\s*", "", cell)).lower() for cell in cells]


def read_with_header(path: StrPath, *choices: Sequence[str]) -> tuple[list[str] | None, Rows]:
    """The first header that has all names of one of `choices`, and the rows below it.

    With no such header, it is None, and the rows are split at the commonest separator.
    """
    with open_text(path) as file:
        lines = file.readlines()

    def rows(separator: str, count: int | None = None) -> Rows:
        # Descriptions in NCBI's and KEGG's tables have quotes that are never closed.
        plain = separator == "\t" and not any(
            re.search(r'(^|\t)".*"(\t|$)', line) for line in lines[:count]
        )
        return split_rows(lines[:count], separator, csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL)

    try:
        for separator in SEPARATORS[:-1]:
            for start, cells in rows(separator, HEADER_LINES):
                header = header_names(cells)
                if any(set(names) <= set(header) for names in choices):
                    return header, [
                        row for row in rows(separator) if row[0] > start and row[1] != cells
                    ]
        return None, rows(
            max(SEPARATORS[:-1], key=lambda mark: sum(mark in line for line in lines))
        )
    except csv.Error as error:
        raise FamnetError(f"{path} is not a table, or a quote is never closed: {error}") from None
