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
from famnet.model.store import StoredModel
from famnet.networks.classifier import NetworkOutput, batches
from famnet.report.annotation_files import annotate
from famnet.sequences.fasta import read_tables
from famnet.sequences.packed import Packed
from famnet.support.devices import torch_threads
from famnet.support.tables import write_table
from famnet.support.threads import ordered_map


def _widened(stored: StoredModel, count: int) -> StoredModel:
    """The model with its families repeated up to `count`: as large as a real one, but of no use."""
    rows, network = np.arange(count) % len(stored.families), dict(stored.arrays)
    families = stored.families.iloc[rows].assign(family=np.arange(count).astype(str))
    outputs = np.resize(np.r_[rows, len(stored.families)], count + 1 + -(count + 1) % 8)
    for name in "network.head.output.weight", "network.head.output.bias":
        network[name] = network[name][outputs]
    network["signatures"] = network["signatures"][rows]
    profiles = bytes(stored.profiles) * (count // len(stored.families) + 1)
    info = {key: value for key, value in stored.info.items() if key != "crc32"}
    return StoredModel(info, families, profiles[: families.hmm_bytes.sum()], network)


def start(bench: Workbench) -> Rows:
    yield {"command": "import torch", **command(sys.executable, "-c", "import torch", repeats=5)}
    yield {"command": "famnet --help", **command(*FAMNET, "--help", repeats=5)}
    for families in 17, 568, 5000:
        if not (model := bench.work / f"widened-{families}").exists():
            _widened(StoredModel.load(bench.model), families).save(model)
        for count, mode, repeats in (1, "balanced", 5), (100_000, "fast", 1):
            timed = bench.predict(bench.fasta(count), mode, model, repeats)
            yield {"command": f"{count:,}, {mode}, {families} families", **timed}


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
    """The network alone; everything but the network; and reading and writing alone."""
    count, model = 200_000, famnet.load(bench.model, "cpu")
    fasta, classifier, texts = bench.fasta(count), model.method.classifier, bench.swissprot.sequence
    sequences = Packed.of(texts.iloc[np.arange(count) % len(texts)])
    whole = partial(annotate, model, [fasta], model.options("fast"), bench.model, out=bench.out)

    def network() -> None:
        with torch_threads(1):
            work = batches(sequences, torch.device("cpu"))
            list(
                ordered_map(
                    lambda subset: classifier._read(*subset[1:])[1].argmax(1), work, THREADS
                )
            )

    yield {"work": "the network alone", "per s": count / seconds(network, 2)}
    yield {"work": "fast, FASTA to TSV, model loaded", "per s": count / seconds(whole, 2)}
    table = model.predict(fasta, mode="fast")
    read = classifier.predict(sequences.take(np.arange(2048)))
    classifier.read = lambda subset, _: NetworkOutput(*(array[: len(subset)] for array in read))
    work = {
        "the same without the network": whole,
        "reading FASTA": lambda: list(read_tables(fasta)),
        "Biopython's SimpleFastaParser": lambda: list(SimpleFastaParser(fasta.open())),
        "writing TSV": lambda: write_table([pa.Table.from_pandas(table)], bench.out),
        "pandas's to_csv": lambda: table.to_csv(bench.out, sep="\t", index=False),
    }
    yield from (
        {"work": name, "per s": count / seconds(subset, 2)} for name, subset in work.items()
    )


def gpu(bench: Workbench) -> Rows:
    """The whole command on a GPU, where there is one. The first run compiles."""
    if torch.cuda.is_available():
        for count, mode in (1, "fast"), (5_000_000, "fast"), (500_000, "balanced"):
            timed = bench.predict(bench.fasta(count), mode, device="cuda")
            yield {"proteins": count, "mode": mode, **timed, "per s": count / timed["s"]}
