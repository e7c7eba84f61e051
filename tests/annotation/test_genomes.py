"""From DNA, GenBank files and folders to what other tools read, and to the summary page."""

import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Data.CodonTable import standard_dna_table
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord
from browser import after, visit
from conftest import famnet_here, fasta, hmm_text

import famnet
from famnet.annotation.rows import COLUMNS
from famnet.support.errors import FamnetError

CODONS = {}
for codon, residue in standard_dna_table.forward_table.items():
    CODONS.setdefault(residue, []).extend([codon] * (3 if codon[2] in "AT" else 1))
PLACE = ["contig", "gene_start", "gene_end", "strand"]


def genome_of(proteins, tryptophan="TGG"):
    """Each protein's gene behind a ribosome's site, on alternating strands."""
    rng, bases, features = np.random.default_rng(0), "", []
    for k, protein in enumerate(proteins):
        codons = map((CODONS | {"W": [tryptophan]}).get, protein[1:])
        gene = "ATG" + "".join(options[rng.integers(len(options))] for options in codons) + "TAA"
        unit = "TAATTAATTAAGGAGG" + "".join(rng.choice(list("AC"), 7)) + gene + "TTAATTAATTAA"
        start = len(bases) + (12 if k % 2 else 23)
        notes = {"locus_tag": [f"g{k}"]} | ({"translation": [f"M{protein[1:]}"]} if k % 3 else {})
        features.append(
            SeqFeature(
                SimpleLocation(start, start + len(gene), -1 if k % 2 else 1),
                "CDS",
                qualifiers=notes,
            )
        )
        bases += str(Seq(unit).reverse_complement()) if k % 2 else unit
    return SeqRecord(
        Seq(bases), "c1", "c1", features=features, annotations={"molecule_type": "DNA"}
    )


@pytest.fixture(scope="module")
def members(demo, model):
    plain = demo[~demo.sequence.str.contains("[XBZUO]")][::10]
    return plain[(model.predict(plain.sequence).confidence > 0.7).to_numpy()]


@pytest.fixture(scope="module")
def genome(members):
    return genome_of(members.sequence)


def places(genome):
    return [
        ["c1", f.location.start + 1, f.location.end, "-+"[f.location.strand > 0]]
        for f in genome.features
    ]


def test_the_same_genes_in_any_form_give_the_same_families(model, members, genome, tmp_path):
    genes = fasta((f"g{k}", f.extract(genome.seq)) for k, f in enumerate(genome.features))
    prokka = re.sub(
        r"\A.*", f"LOCUS       c1{len(genome)} bp   DNA linear", genome.format("genbank")
    )
    prokka = re.sub(r"(?m)^(ACCESSION|VERSION).*", r"\1", prokka).replace(
        "Qualifiers\n", f"Qualifiers\n     source          1..{len(genome)}\n"
    )
    for text in genome.format("genbank"), genome.format("embl"), prokka, genes:
        (tmp_path / "a").write_text(text)
        table = model.predict(tmp_path / "a", genes="cds" if text is genes else None)
        assert table.family.tolist() == members.family.tolist() and table.id[1] == "g1"
        assert table.length.tolist() == members.sequence.str.len().tolist()
        assert text is genes or table[PLACE].values.tolist() == places(genome)


@pytest.mark.parametrize(
    ("mode", "tryptophan"), [("genome", "TGG"), ("genome", "TGA"), ("metagenome", "TGG")]
)
def test_genes_are_found_under_either_code(model, members, mode, tryptophan):
    genome = genome_of(members.sequence, tryptophan)
    table = model.predict(genome.format("fasta"), genes=mode).dropna(subset="family")
    assert table.family.tolist() == members.family.tolist()
    assert np.mean([row in places(genome) for row in table[PLACE].values.tolist()]) > 0.8


def test_little_dna_is_a_metagenome_and_dna_needs_the_option(model, members, genome, tmp_path):
    assert model.predict(genome[:5000], genes="genome").family[0] == members.family.iloc[0]
    bare = SeqRecord(genome.seq, "c1", annotations=genome.annotations)
    for text in genome.format("fasta"), bare.format("genbank"):
        (tmp_path / "a").write_text(text)
        with pytest.raises(FamnetError, match="--genes genome"):
            model.predict(tmp_path / "a")
    (tmp_path / "a").write_text(genome.format("genbank")[:-5000])
    with pytest.raises(FamnetError, match="cut short"):
        model.predict(tmp_path / "a")


def test_a_folder_gives_each_genome_once(model, genome, three, tmp_path):
    forms = {
        "gb": genome[:9000].format("genbank"),
        "dna": genome[:9000].format("fasta"),
        "aa": fasta(three),
    }
    for name, form in {
        "prokka/p.gbk": "gb", "prokka/p.faa": "aa", "prokka/p.fna": "dna", "prokka/p.ffn": "dna",
        "bakta/b.gbff": "gb", "bakta/b.hypotheticals.faa": "aa", "GCF_1_protein.faa": "aa",
        "GCF_1_genomic.fna": "dna", "n/protein.faa": "aa", "n/GCF_2_genomic.fna": "dna",
        "z.fna": "dna",
    }.items():  # fmt: skip
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(forms[form])
    table = model.predict(tmp_path, genes="genome", threads=2)
    assert table["sample"].unique().tolist() == ["GCF_1_protein", "z", "b", "protein", "p"]


@pytest.fixture
def outputs(model_folder, genome, three, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g;1.fna").write_text(genome[:30_000].format("fasta").replace(">c1", ">c=1,é"))
    Path("<b>.faa").write_text(
        fasta([("a;b", three["his"] + three["trp"]), ("a;b", "MKV"), ("", "")])
    )
    Path("names.tsv").write_text("family\tdescription\nHisRS\t50% a=b; c,d & <i>\n")
    return partial(
        famnet_here,
        "predict",
        model_folder(),
        "g;1.fna",
        "<b>.faa",
        "--genes",
        "genome",
        "--names",
        "names.tsv",
    )


def test_gff3_is_valid_and_keeps_users_text(outputs):
    outputs("-o", "a.GFF3", "--proteins", "found.faa")
    if shutil.which("gt"):
        subprocess.run(["gt", "gff3validator", "a.GFF3"], check=True)
    rows = [line.split("\t") for line in Path("a.GFF3").read_text().splitlines() if line[0] != "#"]
    assert (
        unquote(rows[0][0]) == "g;1|c=1,é" and rows[0][2] == "CDS" and rows[-1][2] == "polypeptide"
    )
    values = [
        {k: unquote(v) for k, v in (pair.split("=") for pair in row[8].split(";"))} for row in rows
    ]
    assert len({row["ID"] for row in values}) == len(rows)
    assert "50% a=b; c,d & <i>" in {row.get("product") for row in values}
    assert len(list(SeqIO.parse("found.faa", "fasta"))) == len(rows) - 1


def test_saved_proteins_keep_their_coordinates(model, model_folder, genome, tmp_path):
    (tmp_path / "a.fna").write_text(genome[:30_000].format("fasta"))
    famnet_here(
        "predict",
        model_folder(),
        tmp_path / "a.fna",
        "--genes",
        "metagenome",
        "--proteins",
        tmp_path / "a.faa",
        "-o",
        os.devnull,
    )
    assert model.predict(tmp_path / "a.faa").equals(
        model.predict(tmp_path / "a.fna", genes="metagenome")
    )


def test_anvio_assigned_only_and_group_counts(outputs):
    outputs("--format", "anvio", "-o", "functions.txt", "--group-counts", "groups.csv")
    outputs("--assigned-only", "-o", "a.tsv")
    table, functions = pd.read_csv("a.tsv", sep="\t"), pd.read_csv("functions.txt", sep="\t")
    assert list(table) == list(COLUMNS) and set(table.status) == {"assigned"}
    assert list(functions) == ["gene_callers_id", "source", "accession", "function", "e_value"]
    assert len(functions) == len(table) + 1 and set(functions.accession[-2:]) == {"TrpRS", "HisRS"}
    expected = pd.crosstab(table["sample"], table.group).loc[["g;1", "<b>"]]
    assert pd.read_csv("groups.csv", index_col=0).to_dict() == expected.to_dict()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_summary_page_compares_samples(outputs):
    outputs("-o", "a.tsv", "--summary", "page.html")
    page = Path("page.html").resolve()
    text = visit(page)
    assert (
        "<b> 1 assigned 1 unknown 1 invalid 33.3%, 1 of 3" in text
        and "50% a=b; c,d & <i>" in text
        and "100.0%" in text
    )
    script = """
    byId("count").click();
    for (const [id, text] of [["family-search", "his"], ["sample-search", "<"]]) {
      byId(id).value = text;
      byId(id).dispatchEvent(new Event("input"));
    }
    const saved = new DOMParser().parseFromString(svgText("categories"), "image/svg+xml");
    document.body.append("saved " + saved.documentElement.nodeName);
    """
    text = after(page, script)
    assert "1 of 1 families Family Group Description Samples Total <b> HisRS class II" in text
    assert (
        "1 of 2 samples" in text
        and "100.0%" not in text.partition("Model and settings")[0]
        and "saved svg" in text
    )


def test_ncbis_cog_table_names_a_model_from_an_archive(three, tmp_path, capsys):
    famnet.train(three, {"trp": "COG0180", "his": "COG0124"}, out=tmp_path / "m", method="phmm")
    archive = shutil.make_archive(tmp_path / "m", "gztar", tmp_path, "m")
    (tmp_path / "cog-24.def.tab").write_text(
        'COG0124\tJE\tHistidyl-tRNA "synthetase\tHisS\t\nCOG0180\tJ\tTrp ligase\tTrpS\t\n'
    )
    famnet_here("info", archive, "--families", "--names", tmp_path / "cog-24.def.tab")
    assert capsys.readouterr().out.splitlines()[2].startswith("COG0180\tJ\tTrp ligase\t1\t")
    model = famnet.load(archive, names=tmp_path / "cog-24.def.tab")
    assert model.families.group_description[0].startswith("Translation")
    assert model.predict(three["his"]).description[0] == 'Histidyl-tRNA "synthetase'


def test_explain_says_why(model_folder, hmms, demo, three, tmp_path, capsys):
    (tmp_path / "a.faa").write_text(fasta(three | {"part": three["his"][200:240], "none": ""}))
    famnet_here("explain", model_folder(), tmp_path / "a.faa", "trp", "part", "none")
    text = capsys.readouterr().out
    assert all(
        words in text
        for words in ("assigned to TrpRS", "members' bits", " PP", "Lowered by", "empty sequence")
    )
    assert re.search(r"TrpRS .* (\w+) \(\d+ bits\)", text)[1] in set(
        demo.id[demo.family == "TrpRS"]
    )
    (tmp_path / "a.hmm").write_bytes(hmm_text(hmms))
    for model, words in (tmp_path / "a.hmm", "cut-off"), (model_folder("phmm"), "nearest member"):
        famnet_here("explain", model, tmp_path / "a.faa", "trp")
        assert words in capsys.readouterr().out
    with pytest.raises(FamnetError, match="has no protein x"):
        famnet_here("explain", model_folder(), tmp_path / "a.faa", "x")
    assert b"tryptophan" in (model_folder() / "profiles.h3m").read_bytes()
