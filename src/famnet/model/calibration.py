"""Confidence: the chance that a call is right, learned from cases whose answer is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from famnet.methods.base import Calls

THRESHOLD = 0.5
OUTSIDERS = 0.3  # the share of proteins that is assumed to belong to none of the families
KNOTS = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])
RIDGE = 0.3
JUNK_COST = 20  # one junk sequence with a family is as bad as this many proteins without

Features = dict[str, np.ndarray]


@dataclass(frozen=True)
class Curve:
    """A logistic model in which each feature adds a rising, piecewise linear term."""

    intercept: float
    terms: dict[str, tuple[list[float], list[float]]]  # a feature's knots, and its term there

    def __call__(self, features: Features) -> np.ndarray:
        terms = (np.interp(features[name], *term) for name, term in self.terms.items())
        return (1 + np.tanh((self.intercept + np.sum(list(terms), 0)) / 2)) / 2

    @classmethod
    def fit(cls, features: Features, right: np.ndarray, weights: np.ndarray) -> "Curve":
        from scipy.optimize import minimize
        from scipy.special import expit

        knots = {name: np.unique(np.quantile(x, KNOTS)) for name, x in features.items()}
        ramps = [
            np.clip((features[name][:, None] - at[:-1]) / np.diff(at), 0, 1)
            for name, at in knots.items()
        ]
        basis = np.hstack([np.ones((len(right), 1)), *ramps])
        centres = np.r_[0, np.average(basis[:, 1:], 0, weights)]
        basis -= centres

        def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
            logits = np.einsum("nk,k->n", basis, steps)
            errors = (weights * (np.logaddexp(0, logits) - right * logits)).sum()
            slope = np.einsum("nk,n->k", basis, weights * (expit(logits) - right))
            return errors + RIDGE / 2 * (steps**2).sum(), slope + RIDGE * steps

        bounds = [(None, None)] + [(0, None)] * (len(centres) - 1)
        steps = minimize(loss, np.zeros(len(centres)), jac=True, bounds=bounds).x
        rises = np.split(steps[1:], np.cumsum([ramp.shape[1] for ramp in ramps])[:-1])
        terms = {
            name: (at.tolist(), np.cumsum([0, *rise]).tolist())
            for (name, at), rise in zip(knots.items(), rises, strict=True)
        }
        return cls(float(steps[0] - centres @ steps), terms)


@dataclass(frozen=True)
class Outcome:
    """A method's calls on one kind of case, and that kind's assumed share of all proteins."""

    calls: Calls
    truth: np.ndarray  # the family, or -1
    share: float

    @property
    def right(self) -> np.ndarray:
        return (self.calls.matches["family"] == self.truth) & (self.truth >= 0)


def _fit(outcomes: list[Outcome], target: list[np.ndarray], size: int) -> Curve:
    called = np.concatenate([outcome.calls.matches["family"] >= 0 for outcome in outcomes])
    names = outcomes[0].calls.features
    features = {name: np.concatenate([o.calls.features[name] for o in outcomes]) for name in names}
    weights = np.concatenate([np.full(len(o.truth), o.share / len(o.truth)) for o in outcomes])
    # Cases with no candidate have the weakest features, so they still teach where wrong lies.
    return Curve.fit(features, np.concatenate(target) & called, weights * size)


@dataclass(frozen=True)
class Calibration:
    """Junk is too rare to shape the first curve, so a second one guards against it."""

    right: Curve
    not_junk: Curve

    def __call__(self, calls: Calls) -> np.ndarray:
        confidence = np.minimum(self.right(calls.features), self.not_junk(calls.features))
        return np.where(calls.matches["family"] >= 0, confidence, 0)

    @classmethod
    def fit(cls, proteins: list[Outcome], junk: Outcome) -> "Calibration":
        size = sum(len(outcome.truth) for outcome in proteins)
        right = [outcome.right for outcome in proteins]
        members = [
            Outcome(_only(o.calls, o.right), o.truth[o.right], o.share * o.right.mean())
            for o in proteins
            if o.right.any()
        ]
        costly = Outcome(junk.calls, junk.truth, JUNK_COST)
        return cls(
            _fit([*proteins, junk], [*right, junk.right], size),
            _fit([*members, costly], [o.right for o in (*members, costly)], size),
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Calibration":
        return cls(**{name: Curve(**curve) for name, curve in stored.items()})


def _only(calls: Calls, rows: np.ndarray) -> Calls:
    return Calls(calls.matches[rows], {name: x[rows] for name, x in calls.features.items()})
