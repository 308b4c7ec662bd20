"""The log-rank test and its weighted relatives, for k groups, within strata."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.chi_square import chi_square, score_test
from outlive_workers.stats.kaplan_meier import are_counts, ratio
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import RiskSets, risk_sets

Weighting = Literal["logrank", "peto_peto", "peto_prentice", "tarone_ware", "gehan"]


@dataclass(frozen=True)
class RankTest:
    """With 0 degrees of freedom there is no test, and `p` is NaN."""

    chisq: float
    df: int
    p: float
    observed: Floats
    expected: Floats
    variance: Floats

    def trend(self, scores: Floats) -> tuple[float, float]:
        """The z and two-sided p for a trend over groups with these scores."""
        centred = scores - scores.mean()
        variance = float(centred @ self.variance @ centred)
        if not self.df or variance <= 0:
            return np.nan, np.nan
        z = float(centred @ (self.observed - self.expected) / np.sqrt(variance))
        return z, chi_square(z * z, 1).p


def log_rank(outcome: Survival, groups: Ints, strata: Ints | None = None) -> RankTest:
    return rank_tests(risk_sets(outcome, strata), groups, ["logrank"])["logrank"]


def rank_tests(
    sets: RiskSets,
    groups: Ints,
    weightings: Sequence[Weighting],
    weights: Floats | None = None,
    patients: Ints | None = None,
) -> dict[Weighting, RankTest]:
    """`groups` are codes from 0. Fractional case weights give a robust variance, summed within `patients`."""
    slots = np.flatnonzero(sets.events)
    case = np.ones(len(groups)) if weights is None else weights
    shares = np.stack([sets.sum_at_risk(case * (groups == g))[slots] for g in range(groups.max() + 1)])
    at_risk = shares.sum(axis=0)
    shares /= at_risk
    events = sets.sum_ending(case * sets.event)[slots]
    spread = ratio(events * (at_risk - events), at_risk - 1)
    event_rows = np.flatnonzero(sets.event)
    event_times = (np.cumsum(sets.events > 0) - 1)[sets.last[event_rows]]
    tests = {}
    for weighting in weightings:
        w = _time_weights(weighting, at_risk, events, np.searchsorted(slots, sets.bounds))
        observed = np.bincount(groups[event_rows], w[event_times] * case[event_rows], len(shares)).astype(
            np.float64
        )
        if are_counts(weights):
            variance = -(shares * (w * w * spread)) @ shares.T
            # Each row sums to 0. Filling the diagonal that way avoids cancellation.
            np.fill_diagonal(variance, 0)
            np.fill_diagonal(variance, -variance.sum(axis=1))
        else:
            residuals = _residuals(sets, groups, slots, shares, w, events / at_risk) * case
            if patients is not None:
                residuals = np.stack([np.bincount(patients, row) for row in residuals])
            variance = residuals @ residuals.T
        expected = shares @ (w * events)
        tests[weighting] = RankTest(*score_test(observed - expected, variance), observed, expected, variance)
    return tests


def _time_weights(weighting: Weighting, at_risk: Floats, events: Floats, bounds: Ints) -> Floats:
    if weighting == "gehan":
        return at_risk
    if weighting == "tarone_ware":
        return np.sqrt(at_risk)
    weights = np.ones(len(at_risk))
    if weighting != "logrank":
        for low, high in pairwise(np.unique(bounds).tolist()):
            n, d = at_risk[low:high], events[low:high]
            if weighting == "peto_peto":
                weights[low + 1 : high] = np.cumprod(1 - d / n)[:-1]
            else:
                weights[low:high] = np.cumprod(1 - d / (n + 1))
    return weights


def _residuals(
    sets: RiskSets, groups: Ints, slots: Ints, shares: Floats, w: Floats, hazard: Floats
) -> Floats:
    """Groups x rows: the score residuals of a Cox model of the groups, at coefficients of 0."""
    entered, left = np.searchsorted(slots, sets.first), np.searchsorted(slots, sets.last, "right")

    def martingale(values: Floats) -> Floats:
        summed = np.append(0, np.cumsum(values * hazard))
        result: Floats = sets.event * np.append(0, values)[left] - (summed[left] - summed[entered])
        return result

    own = martingale(w)
    return np.stack([own * (groups == g) - martingale(w * share) for g, share in enumerate(shares)])
