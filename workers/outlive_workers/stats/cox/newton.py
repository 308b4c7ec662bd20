"""Newton's method for the partial likelihood, along the same path as R's `coxph`."""

import math

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.kernel import IntVector, OutMatrix, OutVector, Vector, inner, kernel
from outlive_workers.stats.cox.layout import LayoutArgument
from outlive_workers.stats.cox.likelihood import EFRON, EXACT, RowsArgument, approximate, exact

_ITERATIONS = 20
_SHORTENINGS = 25  # the step is divided by 2, then 3, then 4, ...
_TOLERANCE = 1e-9
_SINGULAR = 1.8e-12
_UNINFORMED = 1e4  # a variance of the linear predictor


@inner()
def _factor(matrix: Floats, scale: Floats, skip: Bools) -> None:
    """LDL' in place, in column order. A column that the earlier ones explain gets the pivot 0."""
    p = len(scale)
    for k in range(p):
        pivot = matrix[k, k]
        if skip[k] or not pivot > _SINGULAR * scale[k]:
            for i in range(k, p):
                matrix[i, k] = 0.0
            continue
        for i in range(p - 1, k, -1):
            ratio = matrix[i, k] / pivot
            for j in range(k + 1, i + 1):
                matrix[i, j] -= ratio * matrix[j, k]
            matrix[i, k] = ratio


@inner()
def _forward(factors: Floats, vector: Floats) -> None:
    for i in range(len(vector)):
        for k in range(i):
            vector[i] -= factors[i, k] * vector[k]


@inner()
def _backward(factors: Floats, vector: Floats, divide: bool) -> None:
    for i in range(len(vector) - 1, -1, -1):
        if divide:
            vector[i] = vector[i] / factors[i, i] if factors[i, i] > 0 else 0.0
        for k in range(i + 1, len(vector)):
            vector[i] -= factors[k, i] * vector[k]


@inner()
def _unit(vector: Floats, k: int) -> None:
    vector[:] = 0.0
    vector[k] = 1.0


@inner()
def _moving(step: Floats, coef: Floats, reach: Floats, columns: Ints, least: float, out: Bools) -> bool:
    """R's sign of an infinite coefficient, with its absolute limit put on the linear predictor."""
    found = False
    for k in range(len(step)):
        size = abs(step[k])
        out[k] = size * reach[columns[k]] > least and size > math.sqrt(_TOLERANCE) * abs(coef[k])
        found |= out[k]
    return found


@kernel
def newton(
    layout: LayoutArgument,
    rows: RowsArgument,
    columns: IntVector,
    ties: int,
    reach: Vector,
    by_row: OutMatrix,
    by_time: OutMatrix,
    coef: OutVector,
    variance: OutMatrix,
) -> tuple[float, float, float, int, Bools, Bools]:
    """Fills `coef` and `variance`. Gives the log-likelihood at the end and at 0, the score test, the
    degrees of freedom, and which columns are aliased and which diverge."""
    p = len(columns)
    trial, step, score, scale = np.zeros(p), np.zeros(p), np.zeros(p), np.zeros(p)
    factors, accepted = np.zeros((p, p)), np.zeros((p, p))
    aliased, diverging = np.zeros(p, np.bool_), np.zeros(p, np.bool_)
    loglik = null_loglik = score_test = 0.0
    iteration = shortenings = df = 0
    while iteration <= _ITERATIONS and shortenings <= _SHORTENINGS:
        if ties == EXACT:
            value = exact(layout, rows, columns, trial, by_row[0], score, factors, scale)
        else:
            value = approximate(
                layout, rows, columns, trial, ties == EFRON, by_row, by_time, score, factors, scale
            )
        _factor(factors, scale, aliased)
        _forward(factors, score)
        settled = iteration > 0 and abs(value - loglik) <= _TOLERANCE * abs(value)
        good = math.isfinite(value) and (settled or value > loglik)
        for k in range(p):
            if iteration == 0:
                aliased[k] = factors[k, k] == 0
                if not aliased[k]:
                    df += 1
                    score_test += score[k] ** 2 / factors[k, k]
            elif factors[k, k] == 0 and not aliased[k]:
                # No curvature is left. With a slope the step overshot; without one the end is at infinity.
                good &= abs(score[k]) <= 1e-6 * math.sqrt(scale[k])
        if iteration == 0:
            null_loglik = value
        elif not good:
            shortenings += 1
            for k in range(p):
                trial[k] = coef[k] + (trial[k] - coef[k]) / (shortenings + 1)
            continue
        _backward(factors, score, True)
        for k in range(p):
            coef[k], step[k] = trial[k], score[k]
            trial[k] += step[k]
            for m in range(k + 1):
                accepted[k, m] = factors[k, m]
        loglik = value
        # Where R would stop with a warning, go on: a coefficient that is merely slow then settles.
        if df == 0 or (
            settled and not shortenings and not _moving(step, coef, reach, columns, 1e-7, diverging)
        ):
            break
        iteration, shortenings = iteration + 1, 0
    _moving(step, coef, reach, columns, 1e-3, diverging)
    for k in range(p):
        if accepted[k, k] == 0 and not aliased[k]:
            # Every column that takes part in the flat direction diverges.
            _unit(step, k)
            _backward(accepted, step, False)
            for m in range(k + 1):
                diverging[m] |= abs(step[m]) * reach[columns[m]] > 1e-3 * reach[columns[k]]
        _unit(variance[k], k)
        _forward(accepted, variance[k])
        _backward(accepted, variance[k], True)
    if diverging.any():
        # A column that only varied among the rows now set apart has lost all its information with them.
        for k in range(p):
            diverging[k] |= variance[k, k] * reach[columns[k]] ** 2 > _UNINFORMED
    return loglik, null_loglik, score_test, df, aliased, diverging
