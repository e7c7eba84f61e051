"""Confidence for calls that no profile made, learned from a model's validation proteins."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from famnet.methods.base import Calls
from famnet.model.calibration_set import DECOYS, CaseGroup

THRESHOLD = 0.5
VETOED = 0.45  # the highest confidence of a call whose evidence is no better than junk's
KNOTS = np.array([0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1])  # quantiles among proteins
RIDGE = 0.5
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
    def fit(
        cls, features: Features, right: np.ndarray, weights: np.ndarray, knots: Features
    ) -> "Curve":
        """Fit by weighted maximum likelihood, with terms that bend at `knots`."""
        from scipy.optimize import minimize
        from scipy.special import expit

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
class Calibration:
    """Junk is too rare to shape the first curve, so a second one can veto a call."""

    right: Curve
    not_junk: Curve

    def __call__(self, calls: Calls) -> np.ndarray:
        right, not_junk = self.right(calls.features), self.not_junk(calls.features)
        return np.where(not_junk < 0.5, np.minimum(right, VETOED), right)

    @classmethod
    def fit(cls, groups: list[CaseGroup], calls: Calls) -> "Calibration":
        """`calls` are a method's on all of `kinds`, one after another."""
        sizes = [len(group.truth) for group in groups]
        truth = np.concatenate([group.truth for group in groups])
        right = (calls.matches["family"] == truth) & (truth >= 0)
        forbidden = np.repeat([group.forbidden for group in groups], sizes)
        proteins = np.count_nonzero(~forbidden)
        weights = np.repeat([proteins * group.share / len(group.truth) for group in groups], sizes)
        against_junk = np.where(forbidden, JUNK_COST * proteins / DECOYS, weights * right)
        knots = {
            name: np.unique(np.r_[x.min(), np.quantile(x[~forbidden], KNOTS)].round(4))
            for name, x in calls.features.items()
        }
        return cls(
            *(
                Curve.fit(calls.features, right, weighting, knots)
                for weighting in (weights, against_junk)
            )
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Calibration":
        """Restore what `model.json` holds."""
        curves = cls(**{name: Curve(**curve) for name, curve in stored.items()})
        # A curve that was edited fails here, and not in the middle of a run.
        probe = dict.fromkeys(curves.right.terms.keys() & curves.not_junk.terms.keys(), np.zeros(1))
        if not np.isfinite(curves.right(probe) + curves.not_junk(probe)).all():
            raise ValueError("a calibration curve is not finite")
        return curves
