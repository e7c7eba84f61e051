"""From all the domains that profiles find in a protein to one family for each of its regions."""

from typing import Any, NamedTuple

import numpy as np

from famnet.kernels.viterbi import leaders_of
from famnet.methods.base import RANKED, Calls, Components
from famnet.methods.evidence import OVERLAP, complexity, ranked
from famnet.methods.family_profile import LONGEST_ALIGNED
from famnet.methods.representatives import Representatives
from famnet.search.domains import viterbi_domains
from famnet.search.matches import no_matches
from famnet.search.screen import Pairs, Screen, Targets
from famnet.sequences.packed import Packed, numbered_copies

TILE = 1000  # a longer stretch is screened in tiles, so that a hit says where to align
NOISE_BITS = 5.0  # added to a score before its logarithm is taken
WEAKEST_REGION = 12.0  # bits; a protein's further regions must reach this
CLOSE_SHARE = 0.2  # a rival within this share of the best score, plus CLOSE_BITS, is close
CLOSE_BITS = 5.0
WEAKEST_CLOSE = 20.0  # bits; weaker calls end as unknown whichever way they go
MOST_CLOSE = 4  # families in one region
NEAREST_WEIGHT = 0.45  # of the nearest member's score, beside the profile's
# Confidence was fitted on hardly any small models of tiny families, and is too low there. So a
# family of one sequence is judged as in a model of at least this many families.
LONE_CONTEXT = 500
DISTANT = 0.4  # of the members' usual score; below it, the nearest member is asked too


def screened_domains(
    screen: Screen, sequences: Packed, rows: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """The domains of every profile that passes the screen in `low[i]:high[i]` of `rows[i]`."""
    counts = -(-(high - low) // TILE)
    owners, numbers = numbered_copies(counts)
    starts, stops = (
        low[owners] + (high - low)[owners] * k // counts[owners] for k in (numbers, numbers + 1)
    )
    targets = Targets(sequences.cut(rows[owners], starts, stops))
    profiles, tiles, _ = Pairs.join(screen.aligned_pairs(block, targets) for block in screen.blocks)
    # A domain reaches at most about one profile's length beyond its tile. Such spans are merged.
    proteins, reach = rows[owners[tiles]], screen.library.lengths[profiles]
    starts, stops = starts[tiles] - reach, stops[tiles] + reach
    opens = np.diff(profiles << 32 | proteins, prepend=-1) != 0
    opens[1:] |= starts[1:] > stops[:-1]
    stops = np.maximum.reduceat(stops, np.flatnonzero(opens))
    return viterbi_domains(
        screen.library, sequences, profiles[opens], proteins[opens], starts[opens], stops
    )


class Regions(NamedTuple):
    """Domains sorted by protein and rank. Each competes for the residues of its `leader`.

    `scores` are what they were compared by.
    """

    domains: np.ndarray
    leaders: np.ndarray
    scores: np.ndarray


def _with_nearest(
    domains: np.ndarray, leaders: np.ndarray, sequences: Packed, members: Representatives
) -> np.ndarray:
    """Each domain's score once nearest members have weighed in where profiles are close."""
    bits, scores = domains["bits"].astype(float), domains["bits"].astype(float)
    close = np.flatnonzero(
        (bits >= bits[leaders] * (1 - CLOSE_SHARE) - CLOSE_BITS) & (bits[leaders] >= WEAKEST_CLOSE)
    )
    close = close[np.argsort(leaders[close], kind="stable")]
    close = close[
        np.arange(len(close)) - np.searchsorted(leaders[close], leaders[close]) < MOST_CLOSE
    ]
    close = close[np.bincount(leaders[close], minlength=len(leaders))[leaders[close]] > 1]
    _, firsts, regions = np.unique(leaders[close], return_index=True, return_inverse=True)
    low = np.minimum.reduceat(domains["start"][close], firsts)
    high = np.maximum.reduceat(domains["stop"][close], firsts)
    queries = sequences.cut(
        domains["row"][close[firsts]], low, np.minimum(high, low + LONGEST_ALIGNED)
    )
    _, member_bits = members.nearest(queries, regions, domains["family"][close])
    # Only differences between a region's families count, so the best score stays on its scale.
    mixed = (1 - NEAREST_WEIGHT) * bits[close] + NEAREST_WEIGHT * member_bits
    scores[close] = (
        mixed
        + (np.maximum.reduceat(bits[close], firsts) - np.maximum.reduceat(mixed, firsts))[regions]
    )
    return scores


def regions_of(
    domains: np.ndarray, prior: np.ndarray, sequences: Packed, members: Representatives | None
) -> Regions:
    """Rank a protein's domains by their bits plus `prior`, and group those that overlap."""

    def grouped(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        order = np.lexsort((domains["family"], -(scores + prior), domains["row"]))
        return order, leaders_of(
            *(domains[key][order] for key in ("row", "start", "stop")), OVERLAP
        )

    order, leaders = grouped(domains["bits"].astype(float))
    # A family may have been tried twice on one stretch, and it is no rival of itself.
    first = np.sort(np.unique(leaders << 32 | domains["family"][order], return_index=True)[1])
    domains, prior = domains[order[first]], prior[order[first]]
    leaders = np.searchsorted(first, leaders[first])
    if members is None:
        return Regions(domains, leaders, domains["bits"].astype(float))
    scores = _with_nearest(domains, leaders, sequences, members)
    order, leaders = grouped(scores)
    return Regions(domains[order], leaders, scores[order])


def score_features(
    bits: np.ndarray,
    margins: Any,
    covered: Any,
    possible: Any,
    size: Any,
    usual_bits: Any,
    members: Any,
    families: int,
) -> dict[str, np.ndarray]:
    """The features of domains that match `covered` columns, and could have matched `possible`.

    Members match `size` columns with `usual_bits`.
    """
    bits, usual = np.maximum(bits, 0) + NOISE_BITS, usual_bits + NOISE_BITS
    features = {
        "bits": np.log(bits),
        "share": np.log(np.minimum(bits / usual, 1.2)),
        "share_of_possible": np.log(
            np.minimum(bits / usual * size / np.maximum(possible, 30), 1.2)
        ),
        "density": np.log(bits / (covered + 20)),
        "coverage": np.minimum(covered / size, 1),
        "completeness": np.minimum(covered / possible, 1),
        "margin": np.log1p(margins),
        "relative_margin": margins / bits,
        "gain": 0.0,
        "members": np.log(np.minimum(members, 50)),
        "conservation": np.log(np.clip(usual / size, 0.3, 3)),
        "families": np.log(np.clip(np.maximum(families, LONE_CONTEXT / members**2), 5, 3000)),
    }
    return {name: np.broadcast_to(values, bits.shape) for name, values in features.items()}


def _gain(domains: np.ndarray, sequences: Packed, components: Components) -> np.ndarray:
    """How much more the nearest member scores than the profile, which fits small clades poorly."""
    assert components.members
    columns = components.library.lengths[domains["profile"]]
    low = np.maximum(domains["start"] - domains["hmm_start"], 0)
    high = np.minimum(domains["stop"] + columns - domains["hmm_stop"], low + LONGEST_ALIGNED)
    queries = sequences.cut(
        domains["row"], low, np.minimum(high, sequences.lengths[domains["row"]])
    )
    _, bits = components.members.nearest(queries, np.arange(len(domains)), domains["family"])
    return np.log(np.clip((bits + NOISE_BITS) / (domains["bits"] + NOISE_BITS), 1, 3))


def domain_features(
    domains: np.ndarray, margins: np.ndarray, sequences: Packed, components: Components
) -> dict[str, np.ndarray]:
    """The evidence for each domain. None of it depends on the length of the rest of the protein."""
    assert components.profiles is not None
    columns, length, usual_bits, members = (
        components.profiles[name].to_numpy()[domains["profile"]]
        for name in ("columns", "length", "bits", "proteins")
    )
    covered = np.maximum(np.nan_to_num(domains["coverage"]) * columns, 1)
    size = np.clip(length, 1, columns)
    # A fragment lacks the residues for the columns that it misses. A mere relative has them.
    after = sequences.lengths[domains["row"]] - domains["stop"]
    unmatched = np.minimum(domains["hmm_start"], domains["start"]) + np.minimum(
        columns - domains["hmm_stop"], after
    )
    possible, families = np.minimum(covered + unmatched, size), components.families
    features = score_features(
        domains["bits"].astype(float),
        margins,
        covered,
        possible,
        size,
        usual_bits,
        members,
        len(families),
    )
    if components.members:
        distant = (domains["bits"] >= WEAKEST_REGION) & (domains["bits"] < DISTANT * usual_bits)
        features["gain"] = np.zeros(len(domains))
        features["gain"][distant] = _gain(domains[distant], sequences, components)
    stretches = sequences.cut(domains["row"], domains["start"], domains["stop"])
    return features | {"complexity": complexity(domains, stretches, families)}


def calls_of(
    regions: Regions, sequences: Packed, components: Components, log_p: np.ndarray | None = None
) -> Calls:
    """Each protein's best region, and then its other regions. `log_p` fills up the ranking."""
    domains, leaders, scores = regions
    count, rival = len(sequences), np.zeros(len(domains))
    others = domains["family"] != domains["family"][leaders]
    np.maximum.at(rival, leaders[others], scores[others])
    margins = np.maximum(scores - rival, 0)
    first = np.diff(domains["row"], prepend=-1) != 0
    further = ~first & (leaders == np.arange(len(domains))) & (domains["bits"] >= WEAKEST_REGION)
    best, lead = no_matches(count), np.zeros(count)
    best[domains["row"][first]], lead[domains["row"][first]] = domains[first], margins[first]
    best["row"] = np.arange(count)
    matches = np.r_[best, domains[further]]

    def ranking() -> np.ndarray:
        places = np.arange(len(domains)) - np.searchsorted(domains["row"], domains["row"])
        families, listed = np.full((count, 4 * RANKED), -1), places < 4 * RANKED
        families[domains["row"][listed], places[listed]] = domains["family"][listed]
        return ranked(families, log_p)

    return Calls(
        matches,
        domain_features(matches, np.r_[lead, margins[further]], sequences, components),
        ranking,
    )
