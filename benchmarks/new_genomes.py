"""Default settings on genomes that the model has never seen, beside DIAMOND --sensitive.

Confidence was fitted on E. coli. Nothing was chosen on Synechococcus or on Swiss-Prot's members.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
from common import dataset, parser, show, write_fasta
from genomes import held_out

import famnet
from famnet.model.training import train_model
from famnet.support.threads import usable_threads

LARGE = 568  # the families with the most members
SMALL_MODELS = 12
SAMPLE = 10_000  # of Swiss-Prot


def trained(work: Path, name: str, known: pd.DataFrame, method: str) -> Any:
    if not (folder := work / f"{name}-{method}").exists():
        train_model(dataset(known), method).save(folder)
    return famnet.load(folder, "cpu")


def scores(called: np.ndarray, truth: pd.Series, known: pd.DataFrame) -> dict[str, float]:
    """A member is a protein whose family the model has. `called` is empty for no call."""
    right = (called == truth.to_numpy()) & (called != "")
    member = truth.isin(known.family).to_numpy()
    return {
        "members": member.sum(),
        "right": right.sum(),
        "wrong": ((called != "") & ~right).sum(),
        "members right %": 100 * right.sum() / max(member.sum(), 1),
    }


def calibration_error(table: pd.DataFrame, truth: pd.Series) -> float:
    """Over ten bins, on the genome as it is. Proteins with no candidate do not count."""
    gaps = (table.confidence - (table.candidate == truth.to_numpy()))[table.candidate.notna()]
    return gaps.groupby((table.confidence * 10).clip(upper=9) // 1).sum().abs().sum() / len(gaps)


def large_models(
    work: Path, rest: pd.DataFrame, tested: dict[str, pd.DataFrame], methods: list[str]
) -> Iterator[dict]:
    largest = rest.family.value_counts().index[:LARGE]
    for size, known in ("all", rest), (str(LARGE), rest[rest.family.isin(largest)]):
        models = {method: trained(work, size, known, method) for method in methods}
        (folder := work / f"{size}-diamond").mkdir(exist_ok=True)
        for name, genome in tested.items():
            labels, tables = {"families": known.family.nunique(), "proteins": name}, {}
            hits = peers.diamond(
                known,
                write_fasta(work / "query.faa", genome),
                folder,
                usable_threads(),
                "--sensitive",
            )
            yield (
                labels
                | {"method": "DIAMOND"}
                | scores(hits.reindex(genome.id).fillna("").to_numpy(), genome.family, known)
            )
            for method, model in models.items():
                for mode in model.method.modes:
                    tables[mode] = table = model.predict(genome, mode=mode)
                    row = scores(table.family.fillna("").to_numpy(), genome.family, known)
                    row["top 1 %"] = (
                        100 * (table.candidate == genome.family.to_numpy()).sum() / row["members"]
                    )
                    if method == "famnet" and mode == "thorough":
                        quick = tables["balanced"]
                        strong = (table.family == genome.family.to_numpy()) & (
                            table.bits > np.maximum(50, 2 * quick.bits.fillna(0))
                        )
                        row["missed by balanced"] = (
                            strong & (quick.candidate != table.family)
                        ).sum()
                    yield (
                        labels
                        | {"method": f"{method} {mode}"}
                        | row
                        | {"calibration error": calibration_error(table, genome.family)}
                    )


def small_models(
    work: Path, swissprot: pd.DataFrame, tested: dict[str, pd.DataFrame], methods: list[str]
) -> Iterator[dict]:
    rng, rows = np.random.default_rng(1), []
    for number in range(SMALL_MODELS):
        known = swissprot[
            swissprot.family.isin(rng.choice(sorted(swissprot.family.unique()), 5, False))
        ]
        for method in methods:
            model = trained(work, f"five{number}", known, method)
            for name, genome in tested.items():
                called = model.predict(genome).family.fillna("").to_numpy()
                rows.append(
                    {"proteins": name, "method": method} | scores(called, genome.family, known)
                )
    totals = (
        pd.DataFrame(rows)
        .groupby(["proteins", "method"], as_index=False)[["members", "right", "wrong"]]
        .sum()
    )
    shares = {
        "calls right %": totals.right / (totals.right + totals.wrong),
        "members found %": totals.right / totals.members,
    }
    yield from totals.assign(**{name: 100 * share for name, share in shares.items()}).to_dict(
        "records"
    )


def fusions(work: Path, rest: pd.DataFrame, swissprot: pd.DataFrame) -> Iterator[dict]:
    """The expected families are those that the parts get by themselves."""
    model, parts = trained(work, "all", rest, "famnet"), swissprot.sample(4500, random_state=1)
    alone = model.predict(parts).family.to_numpy(object)
    for size in 2, 5, 90:
        chains = parts.sequence.to_numpy(object).reshape(-1, size).sum(1)
        domains = model.domains(list(enumerate(chains)))
        found = set(zip(domains.id.astype(int), domains.family, strict=True))
        expected = {
            (k // size, family) for k, family in enumerate(alone) if isinstance(family, str)
        }
        yield {
            "proteins fused": size,
            "expected": len(expected),
            "found %": 100 * len(found & expected) / len(expected),
            "others": len(found - expected),
        }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--work", type=Path, required=True, help="keeps the trained models")
    arguments.add_argument("--methods", nargs="+", default=["famnet", "phmm"])
    arguments.add_argument("--parts", nargs="+", default=["large", "small", "fusions"])
    args = arguments.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    rest, tested, swissprot = held_out(args.data)
    unseen = swissprot[~swissprot.sequence.isin(rest.sequence)]
    parts = {
        "large": lambda: large_models(
            args.work,
            rest,
            tested | {"Swiss-Prot": unseen.sample(SAMPLE, random_state=0)},
            args.methods,
        ),
        "small": lambda: small_models(args.work, swissprot, tested, args.methods),
        "fusions": lambda: fusions(args.work, rest, unseen),
    }
    for name in args.parts:
        show(list(parts[name]()), 3)


if __name__ == "__main__":
    main()
