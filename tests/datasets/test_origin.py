"""Pinned checksums, second addresses and stray records. Every address is on loopback."""

import hashlib
import subprocess

import pytest
from mirrors import cog_proteins, serving, write_cog, write_tar

from famnet import FamnetError
from famnet.datasets import download, origin, releases
from famnet.datasets.cog import read_cog
from famnet.datasets.scop import read_astral, read_benchmark
from famnet.datasets.tasks import spaced

CSV, SCOP = "cog2003-2014.csv", "SCOP167-superfamily.tar.bz2"


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(download, "FIRST_WAIT", 0)


def test_upstream_must_match_and_a_mirror_may_differ(demo, tmp_path, monkeypatch):
    folder, target = write_cog(tmp_path, "cog2014", cog_proteins(demo)), tmp_path / "out" / CSV
    with serving(tmp_path) as (url, _):
        monkeypatch.setattr(origin, "upstream_of", lambda source: f"{url}/{source}")
        with pytest.raises(FamnetError, match=f"not the published 519694be.*browser as {target}"):
            origin.fetch("cog2014", target, None)
        origin.fetch("cog2014", target, url)
    assert target.read_bytes() == (folder / CSV).read_bytes()
    assert len(origin.differing_files("cog2014", folder)) == 4
    for path in folder.iterdir():
        monkeypatch.setitem(releases.PINNED, path.name, hashlib.md5(path.read_bytes()).hexdigest())
    assert origin.differing_files("cog2014", folder) == []
    assert origin.differing_files("gds", folder) is None


def test_scop_comes_from_its_second_address_if_the_first_fails(tmp_path, monkeypatch):
    archive = write_tar(tmp_path / "second" / SCOP, {"a": "b"})
    with serving(tmp_path) as (url, _):
        monkeypatch.setattr(origin, "upstream_of", lambda _: f"{url}/first")
        monkeypatch.setitem(releases.SECOND_ADDRESSES, "scop167", f"{url}/second")
        with pytest.raises(FamnetError, match="not the published c30eb188"):
            origin.fetch("scop167", tmp_path / SCOP, None)
        blob = subprocess.check_output(["git", "hash-object", archive], text=True).strip()
        monkeypatch.setitem(releases.PINNED, SCOP, blob)
        origin.fetch("scop167", tmp_path / SCOP, None)
    assert (tmp_path / SCOP).read_bytes() == archive.read_bytes()


@pytest.mark.parametrize("faults", [["endless"], ["endless cut"], ["endless cut", "no ranges"]])
def test_a_body_with_no_length_is_not_accepted_when_cut(tmp_path, faults):
    (tmp_path / "a.csv").write_text("1,2,3,4,5\n" * 30_000)
    with serving(tmp_path, faults) as (url, _):
        download.download(f"{url}/a.csv", tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == (tmp_path / "a.csv").read_text()


def read_with_strays(source, bad, tmp_path, demo):
    good = "".join(f">d{k} a.1.{k % 2}.1\n{demo.sequence[k]}\n" for k in range(40))
    strays = "".join(f">stray{k} a.1.1.1\n" for k in range(bad))
    if source == "astral":
        (tmp_path / "a.fa").write_text(strays + good)
        return read_astral(tmp_path / "a.fa")
    if source == "benchmark":
        parts = (
            f"{sign}-{use}.a.1.1.1.fasta" for sign in ("pos", "neg") for use in ("train", "test")
        )
        return read_benchmark(write_tar(tmp_path / SCOP, dict.fromkeys(parts, strays + good)))
    folder = write_cog(tmp_path, "cog2014", cog_proteins(demo))
    rows = "".join(f"1,G,{k},9,1,9,none,0,\n" for k in range(bad))
    (folder / CSV).write_text(rows + (folder / CSV).read_text())
    return read_cog(releases.RELEASES["cog2014"], folder)


@pytest.mark.parametrize("source", ["astral", "benchmark", "cog"])
def test_a_stray_record_is_counted_and_many_stop_the_run(source, tmp_path, demo):
    for name in "one", "many":
        (tmp_path / name).mkdir()
    dataset = read_with_strays(source, 1, tmp_path / "one", demo)
    assert dataset.counts[0]["left_out"] == 1 and len(dataset.proteins) == 40
    with pytest.raises(FamnetError, match=r"9 of \d+ records cannot be used"):
        read_with_strays(source, 9, tmp_path / "many", demo)


@pytest.mark.parametrize(("count", "most"), [(30, 16), (102, 16), (83, 12), (5, 9), (7, 1)])
def test_some_tasks_are_spread_over_all(count, most):
    chosen = list(map(int, spaced([f"{k:03}" for k in range(count)], most)))
    gaps = [after - before for before, after in zip(chosen, [*chosen[1:], count], strict=True)]
    assert len(chosen) == min(count, most) and 1 <= min(gaps) >= max(gaps) - 1
