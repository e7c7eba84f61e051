"""Fit the confidence that all profile models share, and write it into the package.

The proteins are E. coli's, and a Limnohabitans bin's as a near genome. The models are subsets of
all sizes of two large ones. Synechococcus is never read.
"""

import json
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
import torch
from common import dataset, parser, show
from genomes import held_out

from famnet.hmm.build import ProfileSettings
from famnet.methods.base import Components
from famnet.methods.domain_table import calls_of, regions_of, screened_domains
from famnet.model.domain_confidence import CONTEXT, EVIDENCE, WEIGHTS_FILE
from famnet.model.profiles import profile_index, profile_table, representatives
from famnet.model.training_set import TrainingSet
from famnet.search.screen import Filters, Screen
from famnet.sequences.packed import Packed
from famnet.sequences.variation import cropped, decoys, mutated
from famnet.support.threads import usable_threads

NEAR = "Limnohabitans sp. bin 1"
SUBSETS = {5: 60, 20: 20, 100: 6, 500: 3, 1300: 2, 3000: 1}  # families, and how many such models
DISTANT_WEIGHT = 2  # most new genomes are further from the training taxa than E. coli is here
RELATED_BITS = 20
HIDDEN = 12
RIDGE = 1e-5


def components(table: pd.DataFrame) -> Components:
    data = TrainingSet.of(dataset(table), 0)
    profiles = profile_table(data, ProfileSettings(), usable_threads())
    index, members = profile_index(profiles), representatives(data, profiles, trial=False)
    return Components(data.families, None, index, index.final.tolist(), members)


def variants(
    genome: pd.DataFrame, near: bool, rng: np.random.Generator
) -> Iterator[tuple[Packed, np.ndarray, float]]:
    """Proteins, their families and their weight: whole, cut, made more distant, and junk."""
    whole, truth = Packed.of(genome.sequence), genome.family.to_numpy(object)
    some = rng.permutation(len(whole))[: len(whole) * 2 // 5]
    yield whole, truth, 1
    yield (
        cropped(
            whole, some, np.maximum(whole.lengths[some] * rng.uniform(0.2, 0.8, len(some)), 30), rng
        ),
        truth[some],
        0.4,
    )
    if not near:
        yield mutated(whole, rng.uniform(0.05, 0.45, len(whole)), rng), truth, DISTANT_WEIGHT
        yield decoys(whole.take(some), rng), np.full(len(some), ""), 8


def relatives(found: np.ndarray, sequences: Packed) -> dict[int, list[int]]:
    """For each family, those that match the residues that it wins, the most often first."""
    found = found[found["bits"] >= RELATED_BITS]
    domains, leaders, _ = regions_of(found, np.zeros(len(found)), sequences, None)
    pairs = pd.DataFrame({"winner": domains["family"][leaders], "rival": domains["family"]})
    pairs = pairs[pairs.winner != pairs.rival].value_counts().reset_index()
    return pairs.groupby("winner").rival.agg(list).to_dict()


def subsets(
    proteins: np.ndarray, related: dict[int, list[int]], rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, float]]:
    """The families of each made-up model, and its weight."""
    for size, times in SUBSETS.items():
        for number in range(times if size < 1.3 * len(proteins) - 200 else 0):
            # Users choose large families more often than small ones.
            chances = proteins.astype(float) ** (1, 0, 2)[number % 3]
            chosen = rng.choice(
                len(chances), min(size, len(chances)), False, chances / chances.sum()
            )
            yield chosen, 6 / times**0.7 if size >= 500 else 1
            if size < 500:  # and they often choose a family together with its relatives
                groups = [[k, *related[k]] for k in chosen if k in related]
                if together := list(dict.fromkeys(chain.from_iterable(groups)))[:size]:
                    yield np.array(together), 1


def cases(
    known: pd.DataFrame, genome: pd.DataFrame, near: bool, rng: np.random.Generator
) -> Iterator[pd.DataFrame]:
    """Each protein's best domain under each subset of the families."""
    model, related = components(known), None
    screen = Screen(model.library, 0, Filters())
    names = np.append(model.families.family.to_numpy(object), "?")
    for sequences, truth, weight in variants(genome, near, rng):
        count, lengths = len(sequences), sequences.lengths
        found = screened_domains(screen, sequences, np.arange(count), 0 * lengths, lengths)
        found = model.with_families(found)
        related = related or relatives(found, sequences)
        for chosen, model_weight in subsets(model.families.proteins.to_numpy(), related, rng):
            domains = found[np.isin(found["family"], chosen)]
            regions = regions_of(domains, np.zeros(len(domains)), sequences, model.members)
            calls = calls_of(regions, sequences, model)
            called = calls.matches["family"][:count]
            table = pd.DataFrame(calls.features)[:count].assign(
                families=np.log(max(len(chosen), 5)),
                right=names[called] == truth,
                weight=weight * model_weight * (0.4 if near else 1),
            )
            yield table[(called >= 0) & (table.complexity >= 0)]


def fit(table: pd.DataFrame) -> dict[str, list]:
    torch.manual_seed(0)
    x, right, weight = (
        torch.tensor(table[names].to_numpy(np.float32))
        for names in ([*EVIDENCE, *CONTEXT], "right", "weight")
    )
    centre = x.mean(0)
    spread = x.std(0)
    rising = (torch.arange(x.shape[1]) < len(EVIDENCE))[:, None]
    free = [
        torch.randn(x.shape[1], HIDDEN) * 0.4,
        torch.randn(HIDDEN),
        torch.rand(HIDDEN),
        torch.zeros(1),
    ]
    optimiser = torch.optim.LBFGS(
        [t.requires_grad_() for t in free], max_iter=400, line_search_fn="strong_wolfe"
    )

    def layers() -> dict[str, torch.Tensor]:
        hidden = torch.where(rising, free[0].abs(), free[0]) / spread[:, None]
        return {
            "hidden": hidden,
            "hidden_bias": free[1] - centre @ hidden,
            "output": free[2].abs(),
            "output_bias": free[3],
        }

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        hidden, bias, output, offset = layers().values()
        errors = torch.nn.functional.binary_cross_entropy_with_logits(
            torch.tanh(x @ hidden + bias) @ output + offset, right, weight / weight.mean()
        )
        (total := errors + RIDGE * (free[0].square().sum() + free[2].square().sum())).backward()
        return total

    optimiser.step(loss)
    show([{"cases": len(table), "loss": loss().item()}], 4)
    return {
        name: values.detach().double().numpy().round(5).tolist()
        for name, values in layers().items()
    }


def main() -> None:
    rng = np.random.default_rng(0)
    rest, tested, swissprot = held_out(parser(__doc__).parse_args().data)
    near = rest.organism == NEAR
    diverse = swissprot.sample(frac=1, random_state=0).groupby("family").head(60)
    jobs = (
        (rest, tested["E. coli"], False),
        (diverse, tested["E. coli"], False),
        (rest[~near], rest[near], True),
    )
    weights = fit(pd.concat(table for job in jobs for table in cases(*job, rng)))
    lines = (f" {json.dumps(name)}: {json.dumps(values)}" for name, values in weights.items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines).replace("], [", "],\n  [") + "\n}\n")


if __name__ == "__main__":
    main()
