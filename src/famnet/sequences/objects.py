"""Proteins as Python objects: text, open files, tables, records and pairs."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import StringIO
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from famnet.sequences.any_format import parse_any
from famnet.sequences.cleaning import SHORTEST_GENE, cleaned
from famnet.sequences.genes import bases_of, is_dna, proteins_of
from famnet.sequences.records import tables_of
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import reading

LONGEST_NAME = 64  # more letters than this, and nothing else, are residues
ID_COLUMNS = "id", "name", "accession", "entry", "protein_id"
SEQUENCE_COLUMNS = "sequence", "seq"
_RESIDUES_ONLY = re.compile(r"[AC-IK-NP-TV-Y*\s-]*")
Tables = Iterator[pa.Table]


def is_path(item: Any) -> bool:
    """Whether an item names a file. A short word does, unless it is residues in upper case."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if ">" in item or "\n" in item or (len(item) > LONGEST_NAME and item.isalpha()):
        return False
    if os.path.exists(item) or re.search(r"[/\\_]|\.[a-z]\w{0,4}$", item):  # noqa: PTH110
        return True
    alike = item.isupper() or item.islower()
    long = len(item) > LONGEST_NAME or (alike and re.search(f"[A-Za-z]{{{SHORTEST_GENE}}}", item))
    return not (long or _RESIDUES_ONLY.fullmatch(item))


def _is_missing(value: Any) -> bool:
    import pandas as pd

    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _sequence(value: Any) -> str:
    from Bio.Seq import MutableSeq, Seq

    value = getattr(value, "seq", value)
    if _is_missing(value):
        return ""
    if not isinstance(value, str | Seq | MutableSeq):
        raise FamnetError(f"cannot read proteins from a {type(value).__name__}")
    try:
        return str(value)
    except ValueError:  # Biopython's record of a sequence whose residues are not known
        return ""


def _entry(item: Any, number: int) -> tuple[str, str]:
    """(id, sequence) from a pair, a Biopython record or a bare sequence."""
    if isinstance(item, tuple | list | np.ndarray) and len(item) == 2:
        return "" if _is_missing(item[0]) else str(item[0]), _sequence(item[1])
    return str(getattr(item, "id", number) or ""), _sequence(item)


def find_column(table: Any, names: Sequence[str]) -> Any:
    """A DataFrame's column with the first of `names` that it has, in any letter case; or None."""
    labels = [str(label).strip().lower() for label in table.columns]
    return next((table.iloc[:, labels.index(name)] for name in names if name in labels), None)


def _items(inputs: Any) -> list[Any]:
    """The inputs as a list of paths, open files, FASTA texts and single proteins."""
    import pandas as pd
    from Bio.Seq import MutableSeq, Seq

    if isinstance(inputs, pd.DataFrame):
        ids, sequences = (find_column(inputs, names) for names in (ID_COLUMNS, SEQUENCE_COLUMNS))
        if sequences is None:
            raise FamnetError("a DataFrame of proteins needs a column named sequence")
        return list(zip(inputs.index if ids is None else ids, sequences, strict=True))
    if isinstance(inputs, pd.Series) and len(inputs) and all(map(is_path, inputs)):
        return list(inputs) if Path(inputs.iloc[0]).exists() else list(inputs.items())
    if isinstance(inputs, Mapping | pd.Series):
        return list(inputs.items())
    if (
        isinstance(inputs, str | Seq | MutableSeq | os.PathLike)
        or hasattr(inputs, "seq")
        or hasattr(inputs, "read")
    ):
        return [inputs]
    if isinstance(inputs, bytes | bytearray) or not isinstance(inputs, Iterable):
        raise FamnetError(f"cannot read proteins from a {type(inputs).__name__}")
    items = list(inputs)
    if items and all(isinstance(item, str) for item in items):
        if items[0].startswith(">") and "\n" not in items[0].strip():  # the lines of a file
            return ["\n".join(items)]
        if (
            isinstance(inputs, tuple)
            and len(items) == 2
            and is_path(items[0])
            and not is_path(items[1])
            and not Path(items[0]).suffix
            and not Path(items[0]).exists()
        ):
            return [inputs]
    return items


def _file_tables(file: Any, genes: str | None) -> Tables:
    """An open file's records, whether it gives text or bytes. The file stays open."""
    if getattr(file, "closed", False):
        raise FamnetError("cannot read proteins from a closed file")
    name = str(getattr(file, "name", "the open file"))
    with reading(name):
        content = file.read()
    text = content.decode(errors="replace") if isinstance(content, bytes) else content
    return _text_tables(text, name, genes)


def _text_tables(text: str, name: str, genes: str | None) -> Tables:
    return parse_any(StringIO(text.removeprefix("\ufeff"), newline=None), name, genes)


def split_inputs(inputs: Any, genes: str | None = None) -> Iterator[StrPath | Tables]:
    """Each path among the inputs as it is, and everything else as tables of records."""

    def form(numbered: tuple[int, Any]) -> str:
        item = numbered[1]
        if hasattr(item, "read"):
            return "file"
        if is_path(item):
            return "path"
        return "text" if isinstance(item, str) and ">" in item else "protein"

    for name, run in groupby(enumerate(_items(inputs), 1), form):
        if name == "protein":
            entries = [_entry(item, number) for number, item in run]
            if genes and all(is_dna(text) for _, text in entries):
                contigs = ((contig, bases_of(text)) for contig, text in entries)
                yield proteins_of(contigs, genes, "the input", 1)
            else:
                yield tables_of(cleaned(entries, "the input"))
            continue
        for _, item in run:
            if (
                name == "path"
                and isinstance(item, str)
                and item.isalnum()
                and not Path(item).exists()
            ):
                raise FamnetError(
                    f"there is no file {item!r}. If it is a sequence, give it as {{id: sequence}}"
                )
            yield (
                item
                if name == "path"
                else _file_tables(item, genes)
                if name == "file"
                else _text_tables(item, "the text", genes)
            )
