"""Bringing a model of format 1 up to date as it is opened. Its files are not changed."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from famnet.methods import method_named
from famnet.methods.domain_table import score_features
from famnet.model.calibration import Calibration
from famnet.model.domain_confidence import domain_log_odds
from famnet.model.limits import BELOW_THRESHOLD
from famnet.support.settings import checked

SHARES = np.geomspace(0.02, 1.2, 200)  # of a family's usual score


def _bars(curves: dict[str, Any], families: pd.DataFrame) -> dict[str, float]:
    """Format 1 kept background proteins out with a curve. A bar goes where that let a call pass."""
    veto, bars = Calibration.from_json(curves).not_junk, {}
    for family in families.itertuples():
        bits, ones = np.maximum(SHARES * family.bits, 1), np.ones(len(SHARES))
        # A whole protein with no rival, which the network recognises.
        best = {name: knots[-1] * ones for name, (knots, _) in veto.terms.items()}
        share = np.log(bits / family.bits)
        old = best | {
            "bits": np.log(bits),
            "margin": np.log1p(bits),
            "share": share,
            "share_of_length": share,
            "density_of_length": np.log(bits / family.length),
        }
        passing = bits[np.argmax(np.r_[veto(old)[:-1] >= 0.5, True])]
        size = min(family.length, family.columns)
        features = score_features(
            np.array([passing]),
            passing,
            size,
            size,
            size,
            family.bits,
            family.proteins,
            len(families),
        )
        bars[family.family] = round(float(domain_log_odds(features)[0]), 4)
    return {name: bar for name, bar in bars.items() if bar > BELOW_THRESHOLD}


def from_format_1(
    info: dict[str, Any], families: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Update `info`, and return the tables of families and of profiles."""
    method = method_named(info["method"])
    settings = info["settings"]
    confidence = info["confidence"]
    info |= {"odd_members": [], "shared": []}
    confidence |= {"bars": {}, "background_members": []}
    profiles = None
    if "profiles" in method.stages:
        profiles = families[["columns", "bits", "length", "proteins", "hmm_bytes"]].assign(
            family=range(len(families))
        )
        settings["profile_rule"] = "hmmbuild"
    if info["method"] == "famnet":
        settings["shortlist"] = min(settings["shortlist"], 4)  # the screen now finds the others
    if info["method"] == "phmm":
        settings |= {"rank_by": "bits", "screen": True}
    if info["method"] == "esm":
        del settings["task_l2"]
        settings["layers"] = [8, 5]
    for mode in method.profile_modes:
        curves = confidence["modes"].pop(mode)
        if confidence["background"]:
            confidence["bars"][mode] = _bars(curves, families)
    # Format 1 has no checksum of model.json, so each setting is checked.
    if settings.keys() != asdict(checked(method.Settings, settings, "settings")).keys():
        raise KeyError("settings")
    return families.drop(columns="hmm_bytes", errors="ignore").assign(ceiling=1.0), profiles
