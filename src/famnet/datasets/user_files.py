"""Users' families: proteins with labels, or a file for each family."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from famnet.datasets.dataset import FAMILY_COLUMNS, Dataset, count
from famnet.datasets.labels import read_labels, refuse_two_labels
from famnet.datasets.missing_labels import is_missing, unlabelled
from famnet.sequences.alignments import Alignment, read_alignments
from famnet.sequences.any_format import read_any
from famnet.sequences.cleaning import Record, aligned_row, cleaned
from famnet.sequences.objects import is_path, split_inputs
from famnet.sequences.records import RECORDS
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.progress import log
from famnet.support.text import COMPRESSION

SUFFIXES = [
    "fa", "faa", "fas", "fasta", "fsa", "pep", "aa", "afa", "mfa", "a2m", "a3m", "msa", "sto",
    "stk", "sth", "stockholm", "seed", "aln", "clw",
]  # fmt: skip
_FAMILY_FILE = re.compile(
    rf"([^.].*?)\.({'|'.join(SUFFIXES)}){COMPRESSION}?",
    re.IGNORECASE,
)


def _mention(names: Iterable[str], what: str) -> None:
    if names := list(names):
        examples = ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
        log.warning(f"{what}: {len(names):,} ({examples})")


def _dataset(members: pd.DataFrame, source: StrPath) -> Dataset:
    """From Record's columns and a label's. Rows are sorted, so their order changes no model."""
    invalid = members[~members.valid]
    _mention(invalid.id + ": " + invalid.note, "Sequences left out as invalid")
    members = members[members.valid].drop_duplicates(["id", "sequence"])
    if members.empty:
        raise FamnetError(f"{source} has no valid protein with a label")
    members = members.sort_values(["family", "id", "sequence"], ignore_index=True)
    spellings = pd.Series(members.family.unique())
    lower = spellings.str.lower()
    if len(repeated := lower[lower.duplicated()]):
        raise FamnetError(
            f"{source}: the families {' and '.join(spellings[lower == repeated.iloc[0]])} differ "
            "only in letter case; spell them alike if they are one, or rename one"
        )

    described = members.reindex(columns=FAMILY_COLUMNS).replace("", None).groupby("family")
    if len(split := described.group.nunique().loc[lambda groups: groups > 1]):
        first, second = described.group.get_group(split.index[0]).dropna().unique()[:2]
        raise FamnetError(f"{source}: {split.index[0]} is in two groups, {first} and {second}")
    families = described.first().reset_index().astype(object).fillna("").astype(str)
    proteins = members.filter(["id", "family", "sequence", "aligned"])
    return Dataset(proteins, families, [count("labelled and valid", proteins)])


def family_files(folder: StrPath) -> dict[str, Path]:
    """Each family's file. The family is the file's name without its suffixes."""
    if not Path(folder).exists():
        raise FamnetError(f"{folder} is not a folder or a file")
    found: dict[str, Path] = {}
    for path in sorted(Path(folder).iterdir()) if Path(folder).is_dir() else [Path(folder)]:
        if path.is_file() and (name := _FAMILY_FILE.fullmatch(path.name)):
            if name[1] in found:
                raise FamnetError(f"{found[name[1]]} and {path} are both the family {name[1]}")
            found[name[1]] = path
    if not found:
        suffixes = ", ".join(f".{suffix}" for suffix in SUFFIXES)
        raise FamnetError(f"{folder} has no file that ends in {suffixes}")
    return found


def _name(source: Any, otherwise: str) -> str:
    paths = source if isinstance(source, list | tuple) else [source]
    return ", ".join(map(str, paths)) if paths and all(map(is_path, paths)) else otherwise


def read_proteins(inputs: Any) -> pd.DataFrame:
    """Record's columns, for anything that `predict` takes."""
    parts = (
        part if isinstance(part, Iterator) else read_any(part) for part in split_inputs(inputs)
    )
    records = pa.concat_tables([RECORDS.empty_table(), *chain.from_iterable(parts)]).to_pandas()
    return records.assign(valid=records.sequence != "", note=records.note.fillna(""))[
        list(Record._fields)
    ]


def read_labelled(proteins: Any, labels: Any) -> Dataset:
    """Read proteins, and a table that gives their families."""
    fasta, source = _name(proteins, "the input"), _name(labels, "the labels")
    records = read_proteins(proteins)
    if records.empty:
        raise FamnetError(f"{fasta} has no sequences")
    ids = set(records.id)
    table = read_labels(labels, records.id)
    members = records.merge(table, on="id")
    if members.empty:
        theirs = f"{table.id.iloc[0]!r}" if len(table) else "none"
        raise FamnetError(
            f"no id in {source} (first: {theirs}) matches a header's first word in {fasta} "
            f"(first: {records.id[0]!r})"
        )
    members = members[~unlabelled(members)]
    refuse_two_labels(members, source)
    distinct = members.drop_duplicates(["id", "sequence"]).id
    if len(repeated := distinct[distinct.duplicated()]):
        raise FamnetError(f"{fasta}: two different sequences have the id {repeated.iloc[0]}")
    _mention(records.id[~records.id.isin(members.id)], "Sequences with no label")
    _mention((name for name in table.id.unique() if name not in ids), "Labels with no sequence")
    for column in "group", "description":
        blank = [text for text in members[column].unique() if is_missing(text)]
        members.loc[members[column].isin(blank) & (members[column] != members.family), column] = ""
    return _dataset(members, source)


def _members(alignment: Alignment, family: str, path: Path) -> pd.DataFrame:
    members = pd.DataFrame(cleaned(alignment.rows, str(path)), columns=list(Record._fields))
    members = members.astype({"id": str, "note": str, "valid": bool})
    rows = pd.Series(
        [aligned_row(text) if alignment.aligned else None for _, text in alignment.rows],
        dtype="string",
    )
    if rows[members.valid].str.len().nunique() > 1:
        log.warning(
            f"{path} is no alignment, since its rows differ in length: it is aligned afresh"
        )
        rows[:] = None
    return members.assign(family=family, description=alignment.description, aligned=rows)


def _file_families(stem: str, path: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """A file with one alignment names its family. Several alignments bring their names."""
    alignments = read_alignments(path, path.name[len(stem) + 1 :].split(".")[0].lower())
    for number, alignment in enumerate(alignments, 1):
        family = stem if len(alignments) == 1 else alignment.name or f"{stem}_{number}"
        yield family, _members(alignment, family, path)


def read_folders(folders: list[StrPath]) -> Dataset:
    """Read folders that have a file for each family, or such files themselves."""
    source, found = _name(folders, "the families"), dict[str, tuple[Path, pd.DataFrame]]()
    for folder in folders:
        files = family_files(folder)
        others = set(Path(folder).glob("[!.]*")) - set(files.values())
        _mention(
            sorted(path.name for path in others), "Skipped, as their suffix is no sequence file's"
        )
        for stem, path in files.items():
            for family, members in _file_families(stem, path):
                if family in found:
                    raise FamnetError(f"{found[family][0]} and {path} both have a family {family}")
                found[family] = path, members
    members = pd.concat([members for _, members in found.values()], ignore_index=True)
    _mention(sorted(found.keys() - set(members.family[members.valid])), "Families with no protein")
    # Files may each number their sequences from 1: an id is one protein only with its sequence.
    for _, same in members[members.duplicated(["id", "sequence"], keep=False)].groupby("sequence"):
        refuse_two_labels(same[same.valid], source)
    return _dataset(members, source)


def read_files(fasta: Any = None, labels: Any = None, families: Any = None) -> Dataset:
    """Read proteins and their labels, or `families`. Each may be files or Python objects."""
    if isinstance(fasta, pd.DataFrame) and labels is None and families is None:
        labels = fasta
    if families is None and fasta is not None and labels is not None:
        return read_labelled(fasta, labels)
    if families is None or fasta is not None or labels is not None:
        raise FamnetError("give either a FASTA file and its labels, or a folder of families")
    if isinstance(families, Mapping) and families:
        parts = [
            read_proteins(members).assign(family=str(name)) for name, members in families.items()
        ]
        return _dataset(pd.concat(parts, ignore_index=True), "the families")
    folders = list(families) if isinstance(families, list | tuple) else [families]
    if not folders or not all(isinstance(folder, str | os.PathLike) for folder in folders):
        raise FamnetError("families must be a folder, or a mapping from names to proteins")
    return read_folders(folders)
