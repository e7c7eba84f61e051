"""The `famnet` command, run as a program."""

import gzip
import subprocess
import sys
from io import StringIO

import pandas as pd
import pytest
from conftest import QUERIES, TINY, cli, fasta

import famnet

DNA = fasta({"gene": "ATGAAGAGGATATTCAGC" * 9})


def tsv(source):
    return pd.read_csv(source, sep="\t", dtype=str, keep_default_na=False)


def test_help_and_version_import_nothing_heavy():
    code = "import sys, famnet.cli; assert not {'torch', 'pandas', 'numpy'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert cli("--version").stdout == f"famnet {famnet.__version__}\n"


def test_train_info_and_predict(small_files, tmp_path):
    settings = [f"--set={name}={value}" for name, value in TINY.items() if name != "epochs"]
    proteins, labels = small_files
    command = "train", "--fasta", proteins, "--labels", labels, "--out", tmp_path / "m"
    done = cli(*command, "--epochs", 3, *settings)
    assert done.returncode == 0 and "36 proteins in 3 families" in done.stdout
    assert all(topic in done.stdout for topic in ("accuracy", "Weak families", "Confused"))
    info = cli("info", tmp_path / "m").stdout
    assert all(fact in info for fact in ("epochs=3", "filters=16", "model format 2", "SHA-256"))
    again = cli(*command)
    assert again.returncode == 1 and "--force" in again.stderr and "Traceback" not in again.stderr
    assert "use --fasta" in cli(*command, "--set", "fasta=x").stderr
    called = tsv(StringIO(cli("predict", tmp_path / "m", small_files[0]).stdout))
    assert (called.family == tsv(small_files[1]).family).mean() > 0.9


def test_many_inputs_with_counts_and_a_summary(model_folder, three, tmp_path):
    (tmp_path / "a.faa").write_text(fasta(three | {"fused": three["trp"] + three["his"]}))
    (tmp_path / "=empty.faa").touch()
    piped = gzip.compress(fasta({"=1+1": three["his"], '"q': "MKV"}).encode())
    options = "-o", "new/out.tsv.gz", "--counts", "counts.tsv", "--summary", "page.html"
    arguments = "predict", model_folder(), "a.faa", "=empty.faa", "-", *options
    done = cli(*arguments, input=piped, text=False, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"6 sequences: 5 assigned, 1 unknown, 0 invalid" in done.stderr
    table = tsv(tmp_path / "new/out.tsv.gz")
    assert table["sample"].tolist() == ["a"] * 4 + ["stdin"] * 2
    assert table.id.tolist()[-2:] == ["'=1+1", '"q']
    counts = pd.read_csv(tmp_path / "counts.tsv", sep="\t", index_col="sample")
    assert counts.shape == (3, 17) and counts.index.tolist() == ["a", "'=empty", "stdin"]
    assert counts[["TrpRS", "HisRS", "TyrRS"]].values.tolist() == [[2, 2, 1], [0, 0, 0], [0, 1, 0]]
    assert counts.values.sum() == 6
    assert "5 of 6 sequences" in (tmp_path / "page.html").read_text()


def test_parquet_holds_the_apis_table(model_folder, model, tmp_path):
    cli("predict", model_folder(), QUERIES, "-o", tmp_path / "out.parquet")
    expected, stored = model.predict(QUERIES), pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(stored.astype(expected.dtypes), expected)


def test_empty_input_gives_the_header_alone(model_folder):
    done = cli("predict", model_folder("phmm"), "-", input="")
    assert (
        done.returncode == 0
        and done.stdout.startswith("sample\tid\t")
        and done.stdout.count("\n") == 1
    )


@pytest.mark.parametrize("source", ["genes.fna", "-"])
def test_dna_is_refused_before_any_row(model_folder, tmp_path, source):
    (tmp_path / "genes.fna").write_text(DNA)
    done = cli("predict", model_folder("phmm"), source, input=DNA, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "") and "gene caller" in done.stderr


def test_a_failure_leaves_the_old_output(model_folder, tmp_path):
    (tmp_path / "cut.gz").write_bytes(
        gzip.compress(fasta([("a", "MKVE" * 20)] * 20_000).encode())[:-30]
    )
    (tmp_path / "out.tsv").write_text("old")
    done = cli("predict", model_folder(), "cut.gz", "--mode", "fast", "-o", "out.tsv", cwd=tmp_path)
    assert done.returncode == 1 and "cut short" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut.gz", "out.tsv"]
    assert (tmp_path / "out.tsv").read_text() == "old"


@pytest.mark.parametrize(
    "options", [["-o", "a.faa"], ["-o", "x", "--counts", "x"], ["--summary", "."]]
)
def test_outputs_never_overwrite_inputs_or_each_other(model_folder, tmp_path, options):
    (tmp_path / "a.faa").write_text(">a\nMKV\n")
    done = cli("predict", model_folder("phmm"), "a.faa", *options, cwd=tmp_path)
    assert done.returncode == 1 and (tmp_path / "a.faa").read_text() == ">a\nMKV\n"


def test_a_closed_pipe_is_quiet(model_folder, tmp_path):
    (tmp_path / "many.faa").write_text(fasta([("a", "MKVE" * 9)] * 20_000))
    command = [sys.executable, "-m", "famnet", "predict", model_folder(), tmp_path / "many.faa"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"sample")
        process.stdout.close()
        errors = [line for line in process.stderr.read().splitlines() if line.strip()]
    assert process.returncode == 0 and all(line.startswith(b"Annotating") for line in errors)
