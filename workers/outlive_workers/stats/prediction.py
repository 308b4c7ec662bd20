"""Measures of survival predictions, weighted by the inverse probability of censoring."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.stats.concordance import Concordance, concordance
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets

BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Censoring:
    """The probability G of being uncensored. At a tie the events leave first."""

    times: Floats
    curve: Floats

    @classmethod
    def of(cls, outcome: Survival) -> Censoring:
        sets = risk_sets(outcome)
        censored = sets.sum_ending() - sets.events
        hazard = censored / np.maximum(sets.at_risk - sets.events, 1)
        return cls(sets.times, np.cumprod(1 - hazard, dtype=np.float64))

    def weights(self, times: Floats) -> Floats:
        """1 / G just before each time; NaN once nobody is left uncensored."""
        before = np.append(1, self.curve)[np.searchsorted(self.times, times, "left")]
        return np.asarray(1 / np.where(before > 0, before, np.nan))


def uno(
    outcome: Survival, scores: Floats, censoring: Censoring, tau: float, strata: Ints | None = None
) -> Concordance:
    weights = np.where(outcome.time <= tau, censoring.weights(outcome.time) ** 2, 0)
    return concordance(outcome, scores, strata=strata, event_weights=weights)


@dataclass(frozen=True)
class Roc:
    """From the strictest threshold to the laxest. Both rates are NaN without cases or without controls."""

    false_positive: Floats
    true_positive: Floats

    @classmethod
    def of(cls, ranks: Ints, cases: Floats | Bools, controls: Floats | Bools) -> Roc:
        """`ranks` come from `score_ranks`; the others are each row's weight as a case and as a control."""
        false, true = (np.append(0, np.bincount(ranks, w)[::-1].cumsum()) for w in (controls, cases))
        if not (false[-1] and true[-1]):
            return cls(np.full(1, np.nan), np.full(1, np.nan))
        return cls(false / false[-1], true / true[-1])

    @classmethod
    def within(cls, strata: Ints, ranks: Ints, cases: Floats, controls: Bools) -> Roc:
        """The mean of the strata's curves at each false-positive rate, weighted by their pairs."""
        levels = int(ranks.max()) + 1
        # A cell is a score in a stratum. It is one segment of that stratum's curve.
        keys, cell = np.unique(strata * levels + (levels - 1 - ranks), return_inverse=True)
        stratum, passed = keys // levels, np.bincount(cell, controls)
        totals = np.bincount(stratum, passed)
        pairs = np.bincount(cell, cases) * totals[stratum]
        if not pairs.sum() > 0:
            return cls(np.full(1, np.nan), np.full(1, np.nan))
        ends = np.cumsum(passed) - (np.cumsum(totals) - totals)[stratum]
        low, high = (np.array([ends - passed, ends]) / np.maximum(totals, 1)[stratum])[:, pairs > 0]
        rates, shares = np.unique(np.concatenate([[0, 1], low, high])), pairs[pairs > 0] / pairs.sum()

        def at(rate: Floats, values: Floats) -> Floats:
            return np.bincount(np.searchsorted(rates, rate), values, len(rates)).astype(np.float64)

        slopes = shares / np.where(high > low, high - low, np.inf)
        climbs = np.cumsum(at(low, slopes) - at(high, slopes)) * np.diff(rates, append=1)
        rises = np.column_stack([at(low, shares * (high == low)), climbs]).ravel()
        return cls(rates.repeat(2), np.append(0, np.cumsum(rises[:-1])).clip(0, 1))

    @property
    def area(self) -> float:
        defined = len(self.true_positive) > 1
        return float(np.trapezoid(self.true_positive, self.false_positive)) if defined else np.nan


def score_ranks(scores: Floats) -> Ints:
    return np.unique(scores, return_inverse=True)[1]


def dynamic_rocs(
    outcome: Survival, scores: Floats, censoring: Censoring, times: Floats, strata: Ints | None = None
) -> list[Roc]:
    """Cumulative/dynamic: cases had the event by t, and controls are followed beyond it."""
    ranks, weights = score_ranks(scores), outcome.event * censoring.weights(outcome.time)
    roc = Roc.of if strata is None else partial(Roc.within, strata)
    return [roc(ranks, weights * (outcome.time <= t), outcome.time > t) for t in times]


def brier(outcome: Survival, survival: Floats, censoring: Censoring, times: Floats) -> Floats:
    """Per time. `survival` is rows x times, or one row for everybody. One censored at t survives t."""
    survival = np.broadcast_to(survival, (len(outcome), len(times)))
    weights, weights_at_times = censoring.weights(outcome.time), censoring.weights(times)
    total = np.zeros(len(times))
    for start in range(0, len(outcome), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        time, predicted = outcome.time[rows, None], survival[rows]
        died = outcome.event[rows, None] & (time <= times)
        alive = ~died & (time >= times)
        total += weights[rows] @ (died * predicted**2)
        total += weights_at_times * (alive * (1 - predicted) ** 2).sum(axis=0)
    return total / len(outcome)


def mean_over(grid: Floats, values: Floats) -> float:
    """The trapezoid rule over the grid, divided by its span."""
    span = grid[-1] - grid[0]
    return float(np.trapezoid(values, grid) / span) if span else float(values[0])
