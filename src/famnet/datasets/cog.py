"""NCBI's Clusters of Orthologous Groups: the proteins that belong to exactly one."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from famnet.datasets.dataset import FAMILY_COLUMNS, Dataset, count
from famnet.datasets.releases import CogRelease
from famnet.datasets.strays import left_out
from famnet.sequences.cleaning import clean
from famnet.sequences.fasta import read_entries
from famnet.support.errors import FamnetError

ROWS_AT_ONCE = 100_000
MOST_MISSING = 0.05  # beyond this share, the two files do not belong together


def _assignments(path: Path) -> tuple[pd.DataFrame, dict[str, int]]:
    """Distinct (id, family) pairs, and the strays. A row is one domain in one genome."""
    try:
        chunks = pd.read_csv(
            path, header=None, usecols=[2, 6], dtype=str, encoding="cp1252",
            quoting=csv.QUOTE_NONE, keep_default_na=False, chunksize=ROWS_AT_ONCE,
        )  # fmt: skip
        pairs = pd.concat(chunk.drop_duplicates() for chunk in chunks)
    except ValueError as error:
        raise FamnetError(f"{path} is not a table of COG assignments: {error}") from None
    pairs.columns = ["id", "family"]
    wrong = ~pairs.family.str.fullmatch(r"COG\d{4,}", na=False)
    faults = [f"{path}, row {row + 1:,}: no COG in column 7" for row in pairs.index[wrong]]
    if wrong.iloc[-1]:  # not a stray: the file was cut short
        raise FamnetError(f"{faults[-1]}; delete it to fetch it again")
    return pairs[~wrong].drop_duplicates(), left_out(faults, len(pairs))


def _fields(path: Path) -> Iterator[list[str]]:
    for line in path.read_text("cp1252", "replace").split("\n"):
        if not line.startswith("#"):
            yield [field.strip() for field in line.split("\t")]


def _families(names: Path, categories: Path, present: list[str]) -> pd.DataFrame:
    """A COG with no row in the table of names keeps its proteins, and has no description."""
    titles = {row[0]: row[-1] for row in _fields(categories) if row[0].isalpha()}
    rows = [
        (cog, letters[:1], name, letters, titles.get(letters[:1], ""))
        for cog, letters, name in (row[:3] for row in _fields(names) if len(row) >= 3)
    ]
    table = pd.DataFrame(rows, columns=FAMILY_COLUMNS).drop_duplicates("family")
    return table.set_index("family").reindex(present, fill_value="").reset_index()


def _sequences(path: Path, release: CogRelease, ids: pd.Series) -> Iterator[tuple[int, str]]:
    """(place in `ids`, sequence), for the first valid record of each id."""
    wanted = {release.table_key(name): place for place, name in enumerate(ids)}
    for name, text, _ in read_entries(path):
        if (key := release.header_key(name)) in wanted and (record := clean(name, text)).valid:
            yield wanted.pop(key), record.sequence


def read_cog(release: CogRelease, folder: Path) -> Dataset:
    """Read a release from the folder that holds its files."""
    pairs, strays = _assignments(folder / release.assignments)
    counts = [count("in any COG", pairs) | {"proteins": pairs.id.nunique()} | strays]
    single = pairs.drop_duplicates("id", keep=False).reset_index(drop=True)
    counts.append(count("in exactly one COG", single))

    found, parts = _sequences(folder / release.fasta, release, single.id), []
    while batch := dict(islice(found, ROWS_AT_ONCE)):
        parts.append(single.iloc[list(batch)].assign(sequence=list(batch.values())))
    if (missing := len(single) - sum(map(len, parts))) > MOST_MISSING * len(single) or not parts:
        raise FamnetError(
            f"{folder / release.fasta} lacks {missing:,} of the {len(single):,} proteins in "
            f"{release.assignments}"
        )
    proteins = pd.concat(parts, ignore_index=True)
    if missing:
        counts.append(count("with a valid sequence", proteins))
    present = sorted(proteins.family.unique())
    return Dataset(
        proteins, _families(folder / release.names, folder / release.categories, present), counts
    )
