"""Libraries as people have them, and their cache."""

import gzip
import lzma
import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyhmmer
import pytest
from conftest import hmm_text
from mirrors import write_tar

import famnet
from famnet.hmm.library import Library
from famnet.hmm.library_cache import open_library
from famnet.support.errors import FamnetError


def names(path):
    return [name for name, *_ in open_library(path).labels]


def test_every_form_gives_the_same_library(hmms, tmp_path):
    text = hmm_text(hmms)
    each = {f"profiles/{k:02}.hmm": hmm_text([hmm]).decode() for k, hmm in enumerate(hmms)}
    (tmp_path / "profiles").mkdir()
    files = {
        "a.hmm": text, "b.h3m": hmm_text(hmms, binary=True), "c.HMM.gz": gzip.compress(text),
        "d.h3m.xz": lzma.compress(hmm_text(hmms, binary=True), preset=0),
        "windows.lib": text.replace(b"\n", b"\r\n"), "e.hal": "\n".join(["# KOs", *each]).encode(),
        "profiles/README": b"Profiles", "profiles/00.hmm.gz": gzip.compress(hmm_text(hmms[:1])),
    } | {name: content.encode() for name, content in each.items()}  # fmt: skip
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    write_tar(tmp_path / "f.tar.gz", each | {"profiles/prokaryote.hal": "00.hmm"})
    pyhmmer.hmmer.hmmpress(hmms, tmp_path / "pressed")
    for name in [*list(files)[:6], "profiles", "f.tar.gz", "pressed", "pressed.h3p"]:
        library = open_library(tmp_path / name)
        assert tuple(library.labels[4]) == ("TyrRS_1", "PF00004.1", "Part 1 of TyrRS"), name
        np.testing.assert_allclose(library.columns, Library.of(hmms).columns, atol=1)


def test_mixed_versions_repeated_names_and_zero_emissions(hmms, three, tmp_path):
    zeroed = hmms[2].copy()
    np.asarray(zeroed.match_emissions)[5] = np.eye(20)[0]
    old = hmm_text(hmms[2:3]).decode().replace("HMMER3/f", "HMMER3/e")
    old = re.sub(
        r"(?m)^(\s+\d+(?: +\S+){23}) +\S+( +\S+)$", r"\1\2", re.sub(r"(?m)^MM .*\n", "", old)
    )
    (tmp_path / "a.hmm").write_bytes(hmm_text([zeroed]) + old.encode())
    library = famnet.load(tmp_path / "a.hmm")
    assert len(library.library) == 2 and library.families.family.tolist() == ["TrpRS_2"]
    assert library.predict(three).family.fillna("").tolist() == ["TrpRS_2", "", ""]


def test_dna_profiles_and_cut_files_are_refused(hmms, tmp_path):
    dna = pyhmmer.plan7.HMM.sample(pyhmmer.easel.Alphabet.dna(), 30, pyhmmer.easel.Randomness(1))
    dna.name = "gene"
    for content, cause in [
        (hmm_text([hmms[0], dna]), "gene is a DNA or RNA profile"),
        (hmm_text(hmms[:2])[:-500], "cut short"),
        (hmm_text(hmms[:2], binary=True)[:-500], "cut short"),
        (gzip.compress(hmm_text(hmms))[:-500], "cut short"),
        (b">a\nMKV\n", "looks like FASTA"), (b"", "empty"),
    ]:  # fmt: skip
        (tmp_path / "a.hmm").write_bytes(content)
        with pytest.raises(FamnetError, match=cause):
            open_library(tmp_path / "a.hmm")


def test_the_cache_is_used_until_the_library_changes(hmms, tmp_path, monkeypatch):
    monkeypatch.setattr("famnet.hmm.library_cache.SMALL_BYTES", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (path := tmp_path / "a.hmm").write_bytes(hmm_text(hmms[:2]))
    both = list(ThreadPoolExecutor(2).map(names, [path] * 2))
    assert both == [["TrpRS_0", "TrpRS_1"]] * 2
    with monkeypatch.context() as patch:
        patch.setattr("famnet.hmm.library_cache.read_profiles", None)
        assert open_library(path).hmm(1).consensus == hmms[1].consensus
    dates = path.stat().st_atime_ns, path.stat().st_mtime_ns
    path.write_bytes(hmm_text(hmms[1::-1]))  # of the same size and date
    os.utime(path, ns=dates)
    assert names(path) == ["TrpRS_1", "TrpRS_0"]
    (columns,) = tmp_path.glob("cache/famnet/libraries/*/columns.bin")
    columns.write_bytes(b"cut")
    assert names(path) == ["TrpRS_1", "TrpRS_0"]
