"""Nothing is lost or left unwritten without a word."""

import gzip
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from conftest import FASTA, LABELS, famnet_here, fasta

import famnet
from famnet.support.errors import FamnetError


@pytest.fixture
def predict(model_folder, three, tmp_path, monkeypatch):
    """Runs `famnet predict` in a folder that has a.faa."""
    monkeypatch.chdir(tmp_path)
    Path("a.faa").write_text(fasta(three))
    return partial(famnet_here, "predict", model_folder("phmm"), "a.faa")


@pytest.mark.parametrize("option", ["-o", "--counts", "--summary"])
@pytest.mark.parametrize("name", ["b.faa", "b", "b.txt.gz"])
def test_a_sequence_file_is_never_replaced(predict, option, name):
    content = gzip.compress(b">b\nMKV\n") if name.endswith("gz") else b"My title\n>b\nMKV\n"
    Path(name).write_bytes(content)
    with pytest.raises(FamnetError, match="never replaced"):
        predict(option, name)
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize("name", ["a.xlsx", "a.JSON", "a.tsv.zip", "a.parquet.gz", "new.faa"])
def test_a_format_that_is_not_written_is_refused(predict, name):
    with pytest.raises(FamnetError, match="end its name"):
        predict("-o", name)


def test_the_letter_case_of_a_suffix_does_not_matter(predict):
    predict("-o", "A.CSV.GZ", "--counts", "bin.12")
    assert gzip.decompress(Path("A.CSV.GZ").read_bytes()).startswith(b"sample,id,")
    assert Path("bin.12").read_text().startswith("sample\t")


def test_what_is_replaced_keeps_its_permissions_and_group(predict, small_files):
    group = 1234 if os.geteuid() == 0 else os.getgroups()[-1]
    famnet.train(*small_files, out="m", method="phmm")
    Path("old.tsv").touch()
    modes = {"old.tsv": 0o640, "m": 0o2750, "m/model.json": 0o600, "m/profiles.h3m": 0o640}
    for name, mode in modes.items():
        os.chown(name, -1, group)
        Path(name).chmod(mode)
    predict("-o", "old.tsv")
    famnet.train(*small_files, out="m", method="phmm", force=True, seed=1)
    for name, mode in modes.items():
        assert (Path(name).stat().st_mode & 0o7777, Path(name).stat().st_gid) == (mode, group)


def test_force_spares_another_programs_model(small_files, tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/model.json").write_text('{"format": "layers-model"}')
    with pytest.raises(FamnetError, match="no part of a famnet model"):
        famnet.train(*small_files, out=tmp_path / "m", force=True)


def test_counts_are_whole_after_head_and_a_link_to_standard_output_is_kept(
    model_folder, three, tmp_path
):
    (tmp_path / "a.faa").write_text(
        fasta([("a", three["trp"])] + [("b", "MKVE" * 9)] * 9000 + [("c", three["trp"])])
    )
    (tmp_path / "link.tsv").symlink_to("/dev/stdout")
    predict = f"\"$0\" -m famnet predict '{model_folder('phmm')}' a.faa"
    script = (
        f"{predict} --counts counts.tsv | head -1; (echo first; {predict} -o link.tsv) > all.txt"
    )
    subprocess.run(["sh", "-ec", script, sys.executable], cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "counts.tsv", sep="\t").TrpRS.tolist() == [2]
    assert (tmp_path / "all.txt").read_text().startswith("first\nsample\t")
    assert (tmp_path / "link.tsv").is_symlink()


@pytest.mark.parametrize("command", ["train", "demo"])
def test_sigterm_ends_a_command_and_all_that_it_started(command, tmp_path):
    import psutil

    options = ["--fasta", FASTA, "--labels", LABELS, "--out", "m"] * (command == "train")
    with psutil.Popen([sys.executable, "-m", "famnet", command, *options], cwd=tmp_path) as process:
        while (
            len(children := process.children(recursive=True)) < min(2, os.cpu_count())
            and process.cpu_times().user < 8
        ):
            time.sleep(0.1)
        process.terminate()
        assert process.wait(20) == 143
    _, alive = psutil.wait_procs(children, 10)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert not (tmp_path / "m").exists()
