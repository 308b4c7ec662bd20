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
_EXTRAPOLATION = np.array([[(-1.0) ** j * comb(k, j + 1) for j in range(3)] for k in range(4)])


@dataclass(frozen=True)
class Components:
    """A rotation of the genes, which leaves the ridge penalty as it is."""

    genes: Floats  # rows x genes, centred
    columns: Floats  # components x rows
    squares: Floats  # each component's sum of squares
    vectors: Floats  # eigenvectors of the smaller cross-product of `genes`

    @classmethod
    def of(cls, genes: Floats) -> "Components":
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
        for j in range(size):
            gradient[j] = dot(columns[j], point.residual) - penalties[j] * coefficients[j]
            overlap += gradient[j] * steepest[j]
            steepest[j] = gradient[j] / (information[j] + penalties[j])
            add_scaled(steepest_change, steepest[j], columns[j])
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
        known = min(k, len(_EXTRAPOLATION) - 1)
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
    columns = np.vstack([terms.columns, components.columns])
    start = np.append(terms.coefficients, np.zeros(len(components.columns)))
    return _path(loss, columns, terms.penalties, penalties, tolerance, start)


def ridge_scores(loss: Loss, components: Components, terms: Terms, penalties: Floats) -> Floats:
    """Penalties x rows, also for the rows held out. The penalties fall, evenly spaced in their logs."""
    return _solve(loss, components, terms, penalties, PATH_TOLERANCE)[1]


def ridge_genes(loss: Loss, components: Components, terms: Terms, penalty: float) -> tuple[Floats, bool]:
    """The genes' coefficients, and whether they converged."""
    coefficients, _, converged = _solve(loss, components, terms, np.array([penalty]), FINAL_TOLERANCE)
    return components.gene_coefficients(coefficients[0, len(terms.columns) :]), converged
