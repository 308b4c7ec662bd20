"""Ridge Cox on the genes' principal components, of which there are at most as many as rows."""

from dataclasses import dataclass
from math import comb

import numpy as np
from scipy.linalg import eigh

from outlive_workers.arrays import Floats
from outlive_workers.kernel import Matrix, OutVector, Vector, inner, kernel
from outlive_workers.stats.penalised.loss import Loss, LossArgument, evaluate, step_length
from outlive_workers.stats.penalised.terms import Terms
from outlive_workers.stats.vector_math import add_scaled, dot

MOST_ITERATIONS = 2000
# Of about twice the log-likelihood that is left to gain; one more step is then taken.
PATH_TOLERANCE, FINAL_TOLERANCE = 1e-7, 1e-18
# Row k continues the polynomial through the last k solutions, the latest first, by one even step.
_EXTRAPOLATION = np.array([[(-1.0) ** j * comb(k, j + 1) for j in range(6)] for k in range(7)])
_USUAL_POINTS = 3
# The matrix is read this many columns at a time, which then share each load of the vectors beside them.
_TOGETHER = 4


@dataclass(frozen=True)
class Components:
    """A rotation of the genes, which leaves the ridge penalty as it is."""

    genes: Floats  # rows x genes, centred
    columns: Floats  # components x rows
    squares: Floats  # each component's sum of squares
    vectors: Floats  # eigenvectors of the smaller cross-product of `genes`

    @classmethod
    def of(cls, genes: Floats) -> Components:
        wide = genes.shape[1] > len(genes)
        squares, vectors = eigh(genes @ genes.T if wide else genes.T @ genes, driver="evd", overwrite_a=True)
        kept = squares > 1e-14 * squares.max(initial=0)
        squares, vectors = squares[kept], vectors[:, kept]
        columns = vectors * np.sqrt(squares) if wide else genes @ vectors
        return cls(genes, np.ascontiguousarray(columns.T), squares, vectors)

    def gene_coefficients(self, coefficients: Floats) -> Floats:
        if self.genes.shape[1] > len(self.genes):
            return np.asarray(self.vectors @ (coefficients / np.sqrt(self.squares)) @ self.genes)
        return self.vectors @ coefficients


@inner(reorder=True)
def _products(columns: Floats, j: int, values: Floats, out: Floats) -> None:
    a = b = c = d = 0.0
    for i in range(len(values)):
        a += columns[j, i] * values[i]
        b += columns[j + 1, i] * values[i]
        c += columns[j + 2, i] * values[i]
        d += columns[j + 3, i] * values[i]
    out[j], out[j + 1], out[j + 2], out[j + 3] = a, b, c, d


@inner(reorder=True)
def _add_columns(target: Floats, factors: Floats, columns: Floats, j: int) -> None:
    a, b, c, d = factors[j], factors[j + 1], factors[j + 2], factors[j + 3]
    for i in range(len(target)):
        target[i] += a * columns[j, i] + b * columns[j + 1, i] + c * columns[j + 2, i] + d * columns[j + 3, i]


@inner()
def _maximise(
    loss: Loss,
    columns: Floats,
    information: Floats,
    penalties: Floats,
    tolerance: float,
    coefficients: Floats,
    scores: Floats,
) -> bool:
    """Nonlinear conjugate gradients. The columns are orthogonal, so the diagonal preconditions well."""
    size = len(columns)
    gradient, steepest, direction = np.empty(size), np.zeros(size), np.zeros(size)
    change, previous = np.zeros(len(scores)), np.inf
    for _ in range(MOST_ITERATIONS):
        point = evaluate(loss, scores)
        steepest_change, overlap = np.zeros(len(scores)), 0.0
        # Both products with the matrix, in one pass over it.
        for low in range(0, size, _TOGETHER):
            _products(columns, low, point.residual, gradient)
            for j in range(low, low + _TOGETHER):
                gradient[j] -= penalties[j] * coefficients[j]
                overlap += gradient[j] * steepest[j]
                steepest[j] = gradient[j] / (information[j] + penalties[j])
            _add_columns(steepest_change, steepest, columns, low)
        remaining = dot(gradient, steepest)
        memory = max((remaining - overlap) / previous, 0.0)
        if remaining + memory * dot(gradient, direction) <= 0:
            memory = 0.0
        curvature = 0.0
        for j in range(size):
            direction[j] = steepest[j] + memory * direction[j]
            curvature += penalties[j] * direction[j] * direction[j]
        add_scaled(steepest_change, memory, change)
        change, previous = steepest_change, remaining
        length = step_length(loss, point, change, dot(gradient, direction), curvature)
        add_scaled(coefficients, length, direction)
        add_scaled(scores, length, change)
        if remaining <= tolerance:
            return True
    return False


@inner()
def _points_to_continue(solved: Floats) -> int:
    """As many as would have best predicted the last solution. More follow a bend, but amplify errors."""
    last = len(solved) - 1
    best, least = min(len(solved), _USUAL_POINTS), np.inf
    for points in range(_USUAL_POINTS, min(len(solved), len(_EXTRAPOLATION))):
        error = solved[last].copy()
        for back in range(points):
            add_scaled(error, -_EXTRAPOLATION[points, back], solved[last - 1 - back])
        squared = dot(error, error)
        if squared < least:
            best, least = points, squared
    return best


@kernel
def _path(
    loss: LossArgument,
    columns: Matrix,
    term_penalties: Vector,
    penalties: Vector,
    tolerance: float,
    start: OutVector,
) -> tuple[Floats, Floats, bool]:
    size, rows = columns.shape
    coefficients, scores = np.zeros((len(penalties), size)), np.zeros((len(penalties), rows))
    information, diagonal = np.empty(size), np.empty(size)
    for j in range(size):
        information[j] = dot(columns[j], columns[j]) * max(len(loss.departed), 1) / rows
        coefficients[0, j] = start[j]
        add_scaled(scores[0], start[j], columns[j])
    converged = True
    for k in range(len(penalties)):
        known = _points_to_continue(scores[:k])
        for back in range(known):
            add_scaled(coefficients[k], _EXTRAPOLATION[known, back], coefficients[k - 1 - back])
            add_scaled(scores[k], _EXTRAPOLATION[known, back], scores[k - 1 - back])
        for j in range(size):
            diagonal[j] = term_penalties[j] if j < len(term_penalties) else penalties[k]
        converged &= _maximise(loss, columns, information, diagonal, tolerance, coefficients[k], scores[k])
    return coefficients, scores, converged


def _solve(
    loss: Loss, components: Components, terms: Terms, penalties: Floats, tolerance: float
) -> tuple[Floats, Floats, bool]:
    size = len(terms.columns) + len(components.columns)
    filling = np.zeros((-size % _TOGETHER, len(components.genes)))
    columns = np.vstack([terms.columns, components.columns, filling])
    start = np.append(terms.coefficients, np.zeros(len(columns) - len(terms.columns)))
    coefficients, scores, converged = _path(loss, columns, terms.penalties, penalties, tolerance, start)
    return coefficients[:, :size], scores, converged


def ridge_scores(loss: Loss, components: Components, terms: Terms, penalties: Floats) -> Floats:
    """Penalties x rows, also for the rows held out. The penalties fall, evenly spaced in their logs."""
    return _solve(loss, components, terms, penalties, PATH_TOLERANCE)[1]


def ridge_genes(loss: Loss, components: Components, terms: Terms, penalty: float) -> tuple[Floats, bool]:
    """The genes' coefficients, and whether they converged."""
    coefficients, _, converged = _solve(loss, components, terms, np.array([penalty]), FINAL_TOLERANCE)
    return components.gene_coefficients(coefficients[0, len(terms.columns) :]), converged
