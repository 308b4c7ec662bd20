"""The lasso and the elastic net along a path of penalties, by an active set.

With the active genes' signs fixed the objective is smooth. Conjugate gradients maximise it, steered by a
Cholesky factor of a recent information matrix, so nearly as Newton's method would. A gene leaves when its
coefficient reaches zero, and enters when its gradient exceeds the penalty.
"""

from typing import NamedTuple

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.kernel import Vector, inner, kernel
from outlive_workers.stats.penalised.bounds import Bounds, BoundsArgument, leaders
from outlive_workers.stats.penalised.cholesky import extend, factorise, remove, solve
from outlive_workers.stats.penalised.loss import (
    Loss,
    LossArgument,
    Point,
    evaluate,
    information_times,
    step_length,
)
from outlive_workers.stats.penalised.terms import TermsArgument
from outlive_workers.stats.vector_math import add_scaled, dot

# Of the optimality conditions, relative to the L1 penalty.
TOLERANCE = 1e-6
MOST_ITERATIONS = 5000


class _Active(NamedTuple):
    """Per member, in the factor's order. The clinical columns come first, have sign 0 and never leave."""

    members: Ints
    signs: Floats
    coefficients: Floats
    quadratic: Floats  # its L2 penalty
    gradient: Floats
    is_member: Ints  # per column
    # An elastic net can outgrow it, and then has enough curvature of its own.
    factor: Floats


@inner()
def _refactor(active: _Active, size: int, loss: Loss, point: Point, columns: Floats) -> None:
    chosen = np.zeros((size, columns.shape[1]))
    for a in range(size):
        add_scaled(chosen[a], 1.0, columns[active.members[a]])
    factorise(active.factor, loss, point, chosen, active.quadratic)


@inner()
def _admit(
    active: _Active,
    size: int,
    loss: Loss,
    factored_at: Point,
    bounds: Bounds,
    found: int,
    l1: float,
    l2: float,
) -> int:
    """Add the leaders that are not members yet. Returns the new size."""
    for k in range(found):
        gene, gradient = bounds.genes[k], bounds.gradients[k]
        if active.is_member[gene]:
            continue
        sign = 1.0 if gradient > 0 else -1.0
        active.members[size], active.signs[size], active.is_member[gene] = gene, sign, 1
        active.coefficients[size], active.quadratic[size], active.gradient[size] = (
            0.0,
            l2,
            gradient - l1 * sign,
        )
        if size < len(active.factor):
            # At the factor's own point: a mixture of two information matrices need not be positive definite.
            image = information_times(loss, factored_at, bounds.columns[gene])
            products = np.empty(size + 1)
            for a in range(size + 1):
                products[a] = dot(bounds.columns[active.members[a]], image)
            products[size] += l2
            extend(active.factor, size, products)
        size += 1
    return size


@inner()
def _dismiss(active: _Active, size: int, position: int) -> None:
    if size <= len(active.factor):
        remove(active.factor, size, position)
    active.is_member[active.members[position]] = 0
    for a in range(position, size - 1):
        active.members[a], active.signs[a] = active.members[a + 1], active.signs[a + 1]
        active.coefficients[a], active.quadratic[a] = active.coefficients[a + 1], active.quadratic[a + 1]


@inner()
def _move(
    active: _Active, loss: Loss, point: Point, columns: Floats, direction: Floats, scores: Floats
) -> int:
    """Step as far as is best, or until a coefficient is zero. Returns that member's position, or -1."""
    change, curvature = np.zeros(len(scores)), 0.0
    for a in range(len(direction)):
        add_scaled(change, direction[a], columns[active.members[a]])
        curvature += active.quadratic[a] * direction[a] * direction[a]
    length, leaving = step_length(loss, point, change, dot(direction, active.gradient), curvature), -1
    for a in range(len(direction)):
        if active.signs[a] * direction[a] < 0 and abs(active.coefficients[a]) < length * abs(direction[a]):
            length, leaving = abs(active.coefficients[a] / direction[a]), a
    add_scaled(active.coefficients[: len(direction)], length, direction)
    add_scaled(scores, length, change)
    return leaving


@inner()
def _update_gradient(active: _Active, size: int, columns: Floats, residual: Floats, l1: float) -> float:
    """Returns the largest violation of a member's optimality condition."""
    error = 0.0
    for a in range(size):
        penalty = l1 * active.signs[a] + active.quadratic[a] * active.coefficients[a]
        active.gradient[a] = dot(columns[active.members[a]], residual) - penalty
        error = max(error, abs(active.gradient[a]))
    return error


@kernel
def lasso_path(
    loss: LossArgument, bounds: BoundsArgument, terms: TermsArgument, l1s: Vector, l2s: Vector
) -> tuple[Floats, Floats, int]:
    """Maximise the log-likelihood less l1 * sum|b| + l2 * sum(b²) / 2, for falling penalties.

    `bounds.columns` ends with the clinical columns, whose scale is 0. Returns the scores at each penalty,
    the last coefficients, and how many penalties were solved before one failed to converge.
    """
    columns = bounds.columns
    total, rows = columns.shape
    size = fixed = len(terms.columns)
    room = min(total, 2 * rows + fixed)
    members, is_member = np.zeros(total, np.int64), np.zeros(total, np.int64)
    values = np.zeros((4, total))
    active = _Active(members, values[0], values[1], values[2], values[3], is_member, np.empty((room, room)))
    path, scores = np.zeros((len(l1s), rows)), np.zeros(rows)
    for a in range(fixed):
        members[a], active.quadratic[a] = total - fixed + a, terms.penalties[a]
        active.coefficients[a] = terms.coefficients[a]
        add_scaled(scores, terms.coefficients[a], terms.columns[a])

    factored_at, age, solved = evaluate(loss, scores), np.inf, 0
    steepest = direction = np.zeros(0)
    for k in range(len(l1s)):
        l1, converged = l1s[k], False
        for a in range(fixed, size):
            active.quadratic[a] = l2s[k]
        tolerance, look_at, previous = TOLERANCE * l1, 0.01 * l1, np.inf
        for _ in range(MOST_ITERATIONS):
            point = evaluate(loss, scores)
            # A new factor costs about as much as this many iterations.
            if age > 10 + size / 2 and 0 < size <= room:
                _refactor(active, size, loss, point, columns)
                factored_at, age, previous = point, 0.0, np.inf
            error = _update_gradient(active, size, columns, point.residual, l1)
            # Look for newcomers once the members have roughly settled, and again when they have converged.
            if error <= look_at:
                found = leaders(bounds, point.residual, 0.0, l1 + tolerance)
                grown = _admit(active, size, loss, factored_at, bounds, found, l1, l2s[k])
                converged = grown == size and error <= tolerance
                if converged:
                    break
                look_at = tolerance if grown == size else max(tolerance, 0.1 * look_at)
                size, previous = grown, previous if grown == size else np.inf
            gradient = active.gradient[:size]
            fresh = solve(active.factor, gradient) if size <= room else gradient.copy()
            remaining = dot(gradient, fresh)
            conjugate = fresh.copy()
            if previous < np.inf:
                memory = max((remaining - dot(gradient, steepest)) / previous, 0.0)
                if remaining + memory * dot(gradient, direction) > 0:
                    add_scaled(conjugate, memory, direction)
            steepest, direction, previous = fresh, conjugate, remaining
            leaving = _move(active, loss, point, columns, direction, scores)
            age = age + 1 if size <= room else np.inf
            if leaving >= 0:
                _dismiss(active, size, leaving)
                size, previous = size - 1, np.inf
        if not converged:
            break
        add_scaled(path[k], 1.0, scores)
        solved += 1
    coefficients = np.zeros(total)
    for a in range(size):
        coefficients[members[a]] = active.coefficients[a]
    return path, coefficients, solved


@kernel
def largest_gradient(loss: LossArgument, bounds: BoundsArgument, terms: TermsArgument) -> float:
    """Of any gene, at the clinical model."""
    scores = np.zeros(len(loss.event))
    for j in range(len(terms.columns)):
        add_scaled(scores, terms.coefficients[j], terms.columns[j])
    return abs(bounds.gradients[0]) if leaders(bounds, evaluate(loss, scores).residual, 1.0, 0.0) else 0.0
