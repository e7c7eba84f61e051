"""What `predict` says, through the Python API."""

import os
import subprocess
import sys
from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import QUERIES, biopython_records, fasta

import famnet
from famnet import FamnetError
from famnet.annotation.inputs import sample_names
from famnet.sequences.alphabet import BACKGROUND, RESIDUES

EVERY_MODE = [("famnet", "balanced"), ("famnet", "fast"), ("famnet", "thorough")]
EVERY_MODE += [("deepfam", "fast"), ("phmm", "thorough")]
COLUMNS = "sample id length status family group description confidence evidence bits evalue"
COLUMNS = [*COLUMNS.split(), "start", "end", "coverage", "also", "note", "candidate"]
COLUMNS += ["contig", "gene_start", "gene_end", "strand"]
FAMILIES = ["TrpRS", "HisRS", "TyrRS"]


def noise(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list(RESIDUES), length, p=BACKGROUND))


def places(also):
    return [
        (name, *map(int, span.split("-"))) for name, span in (p.split(":") for p in also.split(";"))
    ]


@pytest.mark.parametrize(("method", "mode"), EVERY_MODE)
def test_the_demos_queries(model_folder, queries, method, mode):
    table = famnet.load(model_folder(method)).predict(QUERIES, mode=mode)
    assert table.columns.tolist() == COLUMNS and table.id.tolist() == queries.id.tolist()
    right = table.family.fillna("none") == queries.family
    assert right.sum() >= (45 if method == "deepfam" else 49)
    assert (table.status[~right] == "unknown").all()
    assert table.bits[right].notna().all() == table.evalue[right].notna().all() == (mode != "fast")
    assert mode != "thorough" or table.start[right].notna().all()


@pytest.mark.parametrize(("method", "mode"), EVERY_MODE)
def test_junk_gets_no_family(model_folder, demo, method, mode):
    rng = np.random.default_rng(0)
    junk = ["".join(rng.permutation(list(sequence))) for sequence in demo.sequence]
    junk += [
        unit * times for unit in [*RESIDUES, "X", "EK", "GPP", "EALKR"] for times in (1, 40, 300)
    ]
    junk += [noise(length, length) for length in [*range(2, 100), 3000, 30_000]]
    table = famnet.load(model_folder(method)).predict(junk, mode=mode)
    assert (table.status == "assigned").sum() <= len(junk) / 1000 + (mode == "fast")


def test_a_repeated_motif_is_no_member(model, three):
    repeats = [sequence[i : i + 7] * 150 for sequence in three.values() for i in range(300)]
    table = model.predict(repeats, min_confidence=0)
    assert table.confidence.max() == 0


def test_messy_sequences_give_the_same_families(model, three):
    trp, his, tyr = three.values()
    numbered = "\n".join(f"{i + 1:9} {trp[i : i + 60].lower()}" for i in range(0, len(trp), 60))
    for texts in (
        (trp, his, tyr),
        (trp + "*", his + ".", tyr[:200] + "*" + tyr[201:]),
        (numbered, f"--{his[:90]}-----{his[90:]}", tyr[:50] + "UOBZJX" + tyr[56:]),
    ):
        table = model.predict(fasta(enumerate(texts)))
        assert table.family.tolist() == FAMILIES
        assert table.length.tolist() == list(map(len, three.values()))
        assert table.note.notna().tolist() == [False, False, "*" in texts[2]]


def test_every_record_has_one_row_in_order(model, three):
    entries = [
        ("007", three["trp"]), ("007", three["his"]), ("NA", ""), ("", "ATGAAGAGGATATTCAGC" * 9),
        ('sp|P1|A_B\tβ, "x"', "GATTACAG"), ("<b>x</b>", "M" * 100_001), ("last", three["trp"]),
    ]  # fmt: skip
    table = model.predict(fasta(entries))
    assert table.id.tolist() == ["007", "007", "NA", "", "sp|P1|A_B", "<b>x</b>", "last"]
    statuses = "assigned assigned invalid invalid unknown invalid assigned"
    assert table.status.tolist() == statuses.split()
    notes = table.note[table.status == "invalid"]
    assert all(word in note for word, note in zip(["empty", "DNA", "100,000"], notes, strict=True))
    assert table.family.notna().equals(table.status == "assigned")


@pytest.mark.parametrize(("method", "mode"), [("famnet", "balanced"), ("phmm", "thorough")])
def test_a_fusion_gives_both_families_with_coordinates(model_folder, three, method, mode):
    trp, his = three["trp"], three["his"]
    row = famnet.load(model_folder(method)).predict(trp + "GSGS" + his, mode=mode).iloc[0]
    found = {name: span for name, *span in [(row.family, row.start, row.end), *places(row.also)]}
    assert found.keys() == {"TrpRS", "HisRS"}
    np.testing.assert_allclose(found["TrpRS"], [1, len(trp)], atol=15)
    np.testing.assert_allclose(found["HisRS"], len(trp) + 4 + np.array([1, len(his)]), atol=15)


def test_nearly_every_fusion_of_two_families_is_resolved(model, queries):
    own = queries[queries.family != ""].sort_values("family")
    own = own[model.predict(own.sequence).confidence.to_numpy() > 0.9]
    other = own.iloc[np.roll(np.arange(len(own)), 7)]
    table = model.predict(own.sequence.to_numpy(object) + other.sequence.to_numpy(object))
    found = [
        {row.family, *(p[0] for p in places(row.also))}
        for row in table.dropna(subset="also").itertuples()
    ]
    expected = [set(pair) for pair in zip(own.family, other.family, strict=True)]
    assert sum(pair in expected for pair in found) == len(found) >= 0.9 * len(expected)


def test_a_protein_of_100000_residues_is_scanned_whole(model, three):
    trp, his = three["trp"], three["his"]
    sequence = noise(40_000) + trp + noise(60_000 - len(trp) - len(his), 1) + his
    row = model.predict(sequence).iloc[0]
    assert (row.length, row.family) == (100_000, "HisRS") and row.end > 99_980
    ((family, start, _),) = places(row.also)
    assert family == "TrpRS" and abs(start - 40_000) < 15


@pytest.mark.parametrize("mode", ["fast", "balanced"])
def test_align_adds_coordinates_and_changes_no_call(model, mode):
    plain, aligned = (model.predict(QUERIES, mode=mode, align=align) for align in (False, True))
    assert plain[["family", "confidence"]].equals(aligned[["family", "confidence"]])
    own = aligned[aligned.status == "assigned"]
    assert (own.evidence == "hmmer").all() and own.coverage.between(0, 1, "right").all()
    assert own.coverage.quantile(0.1) > 0.5
    assert ((own.start >= 1) & (own.start < own.end) & (own.end <= own.length)).all()


@pytest.mark.parametrize("mode", ["fast", "balanced", "thorough"])
def test_no_threshold_assigns_every_valid_record(model, mode):
    table = model.predict(["M", "X" * 99, noise(200), ""], mode=mode, min_confidence=0, align=True)
    assert table.status.tolist() == ["assigned"] * 3 + ["invalid"]


@pytest.mark.parametrize("mode", ["fast", "balanced", "thorough"])
def test_rows_depend_on_neither_batch_nor_threads(model, queries, mode):
    together = model.predict(queries.sequence, mode=mode, threads=2)[:12].drop(columns="id")
    alone = pd.concat(model.predict(s, mode=mode, threads=1) for s in queries.sequence[:12])
    pd.testing.assert_frame_equal(
        together, alone.drop(columns="id").reset_index(drop=True), atol=0.002
    )


def test_paths_strings_and_records_are_all_input(model, three):
    records = biopython_records(QUERIES)
    expected = model.predict(QUERIES).drop(columns="sample")
    for inputs in str(QUERIES), QUERIES.read_text(), iter(records), {r.id: r for r in records}:
        assert model.predict(inputs).drop(columns="sample").equals(expected)
    table = model.predict([three["trp"], QUERIES, records[0].seq])
    assert table["sample"].tolist() == ["input"] + ["queries"] * 68 + ["input"]
    assert model.predict([]).columns.tolist() == COLUMNS


@pytest.mark.parametrize(
    ("method", "inputs", "options", "cause"),
    [
        ("famnet", "missing.faa", {}, "cannot read missing.faa"),
        ("famnet", [3], {}, "cannot read proteins from a int"),
        ("famnet", "proteome", {}, "no file 'proteome'"),
        ("famnet", "my proteins 2", {}, "cannot read my proteins 2"),
        ("famnet", None, {}, "NoneType"),
        ("famnet", b"MKV", {}, "bytes"),
        ("famnet", {"id": ["a"], "sequence": ["MKV"]}, {}, "list"),
        ("famnet", pd.DataFrame({"a": ["MKV"]}), {}, "column named sequence"),
        ("famnet", "MKV", {"min_confidence": 50}, "between 0 and 1"),
        ("famnet", "MKV", {"threads": 0}, "at least 1"),
        ("phmm", "MKV", {"mode": "fast"}, "no mode fast; use thorough"),
        ("deepfam", "MKV", {"align": True}, "no profiles"),
    ],
)
def test_bad_requests_are_refused(model_folder, method, inputs, options, cause):
    with pytest.raises(FamnetError, match=cause):
        famnet.load(model_folder(method)).predict(inputs, **options)


def test_sample_names():
    names = {
        "x/bin.1.faa.gz": "bin.1", "x/bin.2": "bin.2", "GCF_5.2_protein.FASTA": "GCF_5.2_protein",
        "y.pep.fa": "y", "-": "stdin",
        "/a/m/p.faa": "a/m/p", "/b/m/p.faa": "b/m/p", "/c/p.fa": "c/p",
        "z.faa": "z.faa", "z.faa.xz": "z.faa.xz", "E.coli.faa": "E.coli",
    }  # fmt: skip
    assert sample_names(list(names)) == list(names.values())
    with pytest.raises(FamnetError, match="given twice"):
        sample_names(["a.faa", Path("a.faa").absolute()])


def test_files_tables_and_pairs_keep_their_ids(model, three):
    text, series = fasta(three), pd.Series(three)
    for inputs in [
        StringIO(text), BytesIO(text.encode()), text.splitlines(), series, list(three.items()),
        series.to_frame("Seq"), pd.DataFrame({"ID": list(three), "sequence": series.values}),
    ]:  # fmt: skip
        table = model.predict(inputs)
        assert (table.id.tolist(), table.family.tolist()) == (list(three), FAMILIES)
    assert model.predict(("p1", three["trp"])).id.tolist() == ["p1"]
    for missing in {"a": None}, pd.Series([np.nan]), [pd.NA]:
        assert model.predict(missing).status.tolist() == ["invalid"]


def test_threads_share_a_model_under_numbas_workqueue(model_folder):
    code = f"""
import famnet
from concurrent.futures import ThreadPoolExecutor
model = famnet.load({str(model_folder())!r})
tables = list(ThreadPoolExecutor(4).map(model.predict, [{str(QUERIES)!r}] * 24))
assert all(table.equals(tables[0]) for table in tables)
"""
    subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"NUMBA_THREADING_LAYER": "workqueue"},
        check=True,
    )
