"""Aalen and Johansen's cumulative incidence, and Gray's test. `event` is the cause of interest."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.stats.chi_square import ChiSquare, score_test
from outlive_workers.stats.kaplan_meier import (
    Curve,
    IntervalKind,
    any_cause,
    confidence_limits,
    ratio,
    step_values,
)
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets


@dataclass(frozen=True)
class Incidence:
    times: Floats
    values: Floats
    se: Floats

    def at(self, times: Floats) -> "Incidence":
        return Incidence(
            times, *(step_values(self.times, part, times, 0.0) for part in (self.values, self.se))
        )

    def limits(self, kind: IntervalKind = "log") -> tuple[Floats, Floats]:
        return confidence_limits(self.values, ratio(self.se, self.values), kind)


def cumulative_incidence(all_causes: Curve, cause: Bools) -> Incidence:
    """From the unweighted curve of `any_cause`, and the rows that ended in this cause."""
    n, d = all_causes.at_risk, all_causes.events
    c = all_causes.sets.sum_ending(cause.astype(np.float64))
    before = np.append(1, all_causes.survival[:-1])
    values = np.cumsum(before * c / n)
    # The variance is a sum of terms in F(t) - F(t_j), here expanded into running sums.
    square, cross = ratio(d, n * (n - d)), before * c / n**2
    variance = (
        values**2 * np.cumsum(square)
        - 2 * values * np.cumsum(square * values + cross)
        + np.cumsum(square * values**2 + 2 * cross * values + before**2 * c * (n - c) / n**3)
    )
    return Incidence(all_causes.times, np.minimum(values, 1), np.sqrt(np.maximum(variance, 0)))


def gray_test(outcome: Survival, groups: Ints, strata: Ints | None = None) -> ChiSquare:
    """As cmprsk's `cuminc` with rho = 0. Everyone must be followed from time 0."""
    ended = any_cause(outcome)
    sets = risk_sets(ended, strata)
    slots, k = np.flatnonzero(sets.events), int(groups.max()) + 1
    at_risk, of_cause, of_any = np.empty((3, k, len(slots)))
    for g in range(k):
        member = (groups == g).astype(np.float64)
        at_risk[g] = sets.sum_at_risk(member)[slots]
        of_cause[g] = sets.sum_ending(member * outcome.event)[slots]
        of_any[g] = sets.sum_ending(member * ended.event)[slots]
    score, variance = np.zeros(k), np.zeros((k, k))
    of_others = of_any - of_cause
    edges = np.unique(np.searchsorted(slots, sets.bounds))
    for stratum in map(slice, edges[:-1], edges[1:]):
        u, v = _gray_stratum(at_risk[:, stratum], of_cause[:, stratum], of_others[:, stratum])
        score += u
        variance += v
    # The scores sum to 0, so the last one says nothing new.
    return score_test(score[:-1], variance[:-1, :-1])


def _tie_factor(tied: Floats, among: Floats) -> Floats:
    return 1 - ratio(np.maximum(tied - 1, 0), among - 1)


def _gray_stratum(n: Floats, cause: Floats, other: Floats) -> tuple[Floats, Floats]:
    """The arrays are groups x event times."""
    after = np.cumprod(1 - ratio(cause + other, n), axis=1)
    before = np.column_stack([np.ones(len(n)), after[:, :-1]])
    steps = before * ratio(cause, n)
    sizes = ratio(n, before)  # each group's size, were nobody censored
    total, events = sizes.sum(axis=0), cause.sum(axis=0)
    exposed = sizes * (1 - (np.cumsum(steps, axis=1) - steps))
    score = (cause - events * exposed / exposed.sum(axis=0)).sum(axis=1)
    pooled_steps = events / total
    free = 1 - np.cumsum(pooled_steps)
    pooled_hazard = np.divide(pooled_steps, free + pooled_steps, out=np.zeros(len(free)), where=events > 0)
    variance = np.zeros((len(n), len(n)))
    for g in range(len(n)):
        contrast = -sizes * sizes[g] / total
        contrast[g] += sizes[g]
        so_far = np.cumsum(contrast * pooled_hazard, axis=1)
        to_come = so_far[:, -1:] - so_far
        odds = ratio(free, after[g])
        own, competing = contrast + (1 - odds) * to_come, odds * to_come
        variance += (
            own * (_tie_factor(events, total * before[g]) * ratio(before[g] * pooled_steps, n[g])) @ own.T
        )
        variance += (
            competing
            * (_tie_factor(other[g], n[g]) * ratio(before[g] ** 2 * other[g], n[g] ** 2))
            @ competing.T
        )
    return score, variance
