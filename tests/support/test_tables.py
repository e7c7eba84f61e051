"""Tables as text, and names as files."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from famnet.support.files import file_name
from famnet.support.tables import write_table

cells = st.tuples(
    st.none() | st.text('a ,\t"\né', max_size=4), st.floats(), st.integers(-9, 9), st.booleans()
)


@pytest.mark.parametrize(("name", "separator"), [("a.tsv", "\t"), ("a.csv", ",")])
@given(st.lists(cells, min_size=1))
def test_pandas_reads_back_what_was_written(tmp_path_factory, name, separator, rows):
    path = tmp_path_factory.getbasetemp() / name
    table = pd.DataFrame(rows, columns=["a,", "b", "c", "d"])
    table = table.drop(columns="d").assign(e=table.c.astype("Int64").where(table.d))
    write_table([table, table[:0], table[1:]], path)
    read = pd.read_csv(path, sep=separator, dtype={"a,": str, "e": "Int64"})
    expected = pd.concat([table, table[1:]], ignore_index=True)
    assert read["a,"].fillna("").tolist() == expected["a,"].fillna("").tolist()
    pd.testing.assert_frame_equal(read.iloc[:, 1:], expected.iloc[:, 1:], check_exact=True)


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
