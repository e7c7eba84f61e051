"""The default method on small and large input, and beside the limits of its parts."""

import sys
from functools import partial

import numpy as np
import pyarrow as pa
import torch
from Bio.SeqIO.FastaIO import SimpleFastaParser
from common import seconds
from workbench import FAMNET, THREADS, Rows, Workbench, command

import famnet
from famnet.report.annotation_files import Outputs, annotate
from famnet.sequences.fasta import read_tables
from famnet.sequences.packed import Packed
from famnet.support.devices import torch_threads
from famnet.support.tables import write_table
from famnet.support.threads import ordered_map


def start(bench: Workbench) -> Rows:
    yield {"command": "import torch", **command(sys.executable, "-c", "import torch", repeats=5)}
    yield {"command": "famnet --help", **command(*FAMNET, "--help", repeats=5)}
    yield {"command": "famnet info", **command(*FAMNET, "info", bench.model, repeats=3)}
    explain = "explain", bench.model, bench.fasta(1000), bench.swissprot.id.iloc[999]
    yield {"command": "famnet explain", **command(*FAMNET, *explain, repeats=3)}


def sizes(bench: Workbench) -> Rows:
    """The command, and the Python API with the model loaded."""
    model = famnet.load(bench.model, "cpu")
    inputs = {f"{count:,} proteins": bench.fasta(count) for count in (1, 1000, 1_000_000)}
    inputs["100,000 peptides of 20"] = bench.peptides(100_000)
    inputs["100 fusions of 30,000"] = bench.fusions(100)
    for name, fasta in inputs.items():
        megabytes = fasta.stat().st_size / 1e6
        for mode in ("fast", "balanced", "thorough")[: 2 + (megabytes < 1)]:
            row = {"input": name, "mode": mode, **bench.predict(fasta, mode)}
            if megabytes < 10:
                row["API s"] = seconds(
                    partial(model.predict, fasta, mode=mode), 1 + (megabytes < 1)
                )
            yield row


def limits(bench: Workbench) -> Rows:
    """The network alone, and what `fast` adds to it."""
    count, model = 200_000, famnet.load(bench.model, "cpu")
    fasta, texts = bench.fasta(count), bench.swissprot.sequence
    sequences = Packed.of(texts.iloc[np.arange(count) % len(texts)])
    table = model.predict(fasta, mode="fast")

    def network() -> None:
        with torch_threads(1):
            parts = (batch for _, batch in sequences.batches(1024))
            for _ in ordered_map(model.method.classifier.predict, parts, THREADS):
                pass

    outputs = Outputs(bench.out)
    work = {
        "the network alone": network,
        "fast, FASTA to TSV, model loaded": partial(
            annotate, lambda: model, [fasta], None, outputs, mode="fast", threads=THREADS
        ),
        "reading FASTA": lambda: list(read_tables(fasta)),
        "Biopython's SimpleFastaParser": lambda: list(SimpleFastaParser(fasta.open())),
        "writing TSV": lambda: write_table([pa.Table.from_pandas(table)], bench.out),
        "pandas's to_csv": lambda: table.to_csv(bench.out, sep="\t", index=False),
    }
    yield from ({"work": name, "per s": count / seconds(step, 2)} for name, step in work.items())


def gpu(bench: Workbench) -> Rows:
    """The whole command on a GPU, where there is one. The first run compiles."""
    if torch.cuda.is_available():
        for count, mode in (1, "fast"), (5_000_000, "fast"), (500_000, "balanced"):
            timed = bench.predict(bench.fasta(count), mode, device="cuda")
            yield {"proteins": count, "mode": mode, **timed, "per s": count / timed["s"]}
