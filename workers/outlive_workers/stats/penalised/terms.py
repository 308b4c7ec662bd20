"""The unpenalised clinical columns, refitted while the genes' part of the score is held fixed."""

from typing import Annotated, NamedTuple

import numba
import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.kernel import OutMatrix, OutVector, inner, kernel
from outlive_workers.stats.penalised.cholesky import factorise, solve
from outlive_workers.stats.penalised.loss import Loss, LossArgument, Point, evaluate, step_length
from outlive_workers.stats.vector_math import add_scaled, dot

# A normal prior with sd 2.5 on the log hazard ratio across a column's range.
WEAK_PENALTY = 1 / 2.5**2


class Terms(NamedTuple):
    columns: Floats  # in rows
    # Zero, except on a column that cannot be estimated. That makes a collinear column's coefficient
    # zero, and keeps an infinite one finite.
    penalties: Floats
    coefficients: Floats  # without genes


TermsArgument = Annotated[Terms, numba.typeof(Terms(np.ones((2, 2)), np.ones(2), np.ones(2)))]


@inner()
def improve_terms(
    loss: Loss, point: Point, terms: Terms, factor: Floats, coefficients: Floats, scores: Floats
) -> tuple[Floats, float]:
    """Take one Newton step. Returns its undamped direction, and the likelihood's slope along that."""
    gradient = np.empty(len(coefficients))
    for j in range(len(gradient)):
        gradient[j] = dot(terms.columns[j], point.residual) - terms.penalties[j] * coefficients[j]
    direction = solve(factor, gradient)
    change, curvature = np.zeros(len(scores)), 0.0
    for j in range(len(gradient)):
        add_scaled(change, direction[j], terms.columns[j])
        curvature += terms.penalties[j] * direction[j] * direction[j]
    slope = dot(gradient, direction)
    length = step_length(loss, point, change, slope, curvature)
    add_scaled(coefficients, length, direction)
    add_scaled(scores, length, change)
    return direction, slope


@kernel
def converge_terms(
    loss: LossArgument,
    terms: TermsArgument,
    coefficients: OutVector,
    scores: OutVector,
    factor: OutMatrix,
) -> Floats:
    """Update the coefficients, and the scores that include them. Returns the last Newton direction."""
    direction = np.zeros(len(coefficients))
    for _ in range(200 if len(coefficients) else 0):
        point = evaluate(loss, scores)
        factorise(factor, loss, point, terms.columns, terms.penalties)
        direction, slope = improve_terms(loss, point, terms, factor, coefficients, scores)
        if slope < 1e-8:
            break
    return direction


def fit_terms(loss: Loss, columns: Floats) -> Terms:
    """The clinical model alone. `columns` have length 1, or 0 if they are constant."""
    count, rows = columns.shape
    ranges = np.ptp(columns, axis=1)
    weak = WEAK_PENALTY * np.where(ranges > 0, ranges, 1) ** 2
    penalties, factor = np.zeros(count), np.zeros((count, count))
    while True:
        terms = Terms(columns, penalties, np.zeros(count))
        last_step = converge_terms(loss, terms, terms.coefficients, np.zeros(rows), factor)
        # Towards an infinite estimate the likelihood levels off, but the steps stay long.
        failed = (np.abs(last_step) * ranges > 0.01) & (penalties == 0)
        collinear = (np.diag(factor) ** 2 < 1e-10 * np.square(factor).sum(axis=1) + 1e-14) & (penalties == 0)
        if not (failed | collinear).any():
            return terms
        # A collinear column makes the other steps meaningless, so it is settled first.
        penalties = np.where(collinear if collinear.any() else failed, weak, penalties)
