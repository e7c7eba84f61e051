"""Users' own families: a FASTA file with a table of labels, or a folder with a file per family."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from famnet.datasets.dataset import FAMILY_COLUMNS, Dataset, count
from famnet.datasets.labels import read_labels, refuse_two_labels
from famnet.sequences.cleaning import Record, aligned_row, cleaned
from famnet.sequences.fasta import read_entries, read_fasta
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.progress import log
from famnet.support.text import open_text

FASTA_SUFFIXES = "fa", "faa", "fas", "fasta", "fsa", "pep", "aa", "afa", "mfa", "a2m", "a3m", "msa"
ALIGNMENT_FORMATS = {"sto": "stockholm", "stk": "stockholm", "aln": "clustal", "clw": "clustal"}
_FAMILY_FILE = re.compile(
    rf"([^.].*?)\.({'|'.join([*FASTA_SUFFIXES, *ALIGNMENT_FORMATS])})(\.gz|\.bz2|\.xz|\.zst)?",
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


def read_labelled(fasta: StrPath, labels: StrPath) -> Dataset:
    """Read proteins, and a table that gives their families."""
    records = pd.DataFrame(read_fasta(fasta), columns=list(Record._fields))
    if records.empty:
        raise FamnetError(f"{fasta} has no sequences")
    ids = set(records.id)
    table = read_labels(labels, ids)
    members = records.merge(table, on="id")
    if members.empty:
        theirs = f"{table.id.iloc[0]!r}" if len(table) else "none"
        raise FamnetError(
            f"no id in {labels} (first: {theirs}) matches a header's first word in {fasta} "
            f"(first: {records.id[0]!r})"
        )
    distinct = members.drop_duplicates(["id", "sequence"]).id
    if len(repeated := distinct[distinct.duplicated()]):
        raise FamnetError(f"{fasta}: two different sequences have the id {repeated.iloc[0]}")
    _mention(records.id[~records.id.isin(table.id)], "Sequences with no label")
    _mention((name for name in table.id if name not in ids), "Labels with no sequence")
    return _dataset(members, labels)


def family_files(folder: StrPath) -> dict[str, Path]:
    """Each family's file. The family is the file's name without its suffixes."""
    if not Path(folder).is_dir():
        raise FamnetError(f"{folder} is not a folder")
    found: dict[str, Path] = {}
    for path in sorted(Path(folder).iterdir()):
        if path.is_file() and (name := _FAMILY_FILE.fullmatch(path.name)):
            if name[1] in found:
                raise FamnetError(f"{found[name[1]]} and {path} are both the family {name[1]}")
            found[name[1]] = path
    if not found:
        suffixes = ", ".join(f".{suffix}" for suffix in (*FASTA_SUFFIXES, *ALIGNMENT_FORMATS))
        raise FamnetError(f"{folder} has no file that ends in {suffixes}")
    return found


def _entries(path: Path, suffix: str) -> list[tuple[str, str]]:
    from Bio import SeqIO

    if suffix in ALIGNMENT_FORMATS:
        with open_text(path) as file:
            is_fasta = file.read(1000).lstrip().startswith(">")  # MAFFT's output is often .aln
        if not is_fasta:
            with open_text(path) as file:
                try:
                    return [
                        (r.id, str(r.seq)) for r in SeqIO.parse(file, ALIGNMENT_FORMATS[suffix])
                    ]
                except ValueError as error:
                    raise FamnetError(f"cannot read the alignment {path}: {error}") from None
    return [entry[:2] for entry in read_entries(path)]


def _members(family: str, path: Path) -> list[tuple]:
    entries = _entries(path, path.name[len(family) + 1 :].split(".")[0].lower())
    records = list(cleaned(entries, str(path)))
    gapped = any("-" in text or "." in text.rstrip().rstrip(".") for _, text in entries)
    rows = [aligned_row(text) if gapped else None for _, text in entries]
    if len({len(row or "") for row, r in zip(rows, records, strict=True) if r.valid}) > 1:
        log.warning(f"{path} has gaps, but its rows differ in length: it is aligned afresh")
        rows = [None] * len(rows)
    return [(*record, family, row) for record, row in zip(records, rows, strict=True)]


def read_folder(folder: StrPath) -> Dataset:
    """Read a folder that has a file for each family."""
    files = family_files(folder)
    others = set(Path(folder).glob("[!.]*")) - set(files.values())
    _mention(sorted(path.name for path in others), "Skipped, as their suffix is no sequence file's")
    members = pd.DataFrame(
        (member for family, path in files.items() for member in _members(family, path)),
        columns=[*Record._fields, "family", "aligned"],
    ).astype({"id": str, "note": str, "valid": bool, "aligned": "string"})
    _mention(sorted(files.keys() - set(members.family[members.valid])), "Families with no protein")
    # Files may each number their sequences from 1: an id is one protein only with its sequence.
    for _, same in members[members.duplicated(["id", "sequence"], keep=False)].groupby("sequence"):
        refuse_two_labels(same[same.valid], str(folder))
    return _dataset(members, folder)


def read_files(
    fasta: StrPath | None = None, labels: StrPath | None = None, families: StrPath | None = None
) -> Dataset:
    """Read either `fasta` and `labels`, or the folder `families`."""
    if families and not (fasta or labels):
        return read_folder(families)
    if fasta and labels and not families:
        return read_labelled(fasta, labels)
    raise FamnetError("give either a FASTA file and its labels, or a folder of families")
