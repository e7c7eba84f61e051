"""Reading and cleaning sequences."""

import bz2
import gzip
import lzma
import tracemalloc
from io import StringIO

import numpy as np
import pyarrow as pa
import pytest
from conftest import QUERIES, biopython_records, fasta
from hypothesis import given, settings
from hypothesis import strategies as st

from famnet import FamnetError
from famnet.sequences import fasta as reader
from famnet.sequences.cleaning import aligned_row, clean
from famnet.sequences.fasta import read_tables
from famnet.sequences.packed import Packed
from famnet.sequences.records import RECORDS, table_of

names = st.text("abcXYZ0189_|.-β", min_size=1, max_size=12)
residues = st.text("ACDEFGHIKLMNPQRSTVWYXBZJUO", max_size=150)
PROTEIN = "MKRIFSGVKPTGHLTLGNYLGAVRRWVDVDQHGADALFCVVDLHALTVDHDPARVRRLSR"


def read(tmp_path, content):
    path = tmp_path / "in.faa"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(record.id, record.sequence) for record in reader.read_fasta(path)]


@given(st.lists(st.tuples(names, residues), min_size=1), st.integers(1, 80), st.integers(40, 300))
def test_entries_equal_biopythons_wherever_blocks_end(entries, width, block):
    text = "".join(
        f">{name} a > b\n" + "".join(s[i : i + width] + "\n" for i in range(0, len(s), width))
        for name, s in entries
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "BLOCK", block)
        got = [
            (name, clean(name, s).sequence)
            for name, s, _ in reader.parse_entries(StringIO(text), "text")
        ]
    assert got == [(record.id, str(record.seq)) for record in biopython_records(StringIO(text))]


@given(residues.filter(bool), st.randoms())
def test_layout_changes_no_residue(sequence, random):
    layout = ["", "", " ", "\n", "12", "-", ".", "\t", "\u00a0", "\u200b"]
    typed = "".join(random.choice([c, c.lower()]) + random.choice(layout) for c in sequence)
    assert clean("", typed + random.choice(["", "*", "*\n"]))[1:] == clean("", sequence)[1:]
    assert aligned_row(typed).replace("-", "") == sequence


@pytest.mark.parametrize(
    "change",
    [
        lambda text: b"\xef\xbb\xbf\r\n" + text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: b"My proteins, March 2024\n\n" + text,
        lambda text: b"; a -> b\n" + text.replace(b"\n>", b"\n# next > last\n\n>"),
        lambda text: text.replace(b"\n>", b">"),
        lambda text: text.replace(b"\n>", b"\n\xef\xbb\xbf  > "),
        lambda text: text.replace(b">a", b">a \xe9t\xe9").rstrip(),
        gzip.compress,
        bz2.compress,
        lzma.compress,
    ],
)
def test_files_as_users_save_them(tmp_path, change):
    entries = [("a", PROTEIN), ("b", PROTEIN[::-1])]
    assert read(tmp_path, change(fasta(entries).encode())) == entries


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PROTEIN, "no header"),
        (f"{PROTEIN}\n>a\nMKV\n", "no header"),
        (f"{PROTEIN[:10]} {PROTEIN[10:20]} {PROTEIN[20:]}\n>a\nMKV\n", "no header"),
        ("id,family\na,b\n", "not FASTA"),
        ("<!DOCTYPE html>\n<html>\n>a\nMKV", "a web page"),
        ("c1\tX\tCDS\t1\t90\t.\t+\t0\tproduct=3'->5' exonuclease\n", "GFF"),
        ("BLASTP 2.12.0+\n\n>hit\nLength=3\n", "BLAST"),
        ("id\tname\na\tx->y\nb\tz\n", "a table"),
        ("Dear all,\n> so it was\nYes, it was; but (alas) no more!\n", "followed by other text"),
        ("@read\nACGT\n+\n>>>>\n", "FASTQ"),
        (">a\nMKV\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(fasta({"a": PROTEIN * 50}).encode())[:-20], "cut short"),
        (gzip.compress(b">a\nMKV\n")[:10] + b"\xff" * 30, "corrupt"),
        (lzma.compress(fasta({"a": PROTEIN}).encode())[:-20], "cut short"),
        (fasta({"a": "ATGAAGAGGATATTCAGCGGGGTGAAGCCGNNR", "b": "ATG"}), "gene caller"),
    ],
)
def test_bad_files_are_refused_with_their_cause(tmp_path, content, cause):
    with pytest.raises(FamnetError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("text", "sequence", "valid", "note"),
    [
        ("MK*V*", "MKXV", True, "1 inner stop"),
        ("MK??V.", "MKXXV", True, "2 unknown residue"),
        ("GATTACAG", "GATTACAG", True, ""),
        ("GA" * 40, "GA" * 40, True, ""),
        ("acgu" * 10, "ACGU" * 10, False, "DNA"),
        ("--*", "", False, "empty"),
        ("Sequence unavailable", "", False, "no sequence"),
        ("MK$V", "MK$V", False, "'$'"),
        ("M" * 100_000, "M" * 100_000, True, ""),
        ("M" * 100_001, "M" * 100_001, False, "100,000"),
    ],
    ids=range(10),
)
def test_cleaning(text, sequence, valid, note):
    record = clean("a", text)
    assert (record.sequence, record.valid) == (sequence, valid)
    assert note in record.note and bool(note) == bool(record.note)


@given(
    st.lists(st.text("ACDEFXBZJ", max_size=20), min_size=1), st.integers(-3, 25), st.integers(0, 25)
)
def test_packed_sequences_cut_and_reverse_as_strings_do(texts, start, stop):
    packed, rows = Packed.of(texts), np.arange(len(texts))
    assert list(map(packed.cut(rows[::-1], start, stop).text, rows)) == [
        text[max(start, 0) : stop] for text in reversed(texts)
    ]
    assert list(map(packed.backward().text, rows)) == [text[::-1] for text in texts]


oddities = st.sampled_from(
    [*"*?$-.~ \t\r\n1#;>é\u00a0\x1c\x1a", "\n#", "*\n", "ACGT" * 9, "u", "//", "NULL"]
)
bodies = st.lists(st.text("MKVLEacgtn", max_size=40) | oddities, max_size=6).map("".join)
headers = st.text("ab| \tβ\u2003>", max_size=5)


def outcome(read):
    try:
        return read().drop_columns("stop").to_pylist()  # a record has lost its final *
    except FamnetError as error:
        return str(error)


@settings(max_examples=400)
@given(st.lists(st.tuples(headers, bodies)), st.integers(20, 300))
def test_the_kernel_reads_what_python_reads(tmp_path_factory, entries, block):
    path = tmp_path_factory.getbasetemp() / "entries.faa"
    path.write_bytes("\n".join(f">{header}\n{body}" for header, body in entries).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "BLOCK", block)
        bulk = outcome(lambda: pa.concat_tables([RECORDS.empty_table(), *read_tables(path)]))
        assert bulk == outcome(lambda: table_of(list(reader.read_fasta(path))))


def test_the_kernel_keeps_the_length_limit(tmp_path):
    (tmp_path / "a.faa").write_text(f">a\n{'E' * 100_000}*\n>b\n{'E' * 100_001}\n")
    rows = pa.concat_tables(read_tables(tmp_path / "a.faa")).to_pylist()
    assert [(row["length"], len(row["sequence"])) for row in rows] == [
        (100_000, 100_000),
        (100_001, 0),
    ]


@pytest.mark.parametrize("line_end", ["", "\n"])
def test_only_the_start_of_a_huge_record_is_held(tmp_path, line_end):
    (tmp_path / "a.faa").write_text(
        fasta({"a": PROTEIN, "b": (PROTEIN + line_end) * 10**6, "c": PROTEIN})
    )
    next(reader.read_tables(QUERIES))  # compiles
    tracemalloc.start()
    rows = pa.concat_tables(read_tables(tmp_path / "a.faa")).to_pydict()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows["length"] == [60, 60_000_000, 60] and rows["sequence"] == [PROTEIN, "", PROTEIN]
    assert "over the limit" in rows["note"][1] and peak < 10 * reader.LONGEST_ENTRY
