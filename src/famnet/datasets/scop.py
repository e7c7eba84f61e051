"""SCOP domains: ASTRAL's FASTA file, and the SCOP 1.67 remote-homology benchmark."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from famnet.datasets.archives import tar_texts
from famnet.datasets.dataset import FAMILY_COLUMNS, Dataset, count, task_table
from famnet.datasets.strays import left_out
from famnet.sequences.cleaning import clean
from famnet.sequences.fasta import Entry, parse_entries, read_entries
from famnet.support.errors import FamnetError

_SCCS = r"[a-z]\.\d+\.\d+\.\d+"  # class, fold, superfamily and family
_PART = re.compile(rf"(pos|neg)-(train|test)\.({_SCCS})\.fasta")
PARTS = [(sign, use) for use in ("train", "test") for sign in ("pos", "neg")]


def _domains(entries: Iterable[Entry]) -> Iterator[tuple[str, str, str]]:
    """Each entry's id, its family (empty if the header has none), and its sequence."""
    for name, text, description in entries:
        family = re.match(rf"{_SCCS}\b", description)
        yield name, family[0] if family else "", text


def _dataset(
    proteins: pd.DataFrame, step: str, strays: dict[str, int], tasks: pd.DataFrame | None = None
) -> Dataset:
    labelled = proteins[proteins.family != ""]
    names = sorted(labelled.family.unique())
    groups = [name.rpartition(".")[0] for name in names]
    families = pd.DataFrame({"family": names, "group": groups})
    families = families.reindex(columns=FAMILY_COLUMNS, fill_value="")
    families["supergroup"] = [group.rpartition(".")[0] for group in groups]
    return Dataset(
        proteins, families, [count(step, labelled) | {"proteins": len(proteins)} | strays], tasks
    )


def read_astral(path: Path) -> Dataset:
    """`group` is the superfamily, and `supergroup` the fold."""
    entries = list(_domains(read_entries(path)))
    if not entries:
        raise FamnetError(f"{path} holds no sequence")
    rows, faults = [], []
    for name, family, text in entries:
        if (record := clean(name, text)).valid and family:
            rows.append((record.id, family, record.sequence))
        else:
            cause = record.note if family else "a header's second word must be the sccs"
            faults.append(f"{path}, {name}: {cause}")
    strays = left_out(faults, len(entries))
    return _dataset(
        pd.DataFrame(rows, columns=["id", "family", "sequence"]), "valid domains", strays
    )


def read_benchmark(path: Path) -> Dataset:
    """Each sequence is stored once. A homolog that was added to training has no family."""
    row_of_entry: dict[tuple[str, str], int] = {}
    row_of_sequence: dict[str, int] = {}
    names, families = list[str](), list[str]()
    parts = defaultdict[str, dict](dict)
    faults: dict[tuple[str, str], str] = {}
    for member, content in tar_texts(path, _PART):
        rows = []
        for name, family, text in _domains(parse_entries(StringIO(content, None), member[0])):
            if (family, text) not in row_of_entry:  # most entries recur in every task
                record = clean(name, text)
                if not record.sequence.isalpha():
                    faults.setdefault((name, text), f"{path}, {member[0]}, {name}: {record.note}")
                    continue
                row = row_of_sequence.setdefault(record.sequence, len(names))
                if row == len(names):
                    names.append(name)
                    families.append(family)
                families[row] = families[row] or family
                row_of_entry[family, text] = row
            rows.append(row_of_entry[family, text])
        if rows:
            parts[member[3]][member[1], member[2]] = rows
    strays = left_out(faults.values(), len(names) + len(faults))
    if not parts:
        raise FamnetError(f"{path} has no file named like pos-train.a.1.1.2.fasta")

    tasks = {}
    for task, task_parts in sorted(parts.items()):
        if missing := ["-".join(part) for part in PARTS if part not in task_parts]:
            raise FamnetError(f"{path} has no sequences in {missing[0]}.{task}.fasta")
        sign, use = np.repeat(PARTS, [len(task_parts[part]) for part in PARTS], 0).T
        tasks[task] = (
            np.concatenate([task_parts[part] for part in PARTS]),
            sign == "pos",
            use == "test",
        )
    proteins = pd.DataFrame({"id": names, "family": families, "sequence": list(row_of_sequence)})
    return _dataset(proteins, "distinct sequences", strays, task_table(tasks))
