"""Aalen and Johansen's cumulative incidence, and Gray's test. `event` is the cause of interest."""

from dataclasses import dataclass
from itertools import pairwise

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

_BLOCK_CELLS = 30_000  # groups x times


@dataclass(frozen=True)
class Incidence:
    times: Floats
    values: Floats
    se: Floats

    def at(self, times: Floats) -> Incidence:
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
    sets, k = risk_sets(any_cause(outcome), strata), int(groups.max()) + 1
    slots = sets.last[sets.order]
    # Each row's group among the censored, those with this cause, or those with another.
    cells = (groups + k * np.where(outcome.event, 1, 2 * sets.event))[sets.order]
    step = max(_BLOCK_CELLS // k, 1)
    score, variance = np.zeros(k), np.zeros((k, k))
    for first, end in pairwise(np.unique(sets.bounds).tolist()):
        gray = _Gray(np.bincount(cells[slice(*np.searchsorted(slots, [first, end]))] % k, minlength=k))
        for low in range(first, end, step):
            width = min(step, end - low)
            rows = slice(*np.searchsorted(slots, [low, low + width]))
            counts = np.bincount(cells[rows] * width + slots[rows] - low, minlength=3 * k * width)
            gray.add(counts.reshape(3, k, width).astype(np.float64))
        score += gray.score
        variance += gray.variance()
    # The scores sum to 0, so the last one says nothing new.
    return score_test(score[:-1], variance[:-1, :-1])


def _tie_factor(tied: Floats, among: Floats) -> Floats:
    return 1 - ratio(np.maximum(tied - 1, 0), among - 1)


class _Gray:
    """One stratum's sums, gathered over a block of times after another so that memory stays small.

    The variance sums w v v' with v = b + q * (a group's drift at the end of time). That drift is not known
    until then, so the sums of w b b', w q b and w q^2 are kept apart.
    """

    def __init__(self, sizes: Ints) -> None:
        k = len(sizes)
        self.at_risk, self.survival, self.incidence = sizes.astype(np.float64), np.ones(k), np.zeros(k)
        self.pooled = 0.0
        self.score, self.qq = np.zeros((2, k))
        self.drift, self.bb, self.qb = np.zeros((3, k, k))

    def add(self, counts: Floats) -> None:
        """`counts` is (censored, this cause, other causes) x groups x times."""
        leaving = counts.sum(axis=0)
        n = self.at_risk[:, None] - np.cumsum(leaving, axis=1) + leaving
        self.at_risk -= leaving.sum(axis=1)
        if (with_event := counts[1:].any(axis=(0, 1))).any():
            self._add_events(n[:, with_event], counts[1][:, with_event], counts[2][:, with_event])

    def _add_events(self, n: Floats, cause: Floats, other: Floats) -> None:
        after = self.survival[:, None] * np.cumprod(1 - ratio(cause + other, n), axis=1)
        before = np.column_stack([self.survival, after[:, :-1]])
        steps = before * ratio(cause, n)
        incidence = self.incidence[:, None] + np.cumsum(steps, axis=1)
        sizes = ratio(n, before)  # each group's size, were nobody censored
        total, events = sizes.sum(axis=0), cause.sum(axis=0)
        exposed = sizes * (1 - incidence + steps)
        self.score += (cause - events * exposed / exposed.sum(axis=0)).sum(axis=1)
        pooled_steps = events / total
        free = 1 - self.pooled - np.cumsum(pooled_steps)
        pooled_hazard = np.divide(
            pooled_steps, free + pooled_steps, out=np.zeros(len(free)), where=events > 0
        )
        self.survival, self.incidence, self.pooled = after[:, -1], incidence[:, -1], 1 - free[-1]
        own = _tie_factor(events, total * before) * ratio(before * pooled_steps, n)
        competing = _tie_factor(other, n) * ratio(before**2 * other, n**2)
        odds = ratio(free, after)
        for g in range(len(n)):
            contrast = sizes * (-sizes[g] / total)
            contrast[g] += sizes[g]
            drift = self.drift[g][:, None] + np.cumsum(contrast * pooled_hazard, axis=1)
            self.drift[g] = drift[:, -1]
            self._record(g, own[g], 1 - odds[g], contrast - (1 - odds[g]) * drift)
            at = np.flatnonzero(other[g])
            self._record(g, competing[g, at], odds[g, at], -odds[g, at] * drift[:, at])

    def _record(self, g: int, w: Floats, q: Floats, b: Floats) -> None:
        self.bb += (b * w) @ b.T
        self.qb[g] += b @ (w * q)
        self.qq[g] += w @ q**2

    def variance(self) -> Floats:
        cross = self.qb.T @ self.drift
        return np.asarray(self.bb + cross + cross.T + (self.drift.T * self.qq) @ self.drift)
