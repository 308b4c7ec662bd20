"""The Kaplan-Meier curve and what is read from it, as R's `survfit` gives them. NaN is undefined."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.near_ties import TOLERANCE
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import RiskSets, risk_sets

Z = 1.959963984540054

IntervalKind = Literal["log", "log-log", "plain"]


def ratio(top: Floats, bottom: Floats) -> Floats:
    """0 wherever the denominator is not positive."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)


def step_values(times: Floats, values: Floats, at: Floats, initial: float) -> Floats:
    """A right-continuous step function, which stays level past its last time."""
    return np.append(initial, values)[np.searchsorted(times, at, "right")]


def are_counts(weights: Floats | None) -> bool:
    """Whole weights count patients. Others are sampling weights, and call for robust variances."""
    return weights is None or bool((weights == np.rint(weights)).all())


@dataclass(frozen=True)
class Curve:
    """One entry per distinct stop time, censorings included. With weights, counts are sums of weights."""

    outcome: Survival
    sets: RiskSets
    weights: Floats | None
    robust: bool
    at_risk: Floats
    events: Floats
    censored: Floats
    survival: Floats

    @property
    def times(self) -> Floats:
        return self.sets.times

    def at(self, times: Floats) -> Floats:
        return step_values(self.times, self.survival, times, 1.0)

    def before(self, times: Floats) -> Floats:
        """S(t-)."""
        return np.append(1.0, self.survival)[np.searchsorted(self.times, times)]

    def number_at_risk(self, times: Floats) -> Floats:
        """The rows with start < t <= stop. Only weights that count patients are counted."""
        counts = np.ones(len(self.outcome)) if self.weights is None or self.robust else self.weights
        left = np.cumsum(np.append(0, self.sets.sum_ending(counts)))[np.searchsorted(self.times, times)]
        if (start := self.outcome.start) is None:
            return np.asarray(counts.sum() - left)
        order = np.argsort(start)
        return np.asarray(np.cumsum(np.append(0, counts[order]))[np.searchsorted(start[order], times)] - left)

    @cached_property
    def _greenwood_terms(self) -> Floats:
        return ratio(self.events, self.at_risk * self._survivors)

    @cached_property
    def _survivors(self) -> Floats:
        return np.where(self.survival > 0, self.at_risk - self.events, 0.0)

    def _influence(self, factors: Floats) -> Floats:
        """Each row's influence on the sum of `factors` times the steps of log S."""
        summed = np.append(0, np.cumsum(factors * self._greenwood_terms))
        own_event = self.sets.event * ratio(factors, self._survivors)[self.sets.last]
        influence: Floats = summed[self.sets.last + 1] - summed[self.sets.first] - own_event
        return influence if self.weights is None else influence * self.weights

    @cached_property
    def log_se(self) -> Floats:
        """The standard error of log S: Greenwood's, or the infinitesimal jackknife if `robust`."""
        variance = greenwood = np.cumsum(self._greenwood_terms)
        if self.robust and self.weights is not None:
            # A row's influence is final once it ends; until then it is its share of Greenwood's sum so far.
            sets, squares = self.sets, self.weights**2
            at_entry = np.append(0, greenwood)[sets.first]
            staying = [
                sets.sum_at_risk(values) - sets.sum_ending(values)
                for values in (squares, squares * at_entry, squares * at_entry**2)
            ]
            variance = np.cumsum(sets.sum_ending(self._influence(np.ones(len(greenwood))) ** 2))
            variance += greenwood**2 * staying[0] - 2 * greenwood * staying[1] + staying[2]
        return np.where(self.survival > 0, np.sqrt(np.maximum(variance, 0)), np.nan)

    def limits(self, kind: IntervalKind = "log") -> tuple[Floats, Floats]:
        return confidence_limits(self.survival, self.log_se, kind)

    def limits_at(self, times: Floats, kind: IntervalKind = "log") -> tuple[Floats, Floats]:
        return confidence_limits(self.at(times), step_values(self.times, self.log_se, times, 0.0), kind)

    def cumulative_hazard(self) -> tuple[Floats, Floats]:
        """Nelson and Aalen's estimate, and its standard error."""
        steps = self.events / self.at_risk
        return np.cumsum(steps), np.sqrt(np.cumsum(steps / self.at_risk))

    def quantile(self, share: float) -> float:
        """The time by which this share has had the event; NaN if it is not reached."""
        return _crossing(self.times, self.survival, 1 - share)

    def median(self) -> float:
        return self.quantile(0.5)

    def median_limits(self, kind: IntervalKind = "log") -> tuple[float, float]:
        lower, upper = self.limits(kind)
        return _crossing(self.times, lower, 0.5), _crossing(self.times, upper, 0.5)

    def restricted_mean(self, horizon: float) -> tuple[float, float]:
        """The area under the curve up to `horizon`, and its standard error."""
        edges = np.minimum(np.append(self.times, horizon), horizon)
        remaining = np.cumsum((self.survival * np.diff(edges))[::-1])[::-1]
        terms = self._influence(remaining) ** 2 if self.robust else remaining**2 * self._greenwood_terms
        return float(edges[0] + remaining[0]), float(np.sqrt(terms.sum()))


def confidence_limits(estimate: Floats, log_se: Floats, kind: IntervalKind) -> tuple[Floats, Floats]:
    """95% limits of a probability, from the standard error of its logarithm."""
    spread = Z * log_se
    if kind == "log":
        return estimate * np.exp(-spread), np.minimum(estimate * np.exp(spread), 1)
    if kind == "plain":
        return np.maximum(estimate * (1 - spread), 0), np.minimum(estimate * (1 + spread), 1)
    with np.errstate(all="ignore"):
        power = np.exp(np.where(spread == 0, 0, spread / np.log(estimate)))
        return estimate ** (1 / power), estimate**power


def _crossing(times: Floats, values: Floats, level: float) -> float:
    """Where a curve first reaches `level`, or the middle of the stretch on which it rests there."""
    reached = values < level + TOLERANCE
    first = int(reached.argmax())
    if not reached[first]:
        return np.nan
    if abs(values[first] - level) < TOLERANCE and (falls := values[first:] < values[first]).any():
        return float(times[first] + times[first + falls.argmax()]) / 2
    return float(times[first])


def kaplan_meier(outcome: Survival, weights: Floats | None = None, robust: bool = False) -> Curve:
    """Of at least one row. Weights are positive; fractional ones make the variance robust."""
    sets = risk_sets(outcome)
    at_risk, events = sets.at_risk, sets.events
    if weights is not None:
        at_risk, events = sets.sum_at_risk(weights), sets.sum_ending(weights * outcome.event)
    # The unweighted counts tell exactly when nobody survives; sums of weights may miss that by rounding.
    survival = np.where(sets.events == sets.at_risk, 0.0, 1 - events / at_risk).cumprod(dtype=np.float64)
    censored = sets.sum_ending(weights) - events  # exactly 0 where all had the event: the sums are alike
    robust = robust or not are_counts(weights)
    return Curve(outcome, sets, weights, robust, at_risk, events, censored, survival)


def rows_by_group(codes: Ints) -> list[Ints]:
    """The rows of each code from 0 to the highest."""
    return [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]


def curves_by_group(outcome: Survival, codes: Ints, weights: Floats | None = None) -> list[Curve]:
    """One curve per code that occurs, in ascending order."""
    robust = not are_counts(weights)
    return [
        kaplan_meier(outcome.take(rows), None if weights is None else weights[rows], robust)
        for rows in rows_by_group(codes)
        if len(rows)
    ]


def any_cause(outcome: Survival) -> Survival:
    """Competing events count as events."""
    ended = outcome.event if outcome.competing is None else outcome.event | outcome.competing
    return replace(outcome, event=ended, competing=None)


def median_follow_up(outcome: Survival, weights: Floats | None = None) -> float:
    """The median of the reverse Kaplan-Meier curve, in which being censored is the event."""
    return kaplan_meier(replace(outcome, event=~any_cause(outcome).event), weights).median()


def spells(outcome: Survival, patients: Ints, *keys: Ints | Floats | None) -> tuple[Ints, Ints]:
    """The first and last of each run of a patient's adjoining (start, stop] rows that agree in `keys`."""
    start = np.zeros(len(outcome)) if outcome.start is None else outcome.start
    order = np.lexsort([start, patients])
    earlier, later = order[:-1], order[1:]
    goes_on = (outcome.time[earlier] == start[later]) & ~outcome.event[earlier]
    for key in (patients, *keys):
        if key is not None:
            goes_on &= key[earlier] == key[later]
    return order[np.append(True, ~goes_on)], order[np.append(~goes_on, True)]


def join(outcome: Survival, firsts: Ints, lasts: Ints) -> Survival:
    """One row for each spell."""
    return replace(outcome.take(lasts), start=None if outcome.start is None else outcome.start[firsts])
