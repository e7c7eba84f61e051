"""How a model did on its validation proteins, and a description of it in words."""

from typing import Any

import numpy as np
import pandas as pd

from famnet.methods import method_named
from famnet.model.calibration import THRESHOLD

LISTED = 8
WEAK = 0.7  # the share of right calls below which a family is weak


def validate(
    labels: np.ndarray, called: np.ndarray, confidence: np.ndarray, families: pd.DataFrame
) -> dict[str, Any]:
    """Count the right calls, and list the weak and the confused families."""
    names, right = np.array([*families.family, None]), called == labels
    table = pd.DataFrame({"family": names[labels], "called": names[called], "right": right})
    by_family = table.groupby("family").right.agg(right="sum", of="size").reset_index()
    weak = by_family.assign(wrong=by_family.of - by_family.right)[
        by_family.right < WEAK * by_family.of
    ]
    confused = table[~right].groupby(["family", "called"]).size().rename("times").reset_index()
    return {
        "right": int(right.sum()),
        "assigned_and_right": int((right & (confidence >= THRESHOLD)).sum()),
        "weak": _most(weak, "wrong").drop(columns="wrong").to_dict("records"),
        "confused": _most(confused, "times").to_dict("records"),
    }


def _most(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.sort_values(column, ascending=False, kind="stable")


def _listed(items: list[str]) -> str:
    more = f", and {len(items) - LISTED:,} more" if len(items) > LISTED else ""
    return ", ".join(items[:LISTED]) + more if items else "none"


def _validation(info: dict[str, Any]) -> list[tuple[str, str]]:
    held_out, modes = info["validation"]["proteins"], info["validation"]["modes"]
    lines = [("Validation", f"{held_out:,} proteins held out; expect less on a distant genome")]
    confused = [
        f"{' and '.join(row['families'])} cannot be told apart "
        f"(shared sequences: {row['sequences']:,})"
        for row in info["shared"]
    ]
    if held_out and modes:
        for mode, counts in modes.items():
            right, kept = counts["right"] / held_out, counts["assigned_and_right"] / held_out
            lines.append((f"  {mode}", f"accuracy {right:.1%}; assigned and right {kept:.1%}"))
        default = next(iter(modes.values()))
        weak = [f"{row['family']} ({row['right']} of {row['of']} right)" for row in default["weak"]]
        confused += [f"{r['family']} as {r['called']} ({r['times']})" for r in default["confused"]]
        lines.append(("Weak families", _listed(weak)))
    return [*lines, ("Confused", _listed(confused))]


def _confidence(info: dict[str, Any]) -> str:
    confidence, method = info["confidence"], method_named(info["method"])
    parts = ["by profiles, it is calibrated for new genomes"] * bool(method.profile_modes)
    if confidence["modes"]:
        rough = ", and is rough, as it had too few" * bool(info["validation"]["stand_ins"])
        parts.append(
            f"in {' and '.join(confidence['modes'])}, it is learned on validation proteins{rough}"
        )
    if confidence["background"]:
        parts.append(f"{confidence['background']:,} background proteins are kept unassigned")
    return "; ".join(parts)


def results(info: dict[str, Any]) -> list[tuple[str, str]]:
    """What a user should know after training, as (topic, text)."""
    data, odd = info["data"], info["odd_members"]
    optional = {
        "Odd members": [f"{row['id']} of {row['family']}" for row in odd if not row["kept"]],
        "Cut members": [f"{r['id']} of {r['family']} (kept {r['kept']})" for r in odd if r["kept"]],
        "Not background": [
            f"{row['id']} is a {row['family']}" for row in info["confidence"]["background_members"]
        ],
    }
    return [
        ("Method", info["method"]),
        ("Trained on", f"{data['proteins']:,} proteins in {data['families']:,} families"),
        *_validation(info),
        *((topic, _listed(items)) for topic, items in optional.items() if items),
        ("Confidence", _confidence(info)),
    ]


def provenance(info: dict[str, Any]) -> list[tuple[str, str]]:
    """How the model was made, as (topic, text)."""
    settings = ", ".join(f"{name}={value}" for name, value in info["settings"].items())
    return [
        ("Made by", f"famnet {info['famnet']}, model format {info['format']}"),
        ("Data SHA-256", info["data"]["sha256"]),
        ("Seed", str(info["seed"])),
        ("Settings", settings),
    ]


def as_text(lines: list[tuple[str, str]]) -> str:
    """(topic, text) pairs as two columns."""
    return "\n".join(f"{topic:15} {text}" for topic, text in lines)
