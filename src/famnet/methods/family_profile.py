"""From a family's members to its profiles, leaving out odd members and odd parts of members."""

from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from famnet.hmm.align import align
from famnet.hmm.build import BRIEF_FIT, ProfileSettings, build_hmm, build_profiles, shared_columns
from famnet.hmm.library import Library, binary
from famnet.kernels import residues
from famnet.search.domains import all_viterbi_domains, pairwise_domains, strongest
from famnet.search.matches import no_matches
from famnet.sequences.packed import Packed

LONGEST_ALIGNED = 3000  # residues of one member; HMMER's memory grows with the square
CANDIDATES = 4  # members that compete for each place in a diverse sample
PROBES = 12  # members that all are compared with; as many again may be drawn from the unlinked
RELATED_BITS = 8.0  # between two members
MATCHING_BITS = 0.0  # against the profile of the others
# A group of members that are unrelated to the rest is odd if it has no more than either of these.
# A larger one is another type of member, and gets a profile for itself.
MOST_ODD = 3
MOST_ODD_SHARE = 0.04
MIXED = 0.2  # if more of a family's members seem odd, it is a mixture, and none is left out
OVERLONG = 1.5  # times the median length
SUPPORT = 0.2  # of the most probes that align anywhere on a member
ODD_PART = 100  # residues
MOST_TYPES = 6


class FamilyMembers(NamedTuple):
    """Members come in random order. `aligned` has their rows in a curated alignment, or is None."""

    name: str
    description: str
    sequences: Packed
    held_out: np.ndarray
    aligned: list[str] | None = None


class FamilyProfile(NamedTuple):
    """Lists with an item for each type of member, the main type first; and each member's fate.

    Profiles are in HMMER's binary format, and a `trial` one lacks the members that are held out.
    `bits`, `length` and `proteins` are a type's usual score, usual length and number of members.
    Residues `starts[i]:stops[i]` of member i belong to the family; of an odd member, none do.
    `sample` has the members that were aligned, the most diverse first.
    """

    final: list[bytes]
    trial: list[bytes]
    columns: list[int]
    bits: list[float]
    length: list[float]
    proteins: list[int]
    starts: np.ndarray
    stops: np.ndarray
    sample: np.ndarray


def diverse_sample(sequences: Packed, size: int) -> np.ndarray:
    """Each next member is, among a few at random, the one least like those already taken.

    Taking the least like of all would gather the family's fragments and mistakes.
    """
    arrays = sequences.codes, sequences.offsets
    waiting, taken = list(range(1, min(len(sequences), CANDIDATES * size))), [0]
    while waiting and len(taken) < size:
        few, others = np.array(waiting[:CANDIDATES]), np.array(taken)
        shared = residues.shared_words(
            arrays, arrays, few.repeat(len(taken)), np.tile(others, len(few))
        )
        shorter = np.minimum(sequences.lengths[few, None], sequences.lengths[others])
        chosen = int((shared.reshape(shorter.shape) / shorter).max(1).argmin())
        taken.append(waiting.pop(chosen))
        waiting = waiting[len(few) - 1 :] + waiting[: len(few) - 1]
    return np.array(taken)


def _links(sequences: Packed) -> np.ndarray:
    """The significant matches of some members, as `family`, to all others, as `row`."""
    count, probes = len(sequences), sequences.heads(LONGEST_ALIGNED)
    links, numbers = no_matches(0), np.arange(min(count, PROBES))
    for _ in range(2):
        found = pairwise_domains(
            probes.take(numbers),
            sequences,
            np.arange(len(numbers)).repeat(count),
            np.tile(np.arange(count), len(numbers)),
        )
        found["family"] = numbers[found["family"]]
        links = np.r_[
            links, found[(found["bits"] >= RELATED_BITS) & (found["family"] != found["row"])]
        ]
        numbers = np.setdiff1d(np.arange(PROBES, count), links["row"])[:PROBES]
    return links


def _supported(
    sequences: Packed, links: np.ndarray, groups: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Where to cut members that are much longer than their relatives, before aligning."""
    starts, stops = np.zeros(len(sequences), int), sequences.lengths.copy()
    for group in groups:
        usual = int(np.quantile(stops[group], 0.5, method="lower"))
        for row in group[
            stops[group] > min(max(OVERLONG * usual, usual + ODD_PART), LONGEST_ALIGNED)
        ]:
            depth = np.zeros(stops[row])
            for start, stop in strongest(links[links["row"] == row], "family")[
                ["start", "stop"]
            ].tolist():
                depth[start:stop] += 1
            first, last = np.flatnonzero(depth >= SUPPORT * depth.max())[[0, -1]]
            margin = max(usual - (last - first), 0) // 2 + ODD_PART // 4
            starts[row], stops[row] = max(first - margin, 0), min(last + margin, stops[row])
    return starts, np.minimum(stops, starts + LONGEST_ALIGNED)


def _linked_groups(count: int, links: np.ndarray) -> list[np.ndarray]:
    """The groups of members that are joined by links, largest first."""
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(links)), (links["row"], links["family"])), (count, count))
    numbers = csgraph.connected_components(graph, directed=False)[1]
    return sorted((np.flatnonzero(numbers == k) for k in np.unique(numbers)), key=len, reverse=True)


def _keep_residues(row: str, start: int, stop: int) -> str:
    places = np.flatnonzero(np.frombuffer(row.encode(), np.uint8) != ord("-"))[start:stop]
    return ("-" * places[0] + row[places[0] : places[-1] + 1]).ljust(len(row), "-")


def _shared_parts(
    columns: np.ndarray, sequences: Packed, found: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each member without the long ends that lie beyond the profiles."""
    best, lengths = strongest(found, "row"), sequences.lengths
    found = found[found["bits"] >= np.minimum(best["bits"][found["row"]], RELATED_BITS)]
    starts, stops = lengths.copy(), 0 * lengths
    np.minimum.at(starts, found["row"], found["start"] - found["hmm_start"])
    np.maximum.at(stops, found["row"], found["stop"] + columns[found["family"]] - found["hmm_stop"])
    return np.where(starts > ODD_PART, starts, 0), np.where(
        lengths - stops > ODD_PART, stops, lengths
    )


class _Sample:
    """The members that are aligned, known by their place in `numbers`, in groups of relatives."""

    def __init__(self, members: FamilyMembers, settings: ProfileSettings) -> None:
        self.members, self.settings, everyone = members, settings, members.sequences
        self.numbers = (
            np.arange(len(everyone))
            if members.aligned
            else diverse_sample(everyone, settings.max_aligned)
        )
        self.sequences, self.groups = everyone.take(self.numbers), [np.arange(len(self.numbers))]
        self.starts = 0 * self.numbers
        self.stops = np.minimum(self.sequences.lengths, LONGEST_ALIGNED)
        if settings.profile_rule == "shared":
            links = _links(self.sequences)
            self.groups = _linked_groups(len(self.numbers), links)
            self.starts, self.stops = _supported(self.sequences, links, self.groups)
        self.aligned = cache(self._aligned)

    def _aligned(self, *places: int) -> list[str]:
        if curated := self.members.aligned:
            return [_keep_residues(curated[k], self.starts[k], self.stops[k]) for k in places]
        texts = [self.sequences.text(k)[self.starts[k] : self.stops[k]] for k in places]
        return align(texts, self.settings.aligner)

    def _with_relatives(
        self, group: np.ndarray, others: list[np.ndarray]
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """A group joined by the others that its profile finds, and the rest of the others."""
        if not others:
            return group, []
        rows = self.aligned(*group)
        columns = shared_columns(rows)
        draft = build_hmm(
            "draft",
            [row[columns] for row in rows],
            self.settings,
            effective_number=2.0,
            **BRIEF_FIT,
        )
        bits = strongest(all_viterbi_domains(Library.of([draft]), self.sequences), "row")["bits"]
        found = [bits[other].max() >= MATCHING_BITS for other in others]
        rest = [other for other, joins in zip(others, found, strict=True) if not joins]
        return np.sort(np.concatenate([group, *compress(others, found)])), rest

    def types(self) -> list[np.ndarray]:
        """The groups that get a profile. Odd members are in none."""
        types, rest = list[np.ndarray](), self.groups
        most_odd = min(max(MOST_ODD, MOST_ODD_SHARE * len(self.numbers)), len(rest[0]) / 3)
        while rest and (not types or len(rest[0]) > most_odd) and len(types) < MOST_TYPES:
            group, rest = self._with_relatives(rest[0], rest[1:])
            types.append(group)
        if sum(map(len, rest)) > max(MIXED * len(self.numbers), most_odd):
            types.append(np.sort(np.concatenate(rest)))
        return types


def family_profile(members: FamilyMembers, settings: ProfileSettings) -> FamilyProfile:
    """Align a sample of the members, unless they are aligned, and build their profiles."""
    everyone, sample = members.sequences, _Sample(members, settings)
    types, finals, trials = sample.types(), [], []
    for number, group in enumerate(types, 1):
        name = members.name if number == 1 else f"{members.name}.type{number}"
        held_out = members.held_out[sample.numbers[group]].tolist()
        final, trial = build_profiles(name, sample.aligned(*group), held_out, settings)
        final.description = members.description or None
        finals.append(final)
        trials.append(trial)

    found = all_viterbi_domains(Library.of(finals), everyone)
    columns = np.array([hmm.M for hmm in finals])
    best, (starts, stops) = strongest(found, "row"), _shared_parts(columns, everyone, found)
    kept = sample.numbers[np.sort(np.concatenate(types))]
    type_of = np.where(best["bits"] >= MATCHING_BITS, best["family"], -1)
    type_of[sample.numbers] = -1
    for number, group in enumerate(types):
        type_of[sample.numbers[group]] = number
    if settings.profile_rule == "hmmbuild":
        starts, stops, type_of = 0 * starts, everyone.lengths.copy(), 0 * type_of
    stops[type_of < 0] = starts[type_of < 0]
    of_type = [type_of == number for number in range(len(types))]
    return FamilyProfile(
        list(map(binary, finals)),
        list(map(binary, trials)),
        columns.tolist(),
        [max(float(np.median(best["bits"][mask])), 1) for mask in of_type],
        [float(np.median((stops - starts)[mask])) for mask in of_type],
        [int(mask.sum()) for mask in of_type],
        starts,
        stops,
        kept,
    )
