"""Choosing among a protein's matches, and the features from which confidence is learned."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from famnet.methods.base import RANKED
from famnet.search.matches import no_matches
from famnet.sequences.packed import Packed

if TYPE_CHECKING:
    from famnet.networks.classifier import NetworkOutput

PROTEIN_ENTROPY = 3.0  # bits per residue; nearly every real protein has more
OVERLAP = 0.4  # of the shorter match, above which two matches claim the same residues


def without(matches: np.ndarray, excluded: np.ndarray | None) -> np.ndarray:
    """Blank each protein's matches to its `excluded` family."""
    if excluded is not None:
        matches[matches["family"] == excluded[:, None]] = no_matches(1)
    return matches


def overlapping(matches: np.ndarray, best: np.ndarray) -> np.ndarray:
    """A mask of the matches that claim the same residues as their row's `best`."""
    start, stop = best["start"][:, None], best["stop"][:, None]
    shared = np.minimum(matches["stop"], stop) - np.maximum(matches["start"], start)
    return shared > OVERLAP * np.minimum(matches["stop"] - matches["start"], stop - start)


def best_of(matches: np.ndarray, rank: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's top match, and its lead over any rival for the same part of the protein."""
    rows, top = np.arange(len(matches)), rank.argmax(1)
    best, rivals = matches[rows, top], overlapping(matches, matches[rows, top])
    rivals[rows, top] = False
    lead = np.nan_to_num(rank[rows, top], neginf=0) - np.where(rivals, rank, -np.inf).max(1)
    return best, np.minimum(lead, np.maximum(best["bits"], 0))


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of each row's highest values, highest first."""
    import torch

    return torch.from_numpy(values).topk(min(count, values.shape[1])).indices.numpy()


def ranked(families: np.ndarray, log_p: np.ndarray | None = None) -> np.ndarray:
    """The first RANKED distinct ones of `families` [protein, k], then the network's favourites."""
    after = [] if log_p is None else [highest(log_p, RANKED)]
    families = np.hstack([families, *after, np.full((len(families), RANKED), -1)])
    ranking, rows = np.empty((len(families), RANKED), np.int32), np.arange(len(families))
    for place in range(RANKED):
        ranking[:, place] = families[rows, (families >= 0).argmax(1)]
        families[families == ranking[:, place, None]] = -1
    return ranking


def complexity(best: np.ndarray, sequences: Packed, families: pd.DataFrame) -> np.ndarray:
    """Negative for a sequence that is more repetitive than proteins and the family's members."""
    floor = np.minimum(families.entropy.to_numpy()[best["family"]] - 0.3, PROTEIN_ENTROPY)
    return np.minimum(sequences.entropies() - floor, 0.6)


def network_features(
    best: np.ndarray, output: "NetworkOutput", sequences: Packed, families: pd.DataFrame
) -> dict[str, np.ndarray]:
    """The evidence for a call that a network made alone."""
    log_ratio = np.log(
        np.maximum(sequences.lengths, 1) / families.length.to_numpy()[best["family"]]
    )
    log_p = np.clip(output.log_p[np.arange(len(best)), best["family"]].astype(float), -20, -1e-5)
    return {
        "log_odds": log_p - np.log(-np.expm1(log_p)),
        "resemblance": output.resemblance,
        "logit": output.logit,
        "not_longer": -np.clip(log_ratio, 0, 0.7),
        "not_shorter": np.minimum(log_ratio, 0),
        "complexity": complexity(best, sequences, families),
    }
