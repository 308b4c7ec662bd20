"""The Cox partial likelihood as a function of the rows' scores, with derivatives that each cost O(n)."""

from typing import Annotated, NamedTuple

import numba
import numpy as np

from outlive_workers.arrays import Bools, Floats
from outlive_workers.kernel import Matrix, inner, kernel
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import RiskSets, risk_sets
from outlive_workers.stats.segment_tree import Positions, sum_covering, sum_within
from outlive_workers.stats.vector_math import LOG_2, dot, exp, split


class Loss(NamedTuple):
    """One factor of the likelihood per event, in time order. Row i is at risk from low[i] to high[i] - 1.

    A row that is held out is at risk for none, so a fold needs no copy of the data.
    """

    low: Positions
    high: Positions
    event: Floats
    # Per factor, for Efron's ties: the share of the tied events that has left, and those events' `high`.
    departed: Floats
    tie_end: Positions
    efron: bool
    delayed: bool


class Point(NamedTuple):
    """The likelihood's parts at some scores. `residual` is its gradient in the scores."""

    top: float  # the largest score at risk, to which the weights are relative
    weights: Floats
    inverse: Floats  # per factor, one over its denominator
    expected: Floats
    residual: Floats


def partial_likelihood(sets: RiskSets, inside: Bools, efron: bool = False) -> Loss:
    """Of the rows `inside`, among themselves."""
    event = (sets.event & inside).astype(np.float64)
    deaths = sets.sum_ending(event).astype(np.int64)
    before = np.append(0, np.cumsum(deaths))
    low, high = (np.where(inside, before[slot], 0).astype(np.uint64) for slot in (sets.first, sets.last + 1))
    slot = np.repeat(np.arange(len(deaths)), deaths)
    departed = (np.arange(len(slot)) - before[slot]) / deaths[slot]
    return Loss(low, high, event, departed, before[slot + 1].astype(np.uint64), efron, bool(low.any()))


EXAMPLE_LOSS = partial_likelihood(risk_sets(Survival(np.ones(1), np.ones(1, np.bool_))), np.ones(1, np.bool_))
LossArgument = Annotated[Loss, numba.typeof(EXAMPLE_LOSS)]


@inner()
def _sum_at_risk(loss: Loss, values: Floats) -> Floats:
    """Per factor, the sum over its risk set."""
    count = len(loss.departed)
    if loss.delayed:
        sums = sum_covering(loss.low, loss.high, values, count)
    else:
        ending = np.zeros(count + 1)
        for i in range(len(values)):
            ending[loss.high[i]] += values[i]
        sums, total = ending[1:], 0.0
        for t in range(count - 1, -1, -1):
            total += sums[t]
            sums[t] = total
    if loss.efron:
        tied = np.zeros(count + 1)
        for i in range(len(values)):
            tied[loss.high[i]] += loss.event[i] * values[i]
        for t in range(count):
            sums[t] -= loss.departed[t] * tied[loss.tie_end[t]]
    return sums


@inner()
def _spread(loss: Loss, weights: Floats, values: Floats) -> Floats:
    """Per row, its weight times the sum over the factors for which it is at risk."""
    if loss.delayed:
        sums = _product(weights, sum_within(loss.low, loss.high, values))
    else:
        running, sums = np.empty(len(values) + 1), np.empty(len(weights))
        running[0] = total = 0.0
        for t in range(len(values)):
            total += values[t]
            running[t + 1] = total
        for i in range(len(weights)):
            sums[i] = weights[i] * running[loss.high[i]]
    if loss.efron:
        tied = np.zeros(len(values) + 1)
        for t in range(len(values)):
            tied[loss.tie_end[t]] += loss.departed[t] * values[t]
        for i in range(len(weights)):
            sums[i] -= weights[i] * loss.event[i] * tied[loss.high[i]]
    return sums


@inner(reorder=True)
def _product(a: Floats, b: Floats) -> Floats:
    out = np.empty(len(a))
    for i in range(len(a)):
        out[i] = a[i] * b[i]
    return out


@inner()
def _weigh(loss: Loss, scores: Floats) -> tuple[Floats, Floats, float]:
    """The weights relative to the largest, the inverse denominators, and that largest score."""
    top = -1e300
    for i in range(len(scores)):
        if scores[i] > top and loss.high[i] > loss.low[i]:
            top = scores[i]
    weights = np.empty(len(scores))
    for i in range(len(scores)):
        weights[i] = exp(max(min(scores[i] - top, 0.0), -600.0)) if loss.high[i] > loss.low[i] else 0.0
    inverse = _sum_at_risk(loss, weights)
    for t in range(len(inverse)):
        inverse[t] = 1 / inverse[t]
    return weights, inverse, top


@inner()
def evaluate(loss: Loss, scores: Floats) -> Point:
    weights, inverse, top = _weigh(loss, scores)
    expected = _spread(loss, weights, inverse)
    residual = np.empty(len(scores))
    for i in range(len(scores)):
        residual[i] = loss.event[i] - expected[i]
    return Point(top, weights, inverse, expected, residual)


@inner()
def log_likelihood(loss: Loss, scores: Floats) -> float:
    _, inverse, top = _weigh(loss, scores)
    return log_likelihood_from(loss, scores, inverse, top)


@inner()
def log_likelihood_from(loss: Loss, scores: Floats, inverse: Floats, top: float) -> float:
    """From parts of a Point that is already at hand."""
    product, powers = 1.0, 0
    for t in range(len(inverse)):
        mantissa, power = split(inverse[t])
        product *= mantissa
        powers += power
        if product > 1e300:
            product, power = split(product)
            powers += power
    return dot(loss.event, scores) - top * len(inverse) + float(np.log(product)) + LOG_2 * powers


@inner()
def information_times(loss: Loss, point: Point, direction: Floats) -> Floats:
    """Minus the Hessian in the scores, times a direction."""
    sums = _sum_at_risk(loss, _product(point.weights, direction))
    for t in range(len(sums)):
        sums[t] = sums[t] * point.inverse[t] * point.inverse[t]
    out = _spread(loss, point.weights, sums)
    for i in range(len(out)):
        out[i] = point.expected[i] * direction[i] - out[i]
    return out


@inner()
def step_length(loss: Loss, point: Point, direction: Floats, slope: float, penalty_curvature: float) -> float:
    """Newton's step along a direction of the scores, shortened where it might not improve the fit.

    While scores move apart by at most m, the curvature grows by at most exp(m). So the step is safe
    without evaluating the likelihood.
    """
    means = _product(_sum_at_risk(loss, _product(point.weights, direction)), point.inverse)
    curvature = dot(_product(point.expected, direction), direction) - dot(means, means)
    length = slope / (max(curvature, 0.0) + penalty_curvature + 1e-300)
    if 2 * length * length * dot(direction, direction) > 1:
        movement = length * (direction.max() - direction.min())
        if movement > 1:
            length *= np.log1p(movement) / movement
    return length


@kernel
def log_likelihoods(loss: LossArgument, scores: Matrix) -> Floats:
    """For each row of `scores`."""
    out = np.empty(len(scores))
    for k in range(len(scores)):
        out[k] = log_likelihood(loss, scores[k])
    return out
