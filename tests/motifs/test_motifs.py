"""Motifs from filters, from alignments and from MEME."""

import os
import re
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from Bio import motifs as biopython_motifs
from browser import visit
from conftest import cli, fasta

import famnet
from famnet import FamnetError
from famnet.motifs.matrix import Motif, likeness
from famnet.motifs.meme import minimal_format, parse_meme
from famnet.report.motif_page import motifs_of_file as motifs
from famnet.sequences.alphabet import RESIDUES
from famnet.sequences.packed import Packed

PLANTED, SHARED = ["WHCMWYFQ", "FYQNPDEC", "KDEKRHWT"], "CPWCGHCM"


def motif_of(text):
    return Motif.of(text, Packed.of([text] * 50).codes.reshape(50, -1))


@pytest.fixture(scope="module", params=[False, True], ids=["fused", "literal"])
def planted(request, tmp_path_factory):
    """Three families that each have a motif of their own, and all have another."""
    folder, rng = tmp_path_factory.mktemp("planted"), np.random.default_rng(0)

    def noise():
        return "".join(rng.choice(list(RESIDUES), rng.integers(10, 30)))

    for number, planted in enumerate(PLANTED):
        members = (noise() + planted + noise() + SHARED + noise() for _ in range(150))
        (folder / f"{number}.faa").write_text(fasta(enumerate(members)))
    settings = {"widths": [8], "filters": 32, "hidden": 32, "length": 110, "learning_rate": 0.01}
    famnet.train(
        families=folder, out=folder / "m", method="deepfam", literal=request.param, **settings
    )
    return folder


def test_a_planted_motif_is_recovered_and_one_in_every_family_is_not(planted, tmp_path):
    table = motifs(planted / "m", planted / "0.faa", out=tmp_path)
    assert re.search("WHCMW|HCMWY|CMWYF|MWYFQ", table.consensus[0]) and table.active[0] > 0.9
    assert not table.consensus[:3].str.contains("WCGH").any()
    assert table.alignment_similarity[0] > 0.8
    sequences = dict(re.findall(r">(.*)\n(.*)", (planted / "0.faa").read_text()))
    sites = pd.read_csv(tmp_path / "sites.tsv", sep="\t", dtype={"id": str})
    assert all(sequences[r.id][r.start - 1 : r.end] == r.sequence for r in sites.itertuples())
    with (tmp_path / "motifs.meme").open() as file:
        lines = re.findall(r"MOTIF (\S+)", file.read())
    assert lines == table.motif.tolist() and "MEME was not at hand" in visit(
        tmp_path / "motifs.html"
    )


def test_the_command_runs_meme_if_it_is_installed(planted, tmp_path):
    """A script stands in for MEME."""
    (tmp_path / "result").write_text(minimal_format([motif_of("AAAAAAAA"), motif_of(PLANTED[1])]))
    (tmp_path / "meme").write_text(
        f'#!/bin/sh\necho "$@" > "{tmp_path}/given"\ncat "{tmp_path}/result"\n'
    )
    (tmp_path / "meme").chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = cli("motifs", planted / "m", planted / "1.faa", "--top", 2, env=os.environ | path)
    table = pd.read_csv(StringIO(done.stdout), sep="\t")
    assert table.meme_match.tolist() == ["MEME-2"] * 2 and table.meme_similarity[0] > 0.7
    assert "-nmotifs 30 -minw 8 -maxw 36" in (tmp_path / "given").read_text()


def test_class_one_synthetases_show_high_or_kmsks(model_folder, demo, tmp_path):
    """Not in every family, since filters need only tell families apart. GluRS has HIGG."""
    shown = {"class I": [], "class II": []}
    for (group, _), members in demo.groupby(["group", "family"]):
        (tmp_path / "a.faa").write_text(fasta(zip(members.id, members.sequence, strict=True)))
        table = motifs(model_folder("deepfam"), tmp_path / "a.faa")
        shown[group].append(table.consensus.str.contains("H[ILMV]G[HNG]|K[MLF]SK[SR]").any())
    assert np.mean(shown["class I"]) > 0.5 > 2 * np.mean(shown["class II"])


def test_biopython_reads_our_minimal_format():
    """Its reader knows only nucleotides, so the first four residues stand in for them."""
    text = minimal_format([motif_of("ACDEEA"), motif_of("DDC")])
    text = re.sub(r"(?m)^((?:[\d.]+ ){3}[\d.]+) .*", r"\1", text.replace(RESIDUES, "ACGT"))
    text = re.sub(r"(?m)^A 0.*", "A 0.25 C 0.25 G 0.25 T 0.25", text).replace(
        "alength= 20", "alength= 4"
    )
    assert [
        str(motif.consensus) for motif in biopython_motifs.parse(StringIO(text), "minimal")
    ] == [
        "ACGTTA",
        "GGC",
    ]


def test_memes_results_are_read_as_text_and_as_xml():
    rows = motif_of("WHC").frequencies
    lines = "\n".join(" " + "  ".join(f"{value:.6f}" for value in row) for row in rows)
    text = (
        "log-odds matrix: w= 3\n -9 4\n---\nletter-probability matrix: alength= 20 w= 3 nsites= 7 "
        f"E= 1.1e-009 \n{lines} \n{'-' * 80}\n\nTime 1.2 secs."
    )
    arrays = "".join(
        f"<alphabet_array>{''.join(f'<value>{v}</value>' for v in row)}</alphabet_array>"
        for row in rows
    )
    xml = (
        "<?xml version='1.0'?><MEME><motifs><motif "
        f"sites='7'><probabilities><alphabet_matrix>{arrays}</alphabet_matrix></probabilities></motif></motifs></MEME>"
    )
    for content in text, xml:
        assert [(motif.consensus, motif.sites) for motif in parse_meme(content, "x")] == [
            ("WHC", 7)
        ]
    with pytest.raises(FamnetError, match="not of proteins"):
        parse_meme("letter-probability matrix: w= 1\n0.25 0.25 0.25 0.25\n", "x")


def test_likeness_finds_the_offset():
    short, long = motif_of("WHCMWYFQ"), motif_of("AAAWHCMWYFQKK")
    assert likeness(short, long) == pytest.approx((1, -3)) and likeness(long, short).offset == 3
    assert likeness(short, motif_of("KDEKRGST")).similarity < 0.1


def test_what_has_no_motifs_says_why(model_folder, tmp_path):
    (tmp_path / "a.faa").write_text(">a\nM\n")
    with pytest.raises(FamnetError, match="phmm model has no motif filters"):
        motifs(model_folder("phmm"), tmp_path / "a.faa")
    assert motifs(model_folder("deepfam"), tmp_path / "a.faa", out=tmp_path).empty
    assert "No filter is active" in visit(tmp_path / "motifs.html")
