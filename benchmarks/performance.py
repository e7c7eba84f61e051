"""The tables of docs/performance.md: whole commands beside their peers and limits."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import avx2
import numpy as np
import pandas as pd
import peers
import pyarrow as pa
import torch
from Bio.SeqIO.FastaIO import SimpleFastaParser
from common import dataset, parser, proteins, run, seconds, show, workflow, write_fasta

import famnet
from famnet.methods import METHODS
from famnet.methods.base import Lesson, Parts
from famnet.model.scoring import call_all
from famnet.model.store import Stored
from famnet.model.train import train
from famnet.model.training_set import TrainingSet
from famnet.networks.classifier import Reading, batches
from famnet.runtime import ordered_map, torch_threads, usable_threads
from famnet.sequences.packed import Packed
from famnet.sequences.records import read_tables
from famnet.tables import write_table

FAMNET, THREADS = (sys.executable, "-m", "famnet"), usable_threads()
MODES = "fast", "balanced"
Rows = Iterator[dict]


def command(*words: object, repeats: int = 1) -> dict[str, float]:
    """The best time, and peak memory. A small Python starts it, so that ours is not counted."""
    code = (
        "import os, sys; _, s, u = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)"
    )
    code += "; print('\\n', u.ru_maxrss); sys.exit(bool(s))"
    outputs = []
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "check": True}
    launch = [sys.executable, "-IS", "-c", code, *map(str, words)]
    taken = seconds(lambda: outputs.append(subprocess.run(launch, **options).stdout), repeats)
    return {"s": taken, "MB": int(outputs[-1].split()[-1]) / 1024}


def widened(stored: Stored, count: int) -> Stored:
    """The model with its families repeated up to `count`: as large as a real one, but of no use."""
    rows, network = np.arange(count) % len(stored.families), dict(stored.network)
    families = stored.families.iloc[rows].assign(family=np.arange(count).astype(str))
    outputs = np.resize(np.r_[rows, len(stored.families)], count + 1 + -(count + 1) % 8)
    for name in "network.head.output.weight", "network.head.output.bias":
        network[name] = network[name][outputs]
    network["signatures"] = network["signatures"][rows]
    profiles = (bytes(stored.profiles) * (count // len(stored.families) + 1))[
        : families.hmm_bytes.sum()
    ]
    info = {key: value for key, value in stored.info.items() if key != "crc32"}
    return Stored(info, families, profiles, network)


class Benchmarks:
    def __init__(self, data: Path, work: Path, large: Path | None, vectors: Path | None) -> None:
        self.data, self.work, self.large, self.vectors = data, work, large, vectors
        self.genomes, self.out = proteins(data), work / "out.tsv"
        self.known = self.genomes[self.genomes.split == "train"]
        self.swissprot = proteins(data, "cog_swissprot").sample(frac=1, random_state=0)

    def trained(self, name: str, table: pd.DataFrame, **settings: object) -> Path:
        if not (self.work / name).exists():
            train(dataset(table), "famnet", settings).save(self.work / name)
        return self.work / name

    @cached_property
    def model(self) -> Path:
        return self.trained("genomes/famnet", self.known)

    def fasta(self, count: int) -> Path:
        """Swiss-Prot proteins, on which nothing was tuned. Past 156,826 they repeat."""
        return write_fasta(
            self.work / f"{count}.faa", self.swissprot.iloc[np.arange(count) % len(self.swissprot)]
        )

    def predict(self, fasta: Path, mode: str, model: Path | None = None, repeats: int = 1) -> dict:
        words = (
            "predict",
            model or self.model,
            fasta,
            "-o",
            self.out,
            "--mode",
            mode,
            "--device",
            "cpu",
        )
        return command(*FAMNET, *words, repeats=repeats)

    def hmmsearch(self, model: Path, fasta: Path) -> None:
        run(
            "hmmsearch",
            "--cpu",
            THREADS,
            "--noali",
            "-o",
            os.devnull,
            "--tblout",
            self.out,
            model / "profiles.h3m",
            fasta,
        )

    def extrapolated(self, peer: object, count: int) -> float:
        """To 100,000 proteins, from `count` and a tenth of it, so that starting counts once."""
        few, many = (seconds(lambda own=self.fasta(n): peer(own)) for n in (count // 10, count))  # noqa: B008
        return many + (many - few) * (100_000 - count) / (count - count // 10)

    def diamond(self, known: pd.DataFrame, name: str, fasta: Path, *flags: str) -> float:
        (work := self.work / name).mkdir(exist_ok=True)
        peers.diamond(known, self.fasta(1), work, THREADS)  # makes the database
        return seconds(lambda: peers.diamond(known, fasta, work, THREADS, *flags))

    def reach(self, with_deepnog: bool = True) -> Rows:
        """100,000 proteins against 568 families. Ratios are the peer's time over famnet's."""
        fasta = self.fasta(100_000)
        ours = {mode: self.predict(fasta, mode, repeats=2)["s"] for mode in MODES}
        theirs = {
            "DIAMOND": lambda: self.diamond(self.known, "genomes", fasta),
            "DIAMOND --sensitive": lambda: self.diamond(
                self.known, "genomes", fasta, "--sensitive"
            ),
            "hmmsearch (extrapolated)": lambda: self.extrapolated(
                lambda f: self.hmmsearch(self.model, f), 3000
            ),
            "DeepNOG (extrapolated)": lambda: self.extrapolated(
                lambda f: peers.deepnog(self.known, f, self.work / "genomes"), 5000
            ),
        }
        yield from ({"program": f"famnet {mode}", "s": taken} for mode, taken in ours.items())
        for name, timed in list(theirs.items())[: 3 + with_deepnog]:
            taken = timed()
            yield {"program": name, "s": taken} | {mode: taken / own for mode, own in ours.items()}

    def members(self) -> Rows:
        """As `reach`, on test proteins of the model's families. Swiss-Prot's are mostly not."""
        everything = self.swissprot
        self.swissprot = self.genomes.query("split == 'test'").sample(frac=1, random_state=0)
        yield from self.reach(with_deepnog=False)
        self.swissprot = everything

    def others(self) -> Rows:
        """More families, a larger database for DIAMOND, and input that is mostly outsiders."""
        fasta = self.fasta(100_000)
        large = self.large or self.trained("all", self.genomes)
        ours = self.predict(fasta, "balanced", large)["s"]
        theirs = self.extrapolated(lambda f: self.hmmsearch(large, f), 500)
        yield {
            "case": f"{len(Stored.load(large).families)} families",
            "peer": "hmmsearch",
            "s": theirs,
            "balanced s": ours,
        }
        trained = self.swissprot.query("split_cluster == 'train'")
        cases = {
            "swissprot": (trained, self.swissprot.query("split_cluster == 'test'")),
            "genomes": (self.known, self.genomes.query("split != 'train'")),
        }
        for name, (known, queries) in cases.items():
            fasta = write_fasta(self.work / "queries.faa", queries)
            ours = {f"{mode} s": self.predict(fasta, mode)["s"] for mode in MODES}
            case = f"{len(queries):,} against {len(known):,} of {name}"
            yield {"case": case, "peer": "DIAMOND", "s": self.diamond(known, name, fasta), **ours}

    def sizes(self) -> Rows:
        """The command, and the Python API with the model loaded."""
        texts, model = self.swissprot.sequence, famnet.load(self.model, "cpu")
        peptides = self.swissprot[:100_000].assign(sequence=texts.str[5:25])
        long = self.swissprot[:100].assign(
            sequence=["".join(texts[k::100][:90]) for k in range(100)]
        )
        inputs = {f"{count:,} proteins": self.fasta(count) for count in (1, 1000, 1_000_000)}
        inputs["100,000 peptides of 20"] = write_fasta(self.work / "peptides.faa", peptides)
        inputs["100 fusions of 30,000"] = write_fasta(self.work / "long.faa", long)
        for name, fasta in inputs.items():
            small = fasta.stat().st_size < 10**6
            for mode in (*MODES, "thorough") if small else MODES:
                row = {"input": name, "mode": mode, **self.predict(fasta, mode)}
                if fasta.stat().st_size < 10**7 and (small or mode == "fast"):
                    row["API s"] = seconds(lambda f=fasta, m=mode: model.predict(f, mode=m), 2)
                yield row

    def start(self) -> Rows:
        yield {
            "command": "import torch",
            **command(sys.executable, "-c", "import torch", repeats=5),
        }
        yield {"command": "famnet --help", **command(*FAMNET, "--help", repeats=5)}
        for count in 17, 568, 5000:
            if not (folder := self.work / f"widened-{count}").exists():
                widened(Stored.load(self.model), count).save(folder)
            yield {
                "command": f"1 protein, {count} families",
                **self.predict(self.fasta(1), "balanced", folder, 5),
            }
            yield {
                "command": f"100,000, fast, {count} families",
                **self.predict(self.fasta(100_000), "fast", folder),
            }

    def limits(self) -> Rows:
        """The network alone; everything but the network; and reading and writing alone."""
        count, model = 200_000, famnet.load(self.model, "cpu")
        fasta, classifier = self.fasta(count), model.method.classifier
        sequences = Packed.of(self.swissprot.sequence.iloc[np.arange(count) % len(self.swissprot)])
        options = model.options("fast")

        def network() -> None:
            with torch_threads(1):
                work = batches(sequences, torch.device("cpu"))
                list(
                    ordered_map(lambda own: classifier._read(*own[1:])[1].argmax(1), work, THREADS)
                )

        def annotate() -> None:
            famnet.commands.annotate(model, [fasta], options, self.model, out=self.out)

        yield {"work": "the network alone", "per s": count / seconds(network, 2)}
        yield {"work": "fast, FASTA to TSV, model loaded", "per s": count / seconds(annotate, 2)}
        table = model.predict(fasta, mode="fast")
        read = classifier.read(sequences.take(np.arange(2048)))
        classifier.read = lambda own, _: Reading(*(array[: len(own)] for array in read))
        yield {"work": "the same without the network", "per s": count / seconds(annotate, 2)}
        work = {
            "reading FASTA": lambda: list(read_tables(fasta)),
            "Biopython's SimpleFastaParser": lambda: list(SimpleFastaParser(fasta.open())),
            "writing TSV": lambda: write_table([pa.Table.from_pandas(table)], self.out),
            "pandas's to_csv": lambda: table.to_csv(self.out, sep="\t", index=False),
        }
        yield from ({"work": name, "per s": count / seconds(own, 2)} for name, own in work.items())

    def methods(self) -> Rows:
        """On one core, with 568 families. Training is one epoch of the shared loop."""
        data = TrainingSet.of(dataset(self.known.groupby("family").head(2)), 0)
        queries = Packed.of(self.swissprot.sequence[:1000])
        for name in "deepfam", "famnet", "kmer_lr", "protvec_lr", "convres", "blstm":
            kind = METHODS[name]
            more = {"vectors": str(self.vectors)} if name == "protvec_lr" else {}
            if more and not self.vectors:
                continue
            lesson, times = Lesson(data.sequences, data.labels, kind.Settings(**more), 0), []
            with torch_threads(1):
                for epochs in (
                    1,
                    1,
                    2 if name in ("convres", "blstm") else 5,
                ):  # the first one compiles
                    started = time.perf_counter()
                    arrays = kind.fit(
                        replace(lesson, settings=replace(lesson.settings, epochs=epochs))
                    )
                    times.append(time.perf_counter() - started)
            scorer = kind(Parts(data.families, None, arrays), lesson.settings, "cpu")
            predicting = len(queries) / seconds(lambda s=scorer: call_all(s, queries, "fast", 1), 2)
            yield {
                "method": name,
                "training/s": (epochs - 1) * len(data.labels) / (times[2] - times[1]),
                "predicting/s": predicting,
            }
        with torch_threads(1):
            model, few = METHODS["esm"].Settings().model, queries.take(np.arange(100))
            loading, taken = (
                seconds(lambda own=own: METHODS["esm"].embed(own, model, "cpu"), n)
                for own, n in ((few.take(np.arange(1)), 2), (few, 1))
            )
        yield {"method": "esm", "predicting/s": 99 / (taken - loading)}

    def interfaces(self) -> Rows:
        fasta, folder = self.fasta(100_000), self.work / f"run-{time.time_ns()}"
        config = {
            "shards": THREADS,
            "threads": 1,
            "annotate": {"model": str(self.model), "inputs": [str(fasta)]},
        }
        yield {
            "work": "the target annotate, 100,000 proteins",
            "s": seconds(lambda: workflow(folder, config, "annotate")),
        }
        family = self.swissprot[self.swissprot.family == self.swissprot.family.mode()[0]]
        for count in 20, len(family):
            members = write_fasta(self.work / "family.faa", family[:count])
            yield {
                "work": f"famnet motifs, {count:,} proteins",
                **command(*FAMNET, "motifs", self.model, members, "-o", folder / "motifs"),
            }

    def avx2(self) -> Rows:
        yield from avx2.compare(self.data, self.model)


def main() -> None:
    parts = (
        "start",
        "reach",
        "members",
        "limits",
        "others",
        "sizes",
        "methods",
        "interfaces",
        "avx2",
    )
    arguments = parser(__doc__)
    arguments.add_argument("--work", type=Path, required=True, help="keeps the trained models")
    arguments.add_argument(
        "--large", type=Path, help="a model of 3,000 families, to save training it"
    )
    arguments.add_argument("--vectors", type=Path, help="protVec_100d_3grams.csv")
    arguments.add_argument("--parts", nargs="+", choices=parts, default=parts)
    args = arguments.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    benchmarks = Benchmarks(args.data, args.work.resolve(), args.large, args.vectors)
    for part in args.parts:
        rows = []
        for row in getattr(benchmarks, part)():
            print(row, file=sys.stderr, flush=True)  # a later failure loses nothing
            rows.append(row)
        show(rows)


if __name__ == "__main__":
    main()
