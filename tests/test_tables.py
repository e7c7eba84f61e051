"""Records in bulk, and tables as text, each against the plain way to do it."""

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from famnet import FamnetError
from famnet.files import file_name
from famnet.sequences import fasta
from famnet.sequences.records import RECORDS, read_tables, table_of
from famnet.tables import write_table

oddities = st.sampled_from(
    [*"*?$-.~ \t\r\n1#;>é\u00a0\x1c\x1a", "\n#", "*\n", "ACGT" * 9, "u", "//"]
)
bodies = st.lists(st.text("MKVLEacgtn", max_size=40) | oddities, max_size=6).map("".join)
headers = st.text("ab| \tβ\u2003>", max_size=5)


def outcome(read):
    try:
        return read().to_pylist()
    except FamnetError as error:
        return str(error)


@settings(max_examples=400)
@given(st.lists(st.tuples(headers, bodies)), st.integers(20, 300))
def test_the_kernel_reads_what_python_reads(tmp_path_factory, entries, block):
    path = tmp_path_factory.getbasetemp() / "entries.faa"
    path.write_bytes("\n".join(f">{header}\n{body}" for header, body in entries).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta, "BLOCK", block)
        bulk = outcome(lambda: pa.concat_tables([RECORDS.empty_table(), *read_tables(path)]))
        assert bulk == outcome(lambda: table_of(list(fasta.read_fasta(path))))


def test_the_kernel_keeps_the_length_limit(tmp_path):
    (tmp_path / "a.faa").write_text(f">a\n{'E' * 100_000}*\n>b\n{'E' * 100_001}\n")
    rows = pa.concat_tables(read_tables(tmp_path / "a.faa")).to_pylist()
    assert [(row["length"], len(row["codes"])) for row in rows] == [
        (100_000, 100_000),
        (100_001, 0),
    ]


cells = st.tuples(
    st.none() | st.text('a ,\t"\né', max_size=4), st.floats(), st.integers(-9, 9), st.booleans()
)


@pytest.mark.parametrize(("name", "separator"), [("a.tsv", "\t"), ("a.csv", ",")])
@given(st.lists(cells, min_size=1))
def test_text_is_what_pandas_writes(tmp_path_factory, name, separator, rows):
    path = tmp_path_factory.getbasetemp() / name
    table = pd.DataFrame(rows, columns=["a,", "b", "c", "d"])
    table = table.drop(columns="d").assign(e=table.c.astype("Int64").where(table.d))
    write_table([table, table[:0], table[1:]], path)
    assert path.read_bytes().decode() == pd.concat([table, table[1:]]).to_csv(
        sep=separator, index=False
    )


@given(st.text(min_size=1, max_size=200), st.text(min_size=1))
def test_any_name_is_one_file_name(name, more):
    safe = file_name(name)
    assert (
        "/" not in safe and safe[0] != "." and len(safe) <= 150 and safe != file_name(name + more)
    )


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_numbers_have_no_more_digits_than_they_were_given(tmp_path, kind):
    numbers = pd.Series([2.193, 1, None, 3e-20], dtype=kind)
    write_table([pd.DataFrame({"id": "a", "number": numbers})], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().split()[1:] == ["a,2.193", "a,1.0", "a,", "a,3e-20"]
