"""Proteins from DNA: finding genes with pyrodigal, or translating coding sequences."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from famnet.sequences.cleaning import GAPS, LAYOUT, NUCLEOTIDE_CODES, Record, clean
from famnet.sequences.records import RECORDS_AT_ONCE, table_of, tables_of
from famnet.support.progress import log
from famnet.support.threads import ordered_map

GENE_MODES = "genome", "metagenome", "cds"
SMALLEST_GENOME = 100_000  # bases; Prodigal advises against training on fewer
LARGEST_TRAINING = 32_000_000  # bases, as in Prodigal
# Code 4 reads TGA as W. Under code 11 such a genome's genes fall apart, and cover little of it.
# Code 4 is tried if genes are sparse, or if more neighbours share a frame than by chance.
DENSE = 0.8
SAME_FRAME = 0.3
DENSER = 0.05
BASES_AT_ONCE = 50_000
Contig = tuple[str, str]  # a name, and bases in upper case


def bases_of(text: str) -> str:
    """DNA or RNA as it was written, as upper-case DNA."""
    return text.encode().translate(None, LAYOUT + GAPS).upper().replace(b"U", b"T").decode()


def is_dna(text: str) -> bool:
    """Whether a sequence starts like DNA or RNA."""
    start = bases_of(text[:10_000]).encode()
    return (
        not start.translate(None, NUCLEOTIDE_CODES)
        and len(start.translate(None, b"ACGTN")) <= len(start) / 10
    )


def translated(name: str, bases: str, code: int = 11, complete: bool = True) -> Record:
    """A coding sequence's protein. If the gene is `complete`, any start codon is M."""
    from Bio.Data.CodonTable import TranslationError, unambiguous_dna_by_id
    from Bio.Seq import translate

    try:
        protein = translate(bases[: len(bases) // 3 * 3], code)
    except (TranslationError, KeyError) as error:
        return Record(name, "", False, f"cannot be translated: {error}")
    if complete and bases[:3] in unambiguous_dna_by_id[code].start_codons:
        protein = "M" + protein[1:]
    return clean(name, protein)


def _coding_sequences(contigs: Iterator[Contig]) -> Iterator[pa.Table]:
    """Code 4 is taken if TGA is the one stop codon that many genes have inside."""
    first = list(islice(contigs, RECORDS_AT_ONCE))
    inner = [set(re.findall("...", bases[:-3])) & {"TAA", "TAG", "TGA"} for _, bases in first]
    code = 4 if inner.count({"TGA"}) > max(len(first) / 4, 2) else 11
    return tables_of(translated(name, bases, code) for name, bases in chain(first, contigs))


def _found(finder: Any, contigs: list[Contig]) -> pa.Table:
    records, loci = [], []
    for name, bases in contigs:
        for number, gene in enumerate(finder.find_genes(bases), 1):
            records.append(clean(f"{name}_{number}", gene.translate()))
            loci.append((name, gene.begin, gene.end, "+" if gene.strand > 0 else "-"))
    return table_of(records, loci)


def _batches(contigs: Iterable[Contig]) -> Iterator[list[Contig]]:
    batch, size = [], 0
    for contig in contigs:
        batch.append(contig)
        if (size := size + len(contig[1])) >= BASES_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _under_code(contigs: list[Contig], code: int, threads: int) -> tuple[float, Any, pa.Table]:
    """The share of the bases that is in genes, the trained finder, and the genes."""
    from pyrodigal import GeneFinder

    finder: Any = GeneFinder(mask=True)
    finder.train(*(bases for _, bases in contigs), translation_table=code)
    genes = pa.concat_tables(ordered_map(partial(_found, finder), _batches(contigs), threads))
    known = sum(len(bases) - bases.count("N") for _, bases in contigs)
    return 3 * (pc.sum(genes["length"]).as_py() or 0) / max(known, 1), finder, genes


def _seem_broken(density: float, genes: pa.Table) -> bool:
    frames = genes["gene_start"].to_numpy() % 3 + 3 * pc.equal(genes["strand"], "+").to_numpy()
    return density < DENSE or (frames[1:] == frames[:-1]).sum() > SAME_FRAME * len(frames)


def proteins_of(
    contigs: Iterator[Contig], mode: str, name: str, threads: int
) -> Iterator[pa.Table]:
    """Tables of records for the DNA of the input `name`. `mode` is one of GENE_MODES."""
    from pyrodigal import GeneFinder

    if mode == "cds":
        yield from _coding_sequences(contigs)
        return
    finder, first, size = GeneFinder(meta=True, mask=True), [], 0
    while mode == "genome" and size < LARGEST_TRAINING and (contig := next(contigs, None)):
        first.append(contig)
        size += len(contig[1])
    if size >= SMALLEST_GENOME:
        density, finder, genes = _under_code(first, 11, threads)
        if (
            _seem_broken(density, genes)
            and (other := _under_code(first, 4, threads))[0] > density + DENSER
        ):
            log.info(f"{name}: genetic code 4, whose genes cover {other[0]:.0%}, not {density:.0%}")
            _, finder, genes = other
        first = []
        yield genes
    elif mode == "genome":
        log.info(f"{name} has under {SMALLEST_GENOME:,} bases, so it is read as a metagenome")
    yield from ordered_map(partial(_found, finder), _batches(chain(first, contigs)), threads)
