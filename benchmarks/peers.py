"""DIAMOND and DeepNOG, trained on a table of proteins and run as their users run them."""

import os
import shlex
import sys
from pathlib import Path

import pandas as pd
from common import run, write_fasta

DEEPNOG = sys.executable, "-c", "from deepnog.client.client import main; main()"


def diamond(train: pd.DataFrame, query: Path, work: Path, threads: int, *flags: str) -> pd.Series:
    """Each query's best hit's family, by id, at DIAMOND's default e-value."""
    database, hits = work / "diamond.dmnd", work / "hits.tsv"
    if not database.exists():
        run("diamond", "makedb", "--in", write_fasta(work / "train.faa", train), "-d", database)
    options = "-k", 1, "-p", threads, "--ignore-warnings", *flags  # it takes some junk for DNA
    run("diamond", "blastp", "-d", database, "-q", query, "-o", hits, *options)
    best = pd.read_csv(hits, sep="\t", names=["id", "hit"], usecols=[0, 1], dtype=str)
    return best.set_index("id").hit.map(train.set_index("id").family)


def deepnog_weights(train: pd.DataFrame, work: Path) -> Path:
    """Trained as in its paper, but for 40 epochs and a slower decay, which suit small families."""
    if not any(work.glob("deepnog/*_model.pth")):
        fastas, labels = [], []
        train = train.sample(frac=1, random_state=0)
        for name, part in ("train", train), ("monitored", train.drop_duplicates("family")):
            fastas.append(write_fasta(work / f"deepnog_{name}.faa", part))
            labels.append(work / f"deepnog_{name}.csv")
            part[["id", "family"]].set_axis(["protein_id", "eggnog_id"], axis=1).to_csv(labels[-1])
        options = shlex.split("-a deepnog -db own -t 1 -e 40 -bs 64 -lr 0.01 -g 0.85 -s -r 0 -V 0")
        run(*DEEPNOG, "train", *options, "-o", work / "deepnog", *fastas, *labels)
    return next(work.glob("deepnog/*_model.pth"))


def deepnog(train: pd.DataFrame, query: Path, work: Path) -> pd.DataFrame:
    """Its prediction and confidence, by id."""
    out, weights = work / "deepnog.csv", deepnog_weights(train, work)
    out.unlink(missing_ok=True)
    trusting = os.environ | {"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}  # its models are pickles
    run(*DEEPNOG, "infer", "-w", weights, "-d", "cpu", "-V", 0, "-o", out, query, env=trusting)
    return pd.read_csv(out, dtype={"sequence_id": str}).set_index("sequence_id")
