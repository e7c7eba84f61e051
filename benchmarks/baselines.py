"""The DeepFam paper's methods on GPCRs, and its linear baselines beside scikit-learn's."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import dataset, parser, proteins, seconds, show, workflow, write_fasta
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from famnet.datasets.folds import random_folds
from famnet.evaluation.predictions import predict
from famnet.methods import METHODS
from famnet.methods.base import Components, TrainingInput
from famnet.model.model import Model
from famnet.model.scoring import call_all
from famnet.model.training import train_model
from famnet.model.training_set import TrainingSet
from famnet.sequences.packed import Packed

COMPARED = ["deepfam", "phmm", "kmer_lr", "protvec_lr", "famnet", "best_hit"]
FAMILIES = 1074
STRENGTHS = 0.01, 0.1, 1, 10, 100  # scikit-learn's C


def counter() -> CountVectorizer:
    return CountVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False, dtype=np.float32)


def tuned_regression(known: pd.DataFrame, test: pd.DataFrame) -> dict:
    """On the same counts, with C chosen on an eighth of the training proteins."""
    words = counter()
    texts = [part.sequence.str.replace("[BZJUO]", "X", regex=True) for part in (known, test)]
    counts, held_out = words.fit_transform(texts[0]), random_folds(known, 8, 0).fold.to_numpy() == 0
    model, scores = LogisticRegression(max_iter=300, warm_start=True), {}
    for strength in STRENGTHS:
        model.set_params(C=strength).fit(counts[~held_out], known.family[~held_out])
        scores[strength] = model.score(counts[held_out], known.family[held_out])
    model = LogisticRegression(C=max(scores, key=scores.get), max_iter=300).fit(
        counts, known.family
    )
    return {"C": model.C, "accuracy": 100 * model.score(words.transform(texts[1]), test.family)}


def receptors(data: Path, work: Path, vectors: Path, methods: list[str]) -> None:
    """A repeated sequence is kept once, with its first label."""
    table = proteins(data, "gds_subset").drop_duplicates("sequence")
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "gds.faa").exists():
        write_fasta(work / "gds.faa", table)
        labels = {"id": table.id, "family": table.subsubfamily, "group": table.subfamily}
        pd.DataFrame(labels).to_csv(work / "gds.tsv", sep="\t", index=False)
    settings = {
        "source": "files",
        "fasta": "gds.faa",
        "labels": "gds.tsv",
        "folds": 5,
        "methods": methods,
    }
    config = {"run": ["subset"], "shards": 1, "threads": 1, "datasets": {"subset": settings}}
    workflow(work, config | {"methods": {"protvec_lr": {"vectors": str(vectors)}}})

    parents, rows = table.drop_duplicates("subsubfamily").set_index("subsubfamily"), []
    for method in methods:
        called = pd.concat(
            map(pd.read_parquet, work.glob(f"results/predictions/subset/{method}/random/*"))
        )
        levels = {
            level: 100
            * (called.family.map(parents[level]) == called.predicted.map(parents[level])).mean()
            for level in ("family", "subfamily")
        }
        rows.append(
            {
                "method": method,
                **levels,
                "subsubfamily": 100 * (called.family == called.predicted).mean(),
            }
        )
    show(rows)
    if "kmer_lr" not in methods:
        return
    table, folds = (
        pd.read_parquet(work / f"results/datasets/subset/{n}.parquet")
        for n in ("proteins", "folds/random")
    )
    scores = [tuned_regression(table[folds.fold != k], table[folds.fold == k]) for k in range(5)]
    accuracy = np.average([score["accuracy"] for score in scores], weights=np.bincount(folds.fold))
    print(f"{len(table):,} receptors; scikit-learn chose C = {[score['C'] for score in scores]}")
    show([{"method": "scikit-learn", "subsubfamily": accuracy}])


def genomes(data: Path, work: Path, vectors: Path) -> None:
    table = proteins(data)
    known, test = table[table.split == "train"], table[table.split == "test"]
    for method, values in ("kmer_lr", {}), ("protvec_lr", {"vectors": str(vectors)}):
        called = predict(
            Model(train_model(dataset(known), method, values, threads=1), "cpu"), test, 1
        )
        show([{"method": method, "accuracy": 100 * (called.family == called.predicted).mean()}])
    show([{"method": "scikit-learn", **tuned_regression(known, test)}])


def speed(data: Path, work: Path, vectors: Path) -> None:
    """From strings to each one's best family, on one core. What was learned does not change it."""
    table = proteins(data).sample(20_000, random_state=0)
    table = table.assign(family=(np.arange(len(table)) % FAMILIES).astype(str))
    known = TrainingSet.of(dataset(table[: 3 * FAMILIES]), 0)
    texts = table.sequence.tolist()
    rates = {}
    for method, values in ("kmer_lr", {}), ("protvec_lr", {"vectors": str(vectors)}):
        settings = METHODS[method].Settings(epochs=1, **values)
        arrays = METHODS[method].fit(TrainingInput(known.sequences, known.labels, settings, 0))
        scorer = METHODS[method](Components(known.families, None, arrays), settings, "cpu")
        rates[method] = len(texts) / seconds(
            lambda s=scorer: call_all(s, Packed.of(texts), "fast", 1), 3
        )
    words = counter().fit(texts)
    with warnings.catch_warnings(action="ignore"):
        model = LogisticRegression(max_iter=1).fit(
            words.transform(texts[: 3 * FAMILIES]), known.labels
        )
    counts = words.transform(texts)
    rates["scikit-learn"] = len(texts) / seconds(lambda: model.predict(words.transform(texts)))
    rates["scikit-learn, given the counts"] = len(texts) / seconds(lambda: model.predict(counts), 2)
    show([{"method": name, "per s": rate} for name, rate in rates.items()], 0)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--methods", nargs="+", default=COMPARED, help="on the receptors")
    arguments.add_argument("--work", type=Path, required=True, help="keeps the results")
    arguments.add_argument("--vectors", type=Path, required=True, help="protVec_100d_3grams.csv")
    names = ["receptors", "genomes", "speed"]
    arguments.add_argument("--parts", nargs="+", choices=names, default=names)
    args = arguments.parse_args()
    parts = {
        "receptors": partial(receptors, methods=args.methods),
        "genomes": genomes,
        "speed": speed,
    }
    for name in args.parts:
        with threadpool_limits(1):
            parts[name](args.data, args.work, args.vectors.resolve())


if __name__ == "__main__":
    main()
