"""The chance that a profile's domain has the right family, in a genome that is new to the model.

A model's validation proteins are near copies of its training proteins, and say little about that.
So all models share one small network, which benchmarks/fit_confidence.py fits to a held-out genome.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

# More of any of these never lowers the confidence.
EVIDENCE = (
    "bits",
    "share",
    "share_of_possible",
    "density",
    "coverage",
    "completeness",
    "margin",
    "relative_margin",
    "gain",
)
# These describe the family and the model. The fewer its families, the more relatives it lacks.
CONTEXT = "members", "conservation", "families"
WEIGHTS_FILE = Path(__file__).with_suffix(".json")


@cache
def _weights() -> dict[str, np.ndarray]:
    return {
        name: np.array(values) for name, values in json.loads(WEIGHTS_FILE.read_bytes()).items()
    }


def domain_log_odds(features: Mapping[str, Any]) -> np.ndarray:
    """From the features of `domain_features`."""
    weights, inputs = _weights(), np.array([features[name] for name in EVIDENCE + CONTEXT], float)
    hidden = np.tanh(np.einsum("fn,fh->nh", inputs, weights["hidden"]) + weights["hidden_bias"])
    return np.einsum("nh,h->n", hidden, weights["output"]) + weights["output_bias"]
