"""Annotations as other tools read them: GFF3, anvi'o's functions and KEGG Mapper's list."""

from collections import Counter
from collections.abc import Callable
from typing import IO, Any
from urllib.parse import quote

import pandas as pd
import pyarrow as pa

from famnet import __version__
from famnet.annotation.rows import protein_rows

Write = Callable[[pa.Table], object]
_IN_VALUES = " !\"#$'()*+-./:<>?@[\\]^_`{|}~"  # GFF3 reserves ; = & , and %
_IN_NAMES = ".:^*$@!+_?-|"


class Gff3:
    """A feature on its contig for each gene, or on itself for a protein whose gene is not known.

    With `prefixed`, names start with the sample, since samples may name their contigs alike.
    """

    def __init__(self, file: IO[bytes], prefixed: bool) -> None:
        self.file, self.prefixed = file, prefixed
        self.sample, self.used = "", Counter[str]()
        file.write(f"##gff-version 3\n# Annotated by famnet {__version__}\n".encode())

    def _unique(self, name: str, sample: str) -> str:
        if sample != self.sample and self.prefixed:
            self.sample, self.used = sample, Counter()
        unique = name
        while self.used[unique]:
            self.used[name] += 1
            unique = f"{name}#{self.used[name]}"
        self.used[unique] += 1
        return unique

    def _line(self, row: dict[str, Any]) -> str:
        prefix = f"{row['sample']}|" * self.prefixed
        name = self._unique(prefix + (row["id"] or "protein"), row["sample"])
        if row["contig"] and 0 < row["gene_start"] <= row["gene_end"]:
            # Only a gene in one piece and in frame is a CDS with the phase 0.
            whole = row["gene_end"] - row["gene_start"] + 1 - 3 * row["length"] in (0, 3)
            place = (
                prefix + row["contig"],
                "CDS" if whole else "gene",
                row["gene_start"],
                row["gene_end"],
            )
            strand, phase = row["strand"], "0" if whole else "."
        else:
            place, strand, phase = (name, "polypeptide", 1, max(row["length"], 1)), ".", "."
        values = {
            "ID": name,
            "Name": row["family"],
            "product": row["description"],
            "Note": row["note"],
        }
        values |= {
            key: row[key] for key in ("status", "family", "group", "confidence", "evalue", "also")
        }
        attributes = ";".join(
            f"{k}={quote(str(v).strip(), _IN_VALUES)}" for k, v in values.items() if v is not None
        )
        score = row["bits"] if row["family"] and row["bits"] is not None else "."
        cells = quote(place[0], _IN_NAMES), "famnet", *place[1:], score, strand, phase, attributes
        return "\t".join(map(str, cells)) + "\n"

    def __call__(self, table: pa.Table) -> None:
        self.file.write("".join(map(self._line, protein_rows(table).to_pylist())).encode())


def anvio_rows(table: pa.Table, families: pd.DataFrame, source: str) -> pd.DataFrame:
    """For `anvi-import-functions`: a row for each family of each protein."""
    names, descriptions, rows = families.family.tolist(), families.description.tolist(), []
    for row in table.select(["id", "family", "evalue", "found", "domains"]).to_pylist():
        for number in row["found"]:
            name = names[number]
            evalues = [d["evalue"] for d in row["domains"] if d["family"] == name]
            evalue = row["evalue"] if name == row["family"] else min(evalues)
            rows.append((row["id"], source, name, descriptions[number] or name, evalue or 0.0))
    columns = ["gene_callers_id", "source", "accession", "function", "e_value"]
    return pd.DataFrame(rows, columns=columns)


def kegg_mapper_text(table: pa.Table, names: list[str]) -> bytes:
    """As KofamScan's `mapper`: a line for each KO of a gene, or the gene alone if it has none."""
    pairs = zip(table["id"].to_pylist(), table["found"].to_pylist(), strict=True)
    lines = (
        f"{gene}{ko}\n" for gene, found in pairs for ko in [f"\t{names[n]}" for n in found] or [""]
    )
    return "".join(lines).encode()
