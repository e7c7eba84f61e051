"""Descriptions and groups for a model's or a library's families, from a user's table."""

import re

import pandas as pd

from famnet.sequences.objects import find_column
from famnet.support.delimited import read_with_header
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath

KEYS = "family", "id", "accession", "knum", "ko", "cog"
SYNONYMS = {
    "description": ("description", "definition", "name", "function", "product"),
    "group": ("group", "category", "func", "clan"),
    "group_description": ("group_description",),
}
# NCBI's functional categories, which its table of COGs gives only as letters.
COG_CATEGORIES = {
    "J": "Translation, ribosomal structure and biogenesis",
    "A": "RNA processing and modification",
    "K": "Transcription",
    "L": "Replication, recombination and repair",
    "B": "Chromatin structure and dynamics",
    "D": "Cell cycle control, cell division, chromosome partitioning",
    "Y": "Nuclear structure",
    "V": "Defense mechanisms",
    "T": "Signal transduction mechanisms",
    "M": "Cell wall/membrane/envelope biogenesis",
    "N": "Cell motility",
    "Z": "Cytoskeleton",
    "W": "Extracellular structures",
    "U": "Intracellular trafficking, secretion, and vesicular transport",
    "O": "Posttranslational modification, protein turnover, chaperones",
    "X": "Mobilome: prophages, transposons",
    "C": "Energy production and conversion",
    "G": "Carbohydrate transport and metabolism",
    "E": "Amino acid transport and metabolism",
    "F": "Nucleotide transport and metabolism",
    "H": "Coenzyme transport and metabolism",
    "I": "Lipid transport and metabolism",
    "P": "Inorganic ion transport and metabolism",
    "Q": "Secondary metabolites biosynthesis, transport and catabolism",
    "R": "General function prediction only",
    "S": "Function unknown",
}


def _cog(cells: list[str]) -> dict[str, str] | None:
    """A row of NCBI's definitions starts with the COG, its categories and its name."""
    if (
        len(cells) < 3
        or not re.fullmatch(r"COG\d+", cells[0])
        or not re.fullmatch("[A-Z]*", cells[1])
    ):
        return None
    title = COG_CATEGORIES.get(cells[1][:1], "")
    return {
        "key": cells[0],
        "group": cells[1][:1],
        "description": cells[2],
        "categories": cells[1],
        "group_description": title,
    }


def read_names(path: StrPath) -> pd.DataFrame:
    """A `key` for each row, and whichever of a family's columns the table has."""
    described = [name for names in SYNONYMS.values() for name in names]
    header, rows = read_with_header(path, *([key, name] for key in KEYS for name in described))
    cogs = list(filter(None, (_cog(cells) for _, cells in rows)))
    if (header is None or header[:2] == ["cog", "func"]) and len(cogs) > len(rows) / 2:
        return pd.DataFrame(cogs)
    if header is None:
        pairs = [cells[:2] for _, cells in rows if cells[1:]]
        if not pairs or any(any(cells[2:]) for _, cells in rows):
            raise FamnetError(
                f"{path} needs a header with the column family, and description or group"
            )
        return pd.DataFrame(pairs, columns=["key", "description"])
    table = pd.DataFrame(
        [dict(zip(header, cells, strict=False)) for _, cells in rows],
        columns=list(dict.fromkeys(header)),
    )
    columns = {
        name: find_column(table, names) for name, names in ({"key": KEYS} | SYNONYMS).items()
    }
    return pd.DataFrame({name: cells for name, cells in columns.items() if cells is not None})


def with_names(families: pd.DataFrame, path: StrPath) -> pd.DataFrame:
    """`families` with what the table says of them. A family is known by name or by accession."""
    table = read_names(path).fillna("").drop_duplicates()
    if len(twice := table.key[table.key.duplicated() & (table.key != "")]):
        raise FamnetError(f"{path} describes {twice.iloc[0]} in two different ways")
    rows = {}
    for row, key in enumerate(table.key):  # an exact spelling goes before a looser one
        rows[key] = row
        for looser in key.lower(), re.sub(r"\.\d+$", "", key.lower()):
            rows.setdefault(looser, row)
    accessions = (
        families.get("accession", families.family)
        .str.lower()
        .str.replace(r"\.\d+$", "", regex=True)
    )
    found = (
        families.family.map(rows)
        .fillna(families.family.str.lower().map(rows))
        .fillna(accessions[accessions != ""].map(rows))
    )
    if found.isna().all():
        raise FamnetError(f"{path} names none of the families, such as {families.family[0]}")
    given = table.drop(columns="key").reindex(found).set_axis(families.index).replace("", None)
    if "group" in given:
        families = families.assign(
            group_description=families.group_description.where(given.group.isna(), "")
        )
    return families.assign(
        **{name: given[name].fillna(families.get(name, "")).astype(str) for name in given}
    )
