"""Why a protein got its call, in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.inputs import SAMPLED, file_sources, input_files, sampled
from famnet.annotation.library_annotator import LibraryAnnotator
from famnet.annotation.model_annotator import ModelAnnotator
from famnet.hmm.library import Library
from famnet.methods.base import Calls
from famnet.methods.family_profile import LONGEST_ALIGNED
from famnet.model.model import Model
from famnet.search.digital import digital, search_profile
from famnet.search.domains import (
    SURROUNDINGS,
    UNFILTERED,
    hmmer_domains,
    strongest,
    viterbi_domains,
)
from famnet.search.engine import screen_for
from famnet.search.hmmer_text import Style, alignment_lines
from famnet.search.matches import HMMER
from famnet.search.screen import Pairs, Targets
from famnet.sequences.packed import Packed
from famnet.sequences.records import sequences_of
from famnet.support.errors import FamnetError
from famnet.support.files import StrPath
from famnet.support.text import describe

LISTED = 6  # candidates
NOTABLE = 0.02  # a smaller change in confidence is not mentioned
# What each kind of evidence is for an ordinary member in a new genome.
ORDINARY = {
    "score": {
        "bits": np.log(200),
        "share": np.log(0.5),
        "share_of_possible": np.log(0.5),
        "density": np.log(0.65),
    },
    "coverage": {"coverage": 0.95, "completeness": 0.95},
    "lead": {"margin": np.log(100), "relative_margin": 0.5},
    "nearest": {"gain": 0.0},
    "members": {"members": np.log(10)},
    "families": {"families": np.log(500)},
}


def _alignment(library: Library, sequences: Packed, match: np.void, name: str) -> list[str]:
    first = max(int(match["start"]) - SURROUNDINGS, 0)
    target = digital(name, sequences.text(0)[first : match["stop"] + SURROUNDINGS])
    hits = search_profile(library.hmm(match["profile"]), [target], **UNFILTERED)
    domains = [domain for hit in hits for domain in hit.domains if domain.score > 0]
    names, style = (library.labels[match["profile"]][0], name), Style(False, False, True, 100)
    lines = [
        line
        for domain in domains
        for line in alignment_lines(domain.alignment, names, style, first)
    ]
    legend = "Alignment to the profile. A + marks a similar residue; PP runs from 0 (unsure) to *."
    return ["", legend, *lines] if lines else []


def _place(match: np.void) -> dict[str, str]:
    return {
        "residues": f"{match['start'] + 1}-{match['stop']}",
        "of profile": f"{match['coverage']:.0%}",
    }


def _table(rows: list[dict[str, Any]]) -> list[str]:
    return [
        "",
        "Candidates",
        *(f"  {line}" for line in pd.DataFrame(rows).to_string(index=False).splitlines()),
    ]


def _influences(model: Model, calls: Calls, k: int, mode: str) -> Iterator[str]:
    """Each kind of evidence is set to its ordinary value, to see what it did to the confidence."""
    match = calls.matches[k]
    features = {name: values[[k]] for name, values in calls.features.items()}

    def chance(changes: Mapping[str, float]) -> float:
        changed = features | {name: np.array([value]) for name, value in changes.items()}
        return float(
            model.confidence(calls._replace(matches=calls.matches[[k]], features=changed), mode)[0]
        )

    lead = np.expm1(features["margin"][0])
    missing = "few" if len(model.families) > 500 else "many"
    facts = {
        "score": f"it scores {np.exp(features['share'][0]):.0%} of what the family's members do",
        "coverage": f"it matches {match['coverage']:.0%} of the profile",
        "lead": f"it is {lead:.0f} bits ahead of any other family on these residues",
        "nearest": "one training member fits it better than the profile does",
        "members": f"the family has {model.families.proteins[match['family']]:,} training proteins",
        "families": f"with {len(model.families):,} families, the model lacks {missing} relatives",
    }
    effects = {name: chance({}) - chance(values) for name, values in ORDINARY.items()}
    notable = sorted(
        (name for name in effects if abs(effects[name]) >= NOTABLE), key=lambda n: -abs(effects[n])
    )
    yield "\nConfidence, beside that of an ordinary member in a new genome"
    yield from (
        f"  {'Raised' if effects[n] > 0 else 'Lowered'} by {abs(effects[n]):.2f}: {facts[n]}."
        for n in notable
    )
    if not notable:
        yield f"  No one thing decides: {facts['score']}, and {facts['lead']}."


def _by_model(
    annotator: ModelAnnotator, sequences: Packed, row: dict[str, Any], mode: str
) -> list[str]:
    model, names = annotator.model, annotator.families.family.tolist()
    calls, components = model.method.call(sequences, mode), model.method.components
    if mode not in model.method.profile_modes:
        ranked_names = ", ".join(names[k] for k in calls.ranking()[0] if k >= 0) or "none"
        return [
            "",
            f"Candidates, best first: {ranked_names}.",
            f"No profile is used in the mode {mode}, so there is no alignment.",
        ]
    if row["candidate"] is None or components.profiles is None:
        return []
    candidates = model.method.candidates(sequences, mode)
    shown = candidates[(candidates["bits"] > 0) | (np.arange(len(candidates)) == 0)][:LISTED]
    table = [
        {
            "family": names[m["family"]],
            "bits": f"{m['bits']:.0f}",
            "members' bits": f"{components.profiles.bits[m['profile']]:.0f}",
            **_place(m),
        }
        for m in shown
    ]
    if members := components.members:
        queries = sequences.cut(
            0 * shown["row"],
            shown["start"],
            np.minimum(shown["stop"], shown["start"] + LONGEST_ALIGNED),
        )
        for line, number, bits in zip(
            table, *members.nearest(queries, np.arange(len(shown)), shown["family"]), strict=True
        ):
            line["nearest member"] = (
                f"{members.ids[number]} ({bits:.0f} bits)" if bits > 0 else "none"
            )
    k = int(np.argmax(calls.matches["family"] == names.index(row["candidate"])))
    return [
        *_table(table),
        *_influences(model, calls, k, mode),
        *_alignment(components.library, sequences, calls.matches[k], row["id"]),
    ]


def _by_library(annotator: LibraryAnnotator, sequences: Packed, row: dict[str, Any]) -> list[str]:
    library, targets = annotator.library, Targets(sequences)
    screen = screen_for(library, 0, 1)
    pairs = Pairs.join(screen.candidates(block, targets) for block in screen.blocks)
    found = strongest(viterbi_domains(library, sequences, pairs.profiles, pairs.rows), "profile")
    found = hmmer_domains(library, sequences, found, whole=True)
    found = found[found["evidence"] == HMMER]
    if not len(found := found[np.argsort(-found["bits"], kind="stable")]):
        return ["", "HMMER finds no profile that matches, even below its cut-off."]
    names = [library.labels[k][0] for k in found["profile"]]
    cutoffs = annotator.cutoffs[found["profile"], 0]
    table = [
        {"family": name, "bits": f"{m['bits']:.1f}", "cut-off": f"{cutoff:.1f}", **_place(m)}
        for name, m, cutoff in zip(names, found, cutoffs, strict=True)
    ]
    best = names.index(row["family"]) if row["family"] in names else 0
    return [
        *_table(table[:LISTED]),
        "",
        f"Decided by: {annotator.rule()}.",
        *_alignment(library, sequences, found[best], row["id"]),
    ]


def _headline(row: dict[str, Any]) -> str:
    text = f"{row['id']} ({row['length']:,} residues): {row['status']}"
    if row["candidate"]:
        text += (
            f" to {row['family']}"
            if row["family"]
            else f"; the best candidate is {row['candidate']}"
        )
    text += f" ({row['description']})" if row["description"] else ""
    text += (
        f", confidence {row['confidence']:.3f}"
        if row["candidate"] and row["confidence"] is not None
        else ""
    )
    return "\n".join(
        [
            text,
            *(
                f"{label}: {row[key]}"
                for label, key in (("Note", "note"), ("Also", "also"))
                if row[key]
            ),
        ]
    )


def explain(
    annotator: Annotator, path: StrPath, ids: list[str], genes: str | None, options: Options
) -> Iterator[str]:
    """A text for each protein of the input that has one of `ids`."""
    tables = sampled(file_sources(input_files([path], genes), genes, options.threads))
    wanted = (
        table.filter(pc.is_in(table["id"], pa.array(ids, table["id"].type))) for table in tables
    )
    records = pa.concat_tables([SAMPLED.empty_table(), *wanted])
    if missing := [name for name in ids if name not in records["id"].to_pylist()]:
        raise FamnetError(
            f"{describe(path)} has no protein {missing[0]}; an id is a header's first word"
        )
    for k, row in enumerate(pa.concat_tables(annotator.stream([records], options)).to_pylist()):
        sequences, lines = sequences_of(records[k : k + 1]), []
        if row["status"] != "invalid" and isinstance(annotator, ModelAnnotator):
            lines = _by_model(annotator, sequences, row, str(options.mode))
        elif row["status"] != "invalid" and isinstance(annotator, LibraryAnnotator):
            lines = _by_library(annotator, sequences, row)
        yield "\n".join([_headline(row), *lines]).rstrip() + "\n"
