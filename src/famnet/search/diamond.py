"""DIAMOND, for best hits, identities and clusters. Sequences are named by their row."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
import pandas as pd

from famnet.sequences.cleaning import only_nucleotide_letters
from famnet.sequences.fasta import write_fasta
from famnet.sequences.packed import Packed
from famnet.support.errors import FamnetError
from famnet.support.programs import run_program

Sensitivity = Literal["fast", "default", "sensitive", "very-sensitive", "ultra-sensitive"]
FIELDS = {
    "qseqid": "query", "sseqid": "reference", "bitscore": "bits", "evalue": "evalue",
    "nident": "identical", "qstart": "start", "qend": "stop",
}  # fmt: skip
OLDEST = 2, 1  # the first with `cluster`


def find_diamond() -> str:
    """DIAMOND's path, or an error that says how to install it."""
    if program := shutil.which("diamond"):
        version = run_program(program, "version")
        if tuple(map(int, version.rpartition(" ")[2].split(".")[:2])) >= OLDEST:
            return program
    raise FamnetError(
        "best_hit, identities and the cluster split need DIAMOND 2.1 or later on the PATH "
        "(Debian and Ubuntu: apt install diamond-aligner; conda: conda install -c bioconda diamond)"
    )


def _run(folder: Path, *arguments: object) -> None:
    run_program(find_diamond(), *arguments, "--quiet", folder=folder)


def _write(path: Path, sequences: Packed) -> None:
    """DIAMOND refuses a file over one protein that spells DNA. A final X aligns to nothing."""
    texts = ((row, sequences.text(row)) for row in np.flatnonzero(sequences.lengths).tolist())
    write_fasta(path, ((row, text + "X" * only_nucleotide_letters(text)) for row, text in texts))


class Database:
    def __init__(self, sequences: Packed) -> None:
        self._temporary = TemporaryDirectory(prefix="famnet-")  # goes when this object does
        self.folder, self.size = Path(self._temporary.name), len(sequences)
        _write(self.folder / "in.faa", sequences)
        _run(self.folder, "makedb", "--in", "in.faa", "-d", "db", "-p", 1)
        (self.folder / "in.faa").unlink()

    def search(
        self,
        queries: Packed,
        sensitivity: Sensitivity,
        most: int,
        threads: int,
        masked: bool = True,
    ) -> pd.DataFrame:
        """FIELDS for the `most` best hits of each query, or for all if that is 0, best first."""
        mode = [] if sensitivity == "default" else [f"--{sensitivity}"]
        mode += [] if masked else ["--masking", "0"]
        with TemporaryDirectory(dir=self.folder) as name:
            folder = Path(name)
            (folder / "hits").touch()
            if queries.lengths.any():
                _write(folder / "in.faa", queries)
                files = "-d", "../db", "-q", "in.faa", "-o", "hits", "--outfmt", 6, *FIELDS
                _run(folder, "blastp", *files, "-k", most, "-p", threads, *mode)
            dtypes = {
                name: float if name in ("bits", "evalue") else int for name in FIELDS.values()
            }
            hits = pd.read_csv(folder / "hits", sep="\t", names=list(dtypes), dtype=dtypes)
        return hits.sort_values(["query", "bits", "reference"], ascending=[True, False, True])

    def clusters(self, identity: float, threads: int, gigabytes: int = 2) -> np.ndarray:
        """Each sequence's representative, which covers 80% of it at about `identity` or more."""
        options = "--approx-id", 100 * identity, "--member-cover", 80, "-M", f"{gigabytes}G"
        _run(self.folder, "cluster", "-d", "db", "-o", "clusters", "-p", threads, *options)
        pairs = pd.read_csv(self.folder / "clusters", sep="\t", header=None).to_numpy()
        representatives = np.arange(self.size)
        representatives[pairs[:, 1]] = pairs[:, 0]
        return representatives
