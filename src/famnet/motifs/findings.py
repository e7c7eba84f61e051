"""A set of proteins' motifs, beside those that other means find."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from famnet.hmm.align import align
from famnet.motifs.conserved import conserved_blocks
from famnet.motifs.filters import MotifFilters, Scan
from famnet.motifs.matrix import Motif, likeness
from famnet.motifs.meme import read_meme, run_meme
from famnet.sequences.packed import Packed
from famnet.support.files import StrPath
from famnet.support.progress import log

MOST_SCANNED = 10_000
MOST_ALIGNED = 500
LONGEST_FOR_BLOCKS = 5000
FEWEST_SITES = 5
BLOCKS = "alignment"
MEME = "MEME"
PROSITE = "Prosite"
PROBE = "probe"


@dataclass(frozen=True)
class Findings:
    """`table` has a line for each of `motifs`. `others` are motifs by their origin.

    Those of PROBE are the same filters' motifs in other proteins, and have the same names.
    """

    facts: dict[str, Any]
    table: pd.DataFrame
    motifs: list[Motif]
    others: dict[str, list[Motif]]

    def matches(self) -> pd.DataFrame:
        """Each motif's best match of each origin."""
        rows = []
        for origin, others in self.others.items():
            for motif in self.motifs:
                rivals = [other for other in others if origin != PROBE or other.name == motif.name]
                if found := [(*likeness(motif, other), other.name) for other in rivals]:
                    rows.append((motif.name, origin, *max(found)))
        return pd.DataFrame(rows, columns=["motif", "origin", "similarity", "offset", "match"])

    def summary(self) -> pd.DataFrame:
        """`table`, with each motif's best matches."""
        table = self.table.set_index("motif")
        for origin, matches in self.matches().set_index("motif").groupby("origin", sort=False):
            table[f"{origin}_match".lower()] = matches.match
            table[f"{origin}_similarity".lower()] = matches.similarity
        return table.reset_index().round(3)

    def to_json(self) -> str:
        """The text that `read` takes."""

        def plain(motifs: list[Motif]) -> list:
            return [
                (motif.name, motif.frequencies.round(4).tolist(), motif.sites) for motif in motifs
            ]

        others = {origin: plain(motifs) for origin, motifs in self.others.items()}
        return json.dumps([self.facts, self.table.to_dict("list"), plain(self.motifs), others])

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read what `to_json` gave."""

        def motifs_of(plain: list) -> list[Motif]:
            return [Motif(name, np.array(frequencies), sites) for name, frequencies, sites in plain]

        facts, table, motifs, others = json.loads(path.read_bytes())
        others = {origin: motifs_of(stored) for origin, stored in others.items()}
        return cls(facts, pd.DataFrame(table), motifs_of(motifs), others)


def _sample(proteins: pd.DataFrame, most: int, rng: np.random.Generator) -> pd.DataFrame:
    return proteins.iloc[np.sort(rng.permutation(len(proteins))[:most])]


def _sites(filters: MotifFilters, scan: Scan, number: int, ids: pd.Series) -> pd.DataFrame:
    rows, windows = filters.sites(scan, number)
    start = scan.start[rows, number]
    return pd.DataFrame({
        "motif": f"filter_{number}",
        "id": ids.array[rows],
        "length": scan.sequences.lengths[rows],
        "start": start + 1,
        "end": start + windows.lengths,
        "activation": scan.activation[rows, number].astype(float).round(2),
        "sequence": pd.array(list(map(windows.text, range(len(rows)))), str),
    })  # fmt: skip


def _independent(proteins: pd.DataFrame, meme: StrPath | None, rng: np.random.Generator) -> dict:
    given = read_meme(meme) if meme else None
    short = proteins[proteins.sequence.str.len() <= LONGEST_FOR_BLOCKS]
    texts = _sample(short, MOST_ALIGNED, rng).sequence.tolist()
    others = {BLOCKS: conserved_blocks(align(texts, "kalign")) if texts else []}
    return others | ({MEME: found} if (found := given or run_meme(texts)) else {})


def find_motifs(
    filters: MotifFilters,
    proteins: pd.DataFrame,
    top: int,
    active: float,
    meme: StrPath | None,
    seed: int,
) -> tuple[Findings, pd.DataFrame]:
    """The findings for `proteins` (id and sequence), and each motif's site in each of them."""
    rng = np.random.default_rng(seed)
    if len(proteins) > MOST_SCANNED:
        log.warning(f"Motifs are drawn from {MOST_SCANNED:,} of the {len(proteins):,} proteins")
    proteins = _sample(proteins, MOST_SCANNED, rng)
    scan = filters.scan(Packed.of(proteins.sequence), rng)
    table = filters.ranked(scan, top, active)
    motifs = [filters.motif(scan, number) for number in table["filter"]]
    sites = [_sites(filters, scan, number, proteins.id) for number in table["filter"]]
    table.insert(0, "motif", [motif.name for motif in motifs])
    table = table.assign(
        consensus=[motif.consensus for motif in motifs],
        start=[int(found.start.median()) for found in sites],
        place=[(found.start / found.length).median() for found in sites],
    )
    facts = {"proteins": len(proteins), "active": active}
    findings = Findings(facts, table, motifs, _independent(proteins, meme, rng))
    return findings, pd.concat(sites or [_sites(filters, scan, 0, proteins.id)[:0]])


def probed(
    findings: Findings,
    filters: MotifFilters,
    domains: pd.DataFrame,
    unseen: pd.DataFrame,
    seed: int,
) -> Findings:
    """Add the blocks of Prosite's alignment, and what the same filters find in `unseen` domains."""
    others = findings.others | {PROSITE: conserved_blocks(domains.aligned.tolist())}
    if len(unseen):
        scan = filters.scan(Packed.of(unseen.sequence), np.random.default_rng(seed))
        numbers = [n for n in findings.table["filter"] if scan.active[:, n].sum() >= FEWEST_SITES]
        others[PROBE] = [filters.motif(scan, number) for number in numbers]
    counts = {"domains": len(domains), "unseen": len(unseen)}
    return replace(findings, facts=findings.facts | counts, others=others)
