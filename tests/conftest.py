"""Fixtures made from the demo data."""

import json
import lzma
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import famnet

ROOT = Path(__file__).parents[1]
DEMO, RELEASED = ROOT / "demo", ROOT / "tests" / "released"
FASTA, LABELS, QUERIES = DEMO / "synthetases.faa.xz", DEMO / "synthetases.tsv", DEMO / "queries.faa"
TINY = {"filters": 16, "hidden": 32, "widths": [8], "epochs": 2}

settings.register_profile("quick", deadline=None, derandomize=True, max_examples=60, database=None)
settings.load_profile("quick")


def fasta(entries):
    pairs = entries.items() if isinstance(entries, dict) else entries
    return "".join(f">{name}\n{sequence}\n" for name, sequence in pairs)


def cli(*arguments, **options):
    command = [sys.executable, "-m", "famnet", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, **{"text": True} | options)


def biopython_records(file):
    from Bio import SeqIO

    return list(SeqIO.parse(file, "fasta"))


@pytest.fixture(scope="session")
def demo():
    """id, family, group, description and sequence, read without famnet."""
    with lzma.open(FASTA, "rt") as file:
        sequences = {record.id: str(record.seq) for record in biopython_records(file)}
    labels = pd.read_csv(LABELS, sep="\t")
    return labels.assign(sequence=labels.id.map(sequences))


@pytest.fixture(scope="session")
def queries(demo):
    """id, sequence and family, which is empty for the other enzymes."""
    families = dict(zip(demo.description, demo.family, strict=True))
    rows = [
        (record.id, str(record.seq), families.get(record.description.partition(" ")[2], ""))
        for record in biopython_records(QUERIES)
    ]
    return pd.DataFrame(rows, columns=["id", "sequence", "family"])


@pytest.fixture(scope="session")
def three(queries):
    sequences = queries.set_index("id").sequence
    return {"trp": sequences["Q82E91"], "his": sequences["Q04AV4"], "tyr": sequences["C4V6W1"]}


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """Gives the folder of a model trained on the demo with a method's defaults."""
    root = tmp_path_factory.mktemp("models")

    def folder(method="famnet"):
        if not (root / method).exists():
            famnet.train(FASTA, LABELS, out=root / method, method=method, device="cpu")
        return root / method

    return folder


@pytest.fixture(scope="session")
def model(model_folder):
    return famnet.load(model_folder())


@pytest.fixture
def small_files(demo, tmp_path):
    """A FASTA file and labels for three families of 12 short proteins."""
    few = demo[demo.family.isin(["TrpRS", "HisRS", "SerRS"])].groupby("family").head(12)
    (tmp_path / "few.faa").write_text(fasta(zip(few.id, few.sequence.str[:120], strict=True)))
    few.drop(columns="sequence").to_csv(tmp_path / "few.tsv", sep="\t", index=False)
    return tmp_path / "few.faa", tmp_path / "few.tsv"


needs_diamond = pytest.mark.skipif(not shutil.which("diamond"), reason="needs DIAMOND")


def workflow_command(folder, config, *arguments):
    (folder / "run.json").write_text(json.dumps(config))
    options = "--cores", "64", "--resources", "gpu=1", "--configfile", "run.json"
    return [sys.executable, "-m", "famnet", "workflow", *map(str, arguments), *options]


def snakemake(folder, config, *arguments, succeeds=True, **options):
    command = workflow_command(folder, config, *arguments)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert (done.returncode == 0) == succeeds, done.stderr
    return done.stdout + done.stderr


def rerun(*tests, **environment):
    command = [sys.executable, "-m", "pytest", "-q", *tests]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout


x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="names x86 features")


needs_esm = pytest.mark.skipif(not find_spec("transformers"), reason="needs the extra esm")
MARKS = {"esm": [needs_esm], "best_hit": [needs_diamond]}


def each(*methods):
    return pytest.mark.parametrize(
        "method", [pytest.param(m, marks=MARKS.get(m, [])) for m in methods]
    )


def needs_gpu(test):
    import torch

    return pytest.mark.gpu(
        pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")(test)
    )


def devices():
    import torch

    return ["cpu"] + [pytest.param("cuda", marks=pytest.mark.gpu)] * torch.cuda.is_available()


needs_hmmer = pytest.mark.skipif(not shutil.which("hmmsearch"), reason="needs HMMER")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Prepared and downloaded libraries stay out of the user's folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
        for name in "XDG_CACHE_HOME", "XDG_DATA_HOME":
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        yield


@pytest.fixture(scope="session")
def hmms(demo):
    """Profiles of overlapping parts of the demo's families, with cut-offs. Do not change them."""
    from famnet.hmm.align import align
    from famnet.hmm.build import ProfileSettings, build_hmm

    profiles, settings = [], ProfileSettings(profile_rule="hmmbuild")
    for family in "TrpRS", "TyrRS", "HisRS", "SerRS", "ValRS", "IleRS":
        rows = align(demo.sequence[demo.family == family][:12].tolist(), "kalign")
        for part, (start, stop) in enumerate([(130, 160), (100, 260), (0, None)]):
            hmm = build_hmm(
                f"{family}_{part}",
                [row[start:stop] for row in rows],
                settings,
                effective_number=2.0,
            )
            hmm.accession, hmm.description = f"PF{len(profiles):05}.1", f"Part {part} of {family}"
            hmm.cutoffs.gathering = hmm.cutoffs.trusted = (
                (22.0, 20.0) if part < 2 else (250.0, 30.0)
            )
            profiles.append(hmm)
    return profiles


def hmm_text(profiles, binary=False):
    file = BytesIO()
    for hmm in profiles:
        hmm.write(file, binary=binary)
    return file.getvalue()


@pytest.fixture(scope="session")
def targets(demo, queries):
    """Members, fragments, repeats, low complexity, and the odd letters that HMMER takes."""
    whole = list(queries.sequence) + list(demo.sequence[20::25])
    odd = [
        "M",
        "Q" * 300,
        "EK" * 200,
        whole[0][:60] * 9,
        whole[1].replace("C", "U").replace("D", "B") + "*",
    ]
    return {f"p{k}": text for k, text in enumerate(whole + [text[40:130] for text in whole] + odd)}


def famnet_here(*arguments):
    """Runs a command in this process, so that it needs no start-up and raises its errors."""
    from famnet.cli import parser

    args = parser().parse_args(list(map(str, arguments)))
    args.run(args)
