"""Downloads from a loopback server."""

import gzip
import hashlib
import random

import pytest
from mirrors import serving

from famnet import FamnetError
from famnet.datasets import download as downloads
from famnet.datasets.download import address, download, published_md5

CONTENT = gzip.compress(random.Random(0).randbytes(900_000))
MD5 = hashlib.md5(CONTENT).hexdigest()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "FIRST_WAIT", 0)
    (tmp_path / "a.gz").write_bytes(CONTENT)
    return tmp_path


@pytest.mark.parametrize("md5", [None, MD5])
@pytest.mark.parametrize(
    "faults",
    [
        [],
        [503, 429],
        [302],
        ["cut"] * 9,
        ["cut", "no ranges"],
        ["page"],
        ["corrupt"],
        ["x-gzip"] * 9,
    ],
)
def test_passing_faults_are_overcome(folder, faults, md5):
    with serving(folder, faults) as (url, _):
        download(f"{url}/a.gz", folder / "out" / "a.gz", md5)
    assert {path.name: path.read_bytes() for path in (folder / "out").iterdir()} == {
        "a.gz": CONTENT
    }


@pytest.mark.parametrize(
    ("faults", "md5", "cause"),
    [
        ([404], None, "404"),
        ([503] * 9, None, "503"),
        (["page"] * 9, None, "web page"),
        (["corrupt"] * 9, None, "corrupt"),
        ([], "0" * 32, "MD5"),
    ],
)
def test_lasting_faults_name_the_address_and_keep_nothing(folder, faults, md5, cause):
    with serving(folder, faults) as (url, _), pytest.raises(FamnetError) as error:
        download(f"{url}/a.gz", folder / "out" / "a.gz", md5)
    assert all(part in str(error.value) for part in (f"{url}/a.gz", cause, "`mirror`"))
    assert not list((folder / "out").iterdir())


def test_a_later_call_resumes(folder):
    with serving(folder, ["cut", 404]) as (url, ranges):
        with pytest.raises(FamnetError):
            download(f"{url}/a.gz", folder / "b.gz")
        assert not (folder / "b.gz").exists()
        download(f"{url}/a.gz", folder / "b.gz")
    assert ranges[0] is None and ranges[2] == ranges[1] != "bytes=0-"
    assert (folder / "b.gz").read_bytes() == CONTENT


def test_a_folder_is_a_mirror(folder):
    for mirror in str(folder.parent), folder.parent.as_uri() + "/":
        download(address("unused", folder.name, "a.gz", mirror), folder / "b.gz", MD5)
        assert (folder / "b.gz").read_bytes() == CONTENT
    with pytest.raises(FamnetError, match="No such file"):
        download(str(folder / "missing"), folder / "c")


@pytest.mark.parametrize("line", ["{}  a.gz", "{} *./a.gz", "MD5 (a.gz) = {}", "a.gz\t{}"])
def test_checksum_listings(tmp_path, line):
    (tmp_path / "sums").write_text(f"{'1' * 32}  data.gz\n{line.format(MD5.upper())}\n")
    assert published_md5(tmp_path / "sums", "a.gz") == MD5
    assert published_md5(tmp_path / "sums", "b.gz") is None
