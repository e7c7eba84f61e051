"""Reading GDS, SCOP, ProtVec and Prosite."""

import numpy as np
import pandas as pd
import pytest
from mirrors import gds_members, scop_members, write_prosite, write_protvec, write_tar, write_zip

from famnet import FamnetError
from famnet.datasets.gds import read_gds
from famnet.datasets.prosite import read_prosite, without_known
from famnet.datasets.protvec import read_protvec
from famnet.datasets.scop import read_astral, read_benchmark
from famnet.sequences.alphabet import LETTERS


def test_gds_has_three_levels_and_interleukin8_one_parent(demo, tmp_path):
    dataset = read_gds(write_zip(tmp_path / "gds.zip", gds_members(demo))).trained_up_to(1000)
    assert dataset.families[["supergroup", "group", "family"]].values.tolist() == [
        ["ClassD", "Pheromone", "Alpha"],
        ["ClassA", "Interleukin8", "Interleukin8"],
        ["ClassA", "Peptide", "NeuromedinB-U"],
    ]
    assert [step["proteins"] for step in dataset.counts] == [58, 48, 46]
    assert dataset.proteins.id.is_unique and (dataset.proteins.family == "Interleukin8").sum() == 24


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"ClassA_Amine.txt": ">a\nMKV\n"}, "is not named Class"),
        ({"ClassA_Amine_Dopamine.txt": "id,sequence\n"}, "not FASTA"),
        ({"ClassB_Other_Alpha.txt": ">a\nMKV\n" * 11}, "Alpha has two parents"),
    ],
)
def test_what_is_not_gds_is_refused(demo, tmp_path, extra, cause):
    with pytest.raises(FamnetError, match=cause):
        read_gds(write_zip(tmp_path / "gds.zip", gds_members(demo) | extra))


def test_the_benchmark_stores_each_sequence_once_and_keeps_every_use(demo, tmp_path):
    dataset = read_benchmark(write_tar(tmp_path / "scop.tar.bz2", scop_members(demo)))
    assert len(dataset.proteins) == 25 and dataset.proteins.sequence.is_unique
    uses = dataset.tasks.assign(family=dataset.proteins.family.array[dataset.tasks.row])
    assert uses[uses.task == "c.26.1.1"].value_counts(["positive", "test", "family"]).to_dict() == {
        (True, True, "c.26.1.1"): 6,
        (True, False, "c.26.1.10"): 6,
        (True, False, ""): 2,
        (False, True, "d.104.1.1"): 6,
        (False, False, "d.104.1.2"): 6,
    }


def test_broken_archives_are_refused(demo, tmp_path):
    members = scop_members(demo)
    del members["SCOP167-superfamily/neg-test.c.26.1.1.fasta"]
    with pytest.raises(FamnetError, match=r"no sequences in neg-test\.c\.26\.1\.1"):
        read_benchmark(write_tar(tmp_path / "a.tar.bz2", members))
    for read, path in (
        (read_benchmark, tmp_path / "a.tar.bz2"),
        (read_gds, write_zip(tmp_path / "a.zip", members)),
    ):
        path.write_bytes(path.read_bytes()[:-200])
        with pytest.raises(FamnetError, match="fetch it again"):
            read(path)


def test_a_member_that_climbs_out_of_an_archive_writes_nothing(demo, tmp_path):
    scop, gds = (
        {f"../../{k}": v for k, v in members_of(demo).items()}
        for members_of in (scop_members, gds_members)
    )
    paths = write_tar(tmp_path / "a/b/s.tar.bz2", scop), write_zip(tmp_path / "a/b/g.zip", gds)
    assert len(read_benchmark(paths[0]).proteins) == 25 and len(read_gds(paths[1]).proteins) == 48
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == set(paths)


def test_astral_compares_whole_fields(tmp_path):
    text = ">d1a_ a.1.1.1 (A:) x\nmkv\nlb\n\n>g1pon.1   a.1.10.1   (A:,B:) y > z\nMKX\n"
    (tmp_path / "a.fa").write_text(text)
    dataset = read_astral(tmp_path / "a.fa")
    assert dataset.proteins.values.tolist() == [
        ["d1a_", "a.1.1.1", "MKVLB"],
        ["g1pon.1", "a.1.10.1", "MKX"],
    ]
    assert dataset.families.group.tolist() == ["a.1.1", "a.1.10"]
    (tmp_path / "a.fa").write_text(text + ">P12345 kinase\nMKV\n" * 3)
    with pytest.raises(FamnetError, match="P12345: a header's second word"):
        read_astral(tmp_path / "a.fa")


@pytest.mark.parametrize("quoted", [True, False])
def test_protvec_in_either_layout(tmp_path, quoted):
    vectors = write_protvec(tmp_path / "v.csv", quoted)
    table = read_protvec(tmp_path / "v.csv").reshape(*[len(LETTERS)] * 3, -1)
    for word, listed in ("MKV", "MKV"), ("MXV", "<unk>"):
        np.testing.assert_allclose(table[*map(LETTERS.index, word)], vectors[listed], 1e-6)


def test_prosite_less_what_is_known(three, tmp_path):
    path = write_prosite(tmp_path / "p.tar.gz", three.values())
    domains = read_prosite(path, "PS00001")
    assert domains.sequence.tolist() == [sequence[:40] for sequence in three.values()]
    known = pd.Series(["MKV", "GG" + three["his"], three["tyr"][:39]])
    assert without_known(domains, known).protein.tolist() == ["P0_X|Q0", "P2_X|Q2"]
    with pytest.raises(FamnetError, match="no alignment for PS51371"):
        read_prosite(path, "PS51371")
