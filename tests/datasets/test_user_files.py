"""Label tables and folders of families."""

import gzip

import pandas as pd
import pytest
from conftest import FASTA, fasta

from famnet import FamnetError
from famnet.datasets.user_files import read_files
from famnet.hmm.build import ProfileSettings
from famnet.model.profiles import profile_table
from famnet.model.training_set import TrainingSet

SEQUENCES = {"007": "MKVLAAGIW", "NA": "MKVLSAGIW", "c": "WWPQDEEHH"}
EXPECTED = [["007", "A, b", "MKVLAAGIW"], ["NA", "A, b", "MKVLSAGIW"], ["c", "Z", "WWPQDEEHH"]]


def read(tmp_path, labels, sequences=SEQUENCES):
    (tmp_path / "in.faa").write_text(fasta(sequences))
    (tmp_path / "labels").write_bytes(labels if isinstance(labels, bytes) else labels.encode())
    return read_files(tmp_path / "in.faa", tmp_path / "labels")


@pytest.mark.parametrize(
    "labels",
    [
        "id\tfamily\n007\tA, b\nNA\tA, b\nc\tZ\n",
        "007\tA, b\nNA\tA, b\nc\tZ",
        "My labels\n\n007\tA, b\t\nNA\tA, b\t\n\nc\tZ\t\n",
        'Family,ID\n"A, b",007\n"A, b",NA\nZ,c\n',
        "\ufeffTitle;;\r\n;;\r\nID;Family;Note\r\n007;A, b ;x\r\n;;\r\n NA ;A, b;\r\nc;Z;\r\n",
        "sep=;\nid;family\n007;A, b\nid;family\nNA;A, b\nc;Z\nc;Z\n",
        '#id\tfamily\tdescription\n>007 kinase\tA, b\t"5 prime\nNA\tA, b\t\nc\tZ\tx"\n',
        'id,family,description\n007,"A, b","two\nlines"\nNA,"A, b",\nc,Z,\n',
        'id   family\n007  "A, b"\nNA   "A, b"\nc    Z\n',
    ],
)
def test_labels_as_users_save_them(tmp_path, labels):
    assert read(tmp_path, labels).proteins.values.tolist() == EXPECTED


def test_the_demos_labels_as_a_spreadsheet_saves_them(tmp_path, demo):
    table = demo.drop(columns="sequence").rename(columns=str.title).sample(frac=1, random_state=0)
    text = table.to_csv(sep=";", index=False, lineterminator="\r\n")
    (tmp_path / "labels.csv").write_text(f"Title;;;\r\n;;;\r\n{text};;;\r\n", "utf-8-sig")
    dataset = read_files(FASTA, tmp_path / "labels.csv")
    assert set(map(tuple, dataset.proteins.values)) == set(
        map(tuple, demo[["id", "family", "sequence"]].values)
    )
    assert dataset.families.iloc[1].tolist()[:3] == ["ArgRS", "class I", "arginine-tRNA ligase"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("id\tfamily\n007\tA\nc\tB\n007\tB\n", "007 has two labels, A and B"),
        ("id\tfamily\tgroup\n007\tA\tx\nNA\tA\ty\n", "A is in two groups, x and y"),
        ("id\tfamily\n007\tArgRS\nc\targrs\n", "ArgRS and argrs differ only in letter case"),
        ("id\tfamily\n7\tA\n", "no id in .*'7'.*'007'"),
        ("007\t9\tA\nc\t9\tB\n", "no header that says which"),
        ("007 heat shock\nc heat stable\n", "no header that says which"),
        ("name\tclass\nx\ty\n", "no header with the columns id and family"),
        ("id\tfamily\n007\tA\nc B\n", "line 3"),
        ("id,family\n007,kinase, putative\nc,kinase, other\n", "line 2: more cells"),
        ('id,family\n007,"A\nNA,A\nc,B\n', "line 2: a quote"),
        ("id\tfamily\tFamily\n007\tA\tB\n", "two columns named family"),
        ("id\tfamily\n007\tcafé\n".encode("cp1252"), "UTF-8"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\xa4", "UTF-8"),
        ("", "no header"),
    ],
)
def test_ambiguous_labels_are_refused_with_their_cause(tmp_path, labels, cause):
    with pytest.raises(FamnetError, match=cause):
        read(tmp_path, labels)


def test_an_accent_typed_two_ways_is_one_family(tmp_path):
    assert read(tmp_path, "007\tcaf\u00e9\nc\tcafe\u0301\n").families.family.tolist() == [
        "caf\u00e9"
    ]


def test_two_sequences_under_one_id_are_refused(tmp_path):
    with pytest.raises(FamnetError, match="two different sequences have the id a"):
        read(tmp_path, "a\tA\n", [("a", "MKV"), ("a", "MKL")])


def test_what_is_left_out_is_counted(tmp_path, caplog):
    labels = "id\tfamily\n007\tA\nNA\t\nx\tB\ny\tB\nempty\tB\n"
    dataset = read(tmp_path, labels, SEQUENCES | {"empty": ""})
    assert dataset.proteins.id.tolist() == ["007"]
    assert "Sequences with no label: 2 (NA, c)" in caplog.text
    assert "Labels with no sequence: 2 (x, y)" in caplog.text
    assert "invalid: 1 (empty: empty sequence)" in caplog.text


def test_a_folder_of_families(tmp_path, caplog):
    (tmp_path / "OG1.v2.fa").write_text(fasta({"1": "MKVLAAGIW*", "2": "MKVLGIW."}))
    (tmp_path / "heat shock.FASTA.gz").write_bytes(gzip.compress(b">1\nWWPQ--DE\n>2\nwwpqhh.e\n"))
    (tmp_path / "pf.sto").write_text("# STOCKHOLM 1.0\na/1-4 CC..HH\nb/1-6 CCkkHH\n//\n")
    (tmp_path / "cl.aln").write_text("CLUSTAL W\n\n\nx    FF-Y\ny    FFMY\n")
    (tmp_path / "README.md").write_text("Families.")
    (tmp_path / "._OG1.fa").write_bytes(b"\0")
    proteins = read_files(families=tmp_path).proteins.fillna("")
    assert proteins[["family", "sequence", "aligned"]].values.tolist() == [
        ["OG1.v2", "MKVLAAGIW", ""],
        ["OG1.v2", "MKVLGIW", ""],
        ["cl", "FFY", "FF-Y"],
        ["cl", "FFMY", "FFMY"],
        ["heat shock", "WWPQDE", "WWPQ--DE"],
        ["heat shock", "WWPQHHE", "WWPQHH-E"],
        ["pf", "CCHH", "CC--HH"],
        ["pf", "CCKKHH", "CCKKHH"],
    ]
    assert "README.md" in caplog.text


def test_a_curated_alignment_is_kept(tmp_path, three):
    # No aligner would set two copies of one sequence side by side like this.
    piece = three["trp"][:40]
    (tmp_path / "a.afa").write_text(fasta({"x": piece + "-" * 30, "y": "-" * 30 + piece}))
    (tmp_path / "b.fa").write_text(fasta({"u": piece, "v": piece}))
    data = TrainingSet.of(read_files(families=tmp_path), 0)
    assert profile_table(data, ProfileSettings(), 1)["columns"].tolist() == [[70], [40]]


def test_a_protein_in_two_files_is_refused(tmp_path):
    for name in "A", "B":
        (tmp_path / f"{name}.fa").write_text(">p1\nMKV\n")
    with pytest.raises(FamnetError, match="p1 has two labels, A and B"):
        read_files(families=tmp_path)


@pytest.mark.parametrize(
    ("files", "cause"), [([], "no file that ends in"), (["A.fa"], "no valid protein")]
)
def test_a_folder_with_no_protein_is_refused(tmp_path, files, cause):
    for name in files:
        (tmp_path / name).touch()
    with pytest.raises(FamnetError, match=cause):
        read_files(families=tmp_path)


def families_of(dataset):
    return dataset.proteins.groupby("family").size().to_dict()


def some(demo, family, count=6):
    return demo[demo.family == family][:count]


@pytest.mark.parametrize("label", ["-", "NA", "nan", "N/A", "#N/A", "?", "None", "NULL", "unknown"])
def test_a_missing_label_is_no_family(tmp_path, demo, caplog, label):
    rows = pd.concat([some(demo, "TrpRS"), demo[::150].assign(family=label)]).drop_duplicates("id")
    text = rows.assign(group="-")[["id", "family", "group"]].to_csv(sep="\t", index=False)
    dataset = read(tmp_path, text, zip(rows.id, rows.sequence, strict=True))
    assert families_of(dataset) == {"TrpRS": 6} and dataset.families.group.tolist() == [""]
    assert f"Sequences with no label: {len(rows) - 6}" in caplog.text


def test_relatives_that_are_labelled_na_are_a_family(demo):
    rows = pd.concat([some(demo, "TrpRS"), some(demo, "SerRS", 20).assign(family="NA")])
    assert families_of(read_files(rows)) == {"NA": 20, "TrpRS": 6}


def test_spaces_in_names_and_between_columns(tmp_path):
    header = "id family description\n"
    with pytest.raises(FamnetError, match="line 2: the columns are ambiguous"):
        read(tmp_path, header + "007 ABC transporter 1\nc ABC transporter 2\n")
    aligned = read(tmp_path, header + "007  ABC one   binds ATP\nc    ABC two   a pore\n")
    assert aligned.families.family.tolist() == ["ABC one", "ABC two"]
    plain = read(tmp_path, header + "007 A binds ATP\nNA A binds ATP\nc B a pore\n")
    assert plain.families.description.tolist() == ["binds ATP", "a pore"]


@pytest.mark.parametrize(
    "labels", ["007\t007\n007\tNA\nc\tc\n", "centroid,member\n007,007\n007,NA\nc,c\n"]
)
def test_a_cluster_table_has_the_family_first(tmp_path, labels):
    assert families_of(read(tmp_path, labels)) == {"007": 2, "c": 1}


def test_each_alignment_in_a_file_is_a_family(tmp_path):
    stockholm = "# STOCKHOLM 1.0\n{}a/1-4 {}\nb/1-4 {}\n//\n".format
    text = stockholm("#=GF ID  one\n#=GF DE  The first\n", "CC.H", "CCkH") + stockholm(
        "", "WW-Y", "WWFY"
    )
    (tmp_path / "seeds.sto").write_text(text)
    for source in tmp_path, tmp_path / "seeds.sto":
        families = read_files(families=source).families
        assert families[["family", "description"]].values.tolist() == [
            ["one", "The first"],
            ["seeds_2", ""],
        ]


@pytest.mark.parametrize("name", ["a.a3m", "a.a2m", "a.fa"])
def test_a3m_is_an_alignment_without_its_structure_rows(tmp_path, name):
    rows = {
        "ss_pred": "CHHEC",
        "ss_conf": "99899",
        "q_consensus": "MKxLW",
        "a": "MKVLW",
        "b": "ppMKe-LWq",
    }
    (tmp_path / name).write_text("#a comment\n" + fasta(rows) + "\0" * name.endswith("3m"))
    assert read_files(families=tmp_path).proteins.aligned.tolist() == ["--MK-VLW-", "PPMKE-LWQ"]


def test_proteins_and_labels_in_several_files_or_in_memory(tmp_path, demo):
    rows = pd.concat([some(demo, "TrpRS"), some(demo, "HisRS")])[["id", "family", "sequence"]]
    pairs, table = list(zip(rows.id, rows.sequence, strict=True)), rows.set_index("id")
    paths = [tmp_path / "a.faa", tmp_path / "b.faa"]
    for path, part in zip(paths, (pairs[:5], pairs[5:]), strict=True):
        path.write_text(fasta(part))
    for given in [
        (rows,), (paths, rows), (pairs, table.family), (table.sequence, table.family.to_dict()),
        (dict(pairs), rows.family.tolist()), (fasta(pairs), list(table.family.items())),
        (None, None, dict(list(rows.groupby("family")))),
    ]:  # fmt: skip
        assert (
            read_files(*given).proteins.values.tolist()
            == rows.sort_values(["family", "id"]).values.tolist()
        )
    for labels in 3, ["TrpRS"] * 11 + [None, None], rows[["id"]], {"a": [1]}:
        with pytest.raises(FamnetError):
            read_files(rows, labels)
