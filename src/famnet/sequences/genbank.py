"""GenBank and EMBL files: the proteins of their CDS features, or else their DNA."""

import re
import warnings
from collections.abc import Iterator
from io import StringIO
from typing import IO, Any

import pyarrow as pa

from famnet.sequences.cleaning import Record, clean
from famnet.sequences.genes import Contig, bases_of, proteins_of, translated
from famnet.sequences.records import LOCUS, table_of
from famnet.support.errors import FamnetError

_NAMES = "locus_tag", "protein_id", "gene"  # the first that a CDS has is its id


def _texts(file: IO[str], name: str) -> Iterator[str]:
    """Each record's text, up to its `//`."""
    lines: list[str] = []
    for line in file:
        if lines or line.startswith(("LOCUS", "ID ")):
            lines.append(line)
        if lines and line.startswith("//"):
            yield "".join(lines)
            lines = []
    if lines:
        raise FamnetError(f"{name} is cut short: its last record does not end with //")


def _parsed(text: str, name: str) -> tuple[str, Any, bool]:
    """A record's contig name, Biopython's record, and whether it is a protein."""
    from Bio import SeqIO

    first, _, rest = text.partition("\n")
    is_protein, words = bool(re.search(r"\d (aa|AA)\b", first)), first.split()
    form = "genbank" if words[0] == "LOCUS" else "swiss" if is_protein else "embl"
    if form == "genbank":
        # Biopython refuses Prokka's first line where a long name runs into the length.
        size = re.search(r"(?m)^ +source +<?1\.\.>?(\d+)$", rest)
        length = words[2] if words[2:] and words[2].isdigit() else size[1] if size else "0"
        words[1] = words[1] if length in words[2:3] else words[1].removesuffix(length)
        unit = "aa           " if is_protein else "bp    DNA    "
        first = f"LOCUS       {'x':16} {length:>11} {unit} linear   UNK 01-JAN-1980"
    try:
        with warnings.catch_warnings(action="ignore"):
            record = SeqIO.read(StringIO(f"{first}\n{rest}"), form)
    except (ValueError, AssertionError, IndexError) as error:
        raise FamnetError(f"cannot read {name}: {' '.join(str(error).split())[:200]}") from None
    accession = record.id if re.search(r"[A-Za-z].*\d", record.id) else None
    return accession or words[1].rstrip(";"), record, is_protein


def _gene(feature: Any, record: Any, contig: str, number: int) -> tuple[Record, tuple] | None:
    """A CDS feature's protein and locus. A pseudogene has none."""
    notes, location = feature.qualifiers, feature.location
    name = next(
        (notes[key][0].split()[0] for key in _NAMES if notes.get(key, [""])[0].strip()),
        f"{contig}_{number}",
    )
    if "translation" in notes:
        protein = clean(name, notes["translation"][0])
    elif "pseudo" in notes or "pseudogene" in notes:
        return None
    else:
        try:
            skipped = int(notes.get("codon_start", [1])[0]) - 1
            code = int(notes.get("transl_table", [11])[0])
            protein = translated(
                name, bases_of(str(feature.extract(record.seq)))[skipped:], code, not skipped
            )
        except ValueError:
            protein = Record(name, "", False, "a CDS with no translation, and no DNA to make one")
    if location is None:
        return protein, (None,) * len(LOCUS)
    parts = location.parts[:: -1 if location.strand == -1 else 1]
    start, end = int(parts[0].start) + 1, int(parts[-1].end)
    # As in GFF3, a gene that crosses the origin ends past the contig's length.
    return protein, (
        contig,
        start,
        end + len(record) * (end < start),
        "-" if location.strand == -1 else "+",
    )


def parse_flat_file(
    file: IO[str], name: str, genes: str | None, threads: int
) -> Iterator[pa.Table]:
    """Tables of records. A file with no CDS at all has its genes found, if `genes` says how."""
    contigs, annotated = list[Contig](), False
    for contig, record, is_protein in (_parsed(text, name) for text in _texts(file, name)):
        features = enumerate((f for f in record.features if f.type == "CDS"), 1)
        if is_protein:
            annotated = True
            yield table_of([clean(contig, str(record.seq))])
        elif found := list(filter(None, (_gene(f, record, contig, n) for n, f in features))):
            annotated, contigs = True, []
            yield table_of([protein for protein, _ in found], [locus for _, locus in found])
        elif genes and not annotated and record.seq.defined:
            contigs.append((contig, bases_of(str(record.seq))))
    if contigs and genes:
        yield from proteins_of(iter(contigs), genes, name, threads)
    elif not annotated:
        advice = "and no DNA" if genes else "so add --genes genome to find its genes"
        raise FamnetError(f"{name} has no CDS feature, {advice}")
