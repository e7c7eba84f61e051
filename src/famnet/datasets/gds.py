"""GDS, the G protein-coupled receptors of Davies et al. (2007): a FASTA file per sub-subfamily."""

import re
import zipfile
import zlib
from io import TextIOWrapper
from pathlib import Path

import pandas as pd

from famnet.datasets.dataset import FAMILY_COLUMNS, Dataset, count
from famnet.sequences.cleaning import cleaned
from famnet.sequences.fasta import parse_entries
from famnet.support.errors import FamnetError

FEWEST = 11  # records in a file that the paper keeps
_NAME = re.compile(r"(Class[A-E])_([^_]+)_([^_]+)\.txt")


def _records(path: Path) -> list[tuple]:
    """Members are read in memory, so a name such as `../x` writes nothing."""
    rows = []
    with zipfile.ZipFile(path) as archive:
        for member in sorted(archive.namelist()):
            name = member.rpartition("/")[2]
            if labels := _NAME.fullmatch(name):
                where = f"{member} in {path}"
                with TextIOWrapper(archive.open(member), "utf-8-sig", "replace") as file:
                    records = list(
                        cleaned((entry[:2] for entry in parse_entries(file, where)), where)
                    )
                # Accessions repeat, and some are empty.
                rows += [
                    (f"{name[:-4]}_{n}", r.sequence, r.valid, len(records), *labels.groups())
                    for n, r in enumerate(records, 1)
                ]
            elif name.lower().startswith("class"):
                raise FamnetError(f"{member} in {path} is not named Class<A-E>_<name>_<name>.txt")
    return rows


def read_gds(path: Path) -> Dataset:
    """`family` is the sub-subfamily, `group` the sub-family, and `supergroup` the class."""
    columns = ["id", "sequence", "valid", "records", "supergroup", "group", "family"]
    try:
        proteins = pd.DataFrame(_records(path), columns=columns)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise FamnetError(f"cannot read {path} ({error}); delete it to fetch it again") from None
    counts = [count("in the archive", proteins)]
    proteins = proteins[proteins.records >= FEWEST]
    if proteins.empty:
        raise FamnetError(f"{path} has no file Class<A-E>_<name>_<name>.txt of {FEWEST} proteins")
    if proteins.id.duplicated().any():
        raise FamnetError(f"{path} has two files of one name")
    counts.append(count(f"in files of more than {FEWEST - 1}", proteins))
    if not proteins.valid.all():
        proteins = proteins[proteins.valid]
        counts.append(count("with a valid sequence", proteins))

    # Interleukin8 is under Peptide and under its own name. The paper's 38 sub-families need both
    # names, so it keeps its own.
    families = proteins[["family", "group", "supergroup"]].drop_duplicates()
    self_named = families.family == families.group
    families = families[self_named | ~families.family.isin(families.family[self_named])]
    if len(twice := families.family[families.family.duplicated()]):
        raise FamnetError(f"{path}: the sub-subfamily {twice.iloc[0]} has two parents")
    families = families.reindex(columns=[*FAMILY_COLUMNS, "supergroup"], fill_value="")
    proteins = proteins[["id", "family", "sequence"]].reset_index(drop=True)
    return Dataset(proteins, families.sort_values("family", ignore_index=True), counts)
