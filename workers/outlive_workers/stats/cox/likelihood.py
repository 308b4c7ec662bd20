"""The partial log-likelihood with its score and information, for each way of handling ties."""

import math
from typing import Annotated, NamedTuple

import numba
import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.kernel import IntVector, OutMatrix, OutVector, Vector, array_type, inner, kernel
from outlive_workers.stats.cox.layout import LayoutArgument, span
from outlive_workers.stats.cox.sums import add_products, combine, sum_by_row, sum_by_time, tie_sums
from outlive_workers.stats.cox.swamping import is_swamped, redo_by_row, redo_by_time
from outlive_workers.stats.vector_math import exp

EFRON, BRESLOW, EXACT = range(3)
_LARGEST = 700.0  # exponent
_STRETCH = 4096  # rows


class Rows(NamedTuple):
    """The data, in the order of the layout."""

    x: Floats  # columns x rows, centred
    weights: Floats
    offset: Floats
    event_sums: Floats  # per column, the weighted sum over the events
    tie_weights: Floats  # per event time, the mean weight of its events


_VECTOR, _MATRIX = array_type("float64", 1, writable=True), array_type("float64", 2, writable=True)
RowsArgument = Annotated[Rows, numba.types.NamedTuple([_MATRIX, *[_VECTOR] * 4], Rows)]


def workspace(rows: Rows, n_columns: int) -> tuple[Floats, Floats]:
    """Scratch by row and by time. NumPy's allocator asks for huge pages, and numba's does not."""
    return np.empty((2, len(rows.weights))), np.empty((2 * n_columns + 7, len(rows.tie_weights)))


@kernel(reorder=True)
def approximate(
    layout: LayoutArgument,
    rows: RowsArgument,
    columns: IntVector,
    coef: Vector,
    efron: bool,
    by_row: OutMatrix,
    by_time: OutMatrix,
    score: OutVector,
    information: OutMatrix,
    scale: OutVector,
) -> float:
    """Efron's or Breslow's log-likelihood, less the offset's constant share. Fills the lower triangle.

    The information is one weighted cross-product of the rows, whose diagonal goes into `scale`, minus
    those of the risk sets' means.
    """
    x, weights, offset, event_sums, tie_weights = rows
    bounds, p, n_times = layout.bounds, len(columns), len(tie_weights)
    risk, expected = by_row[0], by_row[1]
    at_risk, failing, steps, spared = by_time[-1], by_time[-2], by_time[-3], by_time[-4]
    shift, mean_weights, tied_weights = by_time[-5], by_time[-6], by_time[-7]
    combine(x, columns, coef, offset, risk)
    for i in range(len(risk)):
        risk[i] = exp(max(risk[i], -_LARGEST)) if risk[i] < _LARGEST else np.inf
    sum_by_time(layout, risk, weights, 0, n_times, 0.0, at_risk, failing)
    swamped = is_swamped(layout, risk, weights, at_risk)
    if swamped:
        redo_by_time(layout, risk, weights, at_risk)
    loglik, tied = 0.0, False
    for j in range(n_times):
        count, weight = bounds[2 * j + 1] - bounds[2 * j], tie_weights[j]
        logs, q1, fq1, q2, fq2, ffq2 = tie_sums(at_risk[j], failing[j], count, efron)
        loglik -= weight * logs
        at_risk[j] = 1 / at_risk[j]
        steps[j], spared[j] = weight * q1 * at_risk[j], weight * fq1 * at_risk[j]
        # Completing the square turns the sum over l of a time's outer products into two.
        shift[j] = fq2 / q2
        mean_weights[j], tied_weights[j] = weight * q2, weight * (ffq2 - fq2 * shift[j])
        tied |= fq2 > 0
    sum_by_row(layout, steps, spared, expected)
    if swamped:
        redo_by_row(layout, steps, spared, expected)
    for i in range(len(risk)):
        risk[i] *= weights[i]
        expected[i] = expected[i] * risk[i] if expected[i] != 0 else 0.0
    score[:] = 0.0
    information[:] = 0.0
    of_means, carried, positions, unused = np.zeros((p, p)), np.zeros(p), np.arange(2 * p), np.zeros(p)
    # A stretch of times at a time, whose rows are then fetched from memory once for both kinds of sum.
    high, end = n_times, len(risk)
    while high > 0:
        low = max(int(np.searchsorted(bounds, end - _STRETCH)) // 2 - 1, 0)
        low = 0 if swamped or len(layout.fading) else min(low, high - 1)
        add_products(x, columns, bounds[2 * low], expected[bounds[2 * low] : end], score, information)
        inverse, shifts = at_risk[low:high], shift[low:high]
        for k in range(p):
            means, tied_means = by_time[k], by_time[p + k] if tied else failing
            carried[k] = sum_by_time(layout, risk, x[columns[k]], low, high, carried[k], means, tied_means)
            if swamped:
                redo_by_time(layout, risk, x[columns[k]], means)
            for j in range(high - low):
                means[j] *= inverse[j]
            for j in range(high - low if tied else 0):
                tied_means[j] *= inverse[j]
                means[j] -= shifts[j] * tied_means[j]
        add_products(by_time, positions[:p], 0, mean_weights[low:high], unused, of_means)
        if tied:
            add_products(by_time, positions[p:], 0, tied_weights[low:high], unused, of_means)
        high, end = low, bounds[2 * low]
    for k in range(p):
        loglik += coef[k] * event_sums[columns[k]]
        score[k], scale[k] = event_sums[columns[k]] - score[k], information[k, k]
        for m in range(k + 1):
            information[k, m] -= of_means[k, m]
    return loglik


@inner()
def _add_row(eta: float, x: Floats, most: int, logs: Floats, means: Floats, covariances: Floats) -> None:
    """Let the subsets of each size up to `most` also draw on one more row.

    Each size keeps the log of its total weight, and the mean and covariance of its sum of x. A mixture of
    the subsets with and without the row gives the new ones, and nothing can overflow.
    """
    p = len(x)
    for m in range(most, 0, -1):
        gain = eta + logs[m - 1] - logs[m]
        small = math.exp(-abs(gain))
        logs[m] = max(logs[m], eta + logs[m - 1]) + math.log1p(small)
        share, rest = 1 / (1 + small), small / (1 + small)
        if gain < 0:
            share, rest = rest, share
        for a in range(p):
            gap = share * rest * (means[m - 1, a] + x[a] - means[m, a])
            for b in range(a + 1):
                between = gap * (means[m - 1, b] + x[b] - means[m, b])
                covariances[m, a, b] = (
                    rest * covariances[m, a, b] + share * covariances[m - 1, a, b] + between
                )
        for a in range(p):
            means[m, a] = rest * means[m, a] + share * (means[m - 1, a] + x[a])


@kernel
def exact(
    layout: LayoutArgument,
    rows: RowsArgument,
    columns: IntVector,
    coef: Vector,
    eta: OutVector,
    score: OutVector,
    information: OutMatrix,
    scale: OutVector,
) -> float:
    """The discrete (conditional logistic) log-likelihood. One recursion serves a whole run of times, and
    starts again only where a row drops out of it through delayed entry."""
    x, bounds, opens, late_bounds = rows.x, layout.bounds, layout.opens, layout.late_bounds
    p, n_times = len(columns), len(opens)
    combine(x, columns, coef, rows.offset, eta)
    entry = np.zeros(len(eta), np.int64)
    needed = np.zeros(n_times, np.int64)  # the largest tie from the recursion's end up to this time
    restarts = np.ones(n_times + 1, np.bool_)
    most = 0
    for j in range(n_times):
        for k in span(late_bounds[j], late_bounds[j + 1]):
            entry[layout.late[k]] = j
        restarts[j] = opens[j] or late_bounds[j + 1] > late_bounds[j]
        needed[j] = max(bounds[2 * j + 1] - bounds[2 * j], 0 if restarts[j] else needed[j - 1])
        most = max(most, needed[j])
    logs, means, covariances = np.zeros(most + 1), np.zeros((most + 1, p)), np.zeros((most + 1, p, p))
    row, loglik = np.empty(p), 0.0
    information[:] = 0.0
    for k in range(p):
        loglik += coef[k] * rows.event_sums[columns[k]]
        score[k], scale[k] = rows.event_sums[columns[k]], 0.0
    added = end = 0
    for j in range(n_times - 1, -1, -1):
        high = bounds[2 * j + 2]
        if j == n_times - 1 or opens[j + 1]:
            end = high
        if restarts[j + 1]:
            logs[1 : needed[j] + 1] = -np.inf
            added, high = 0, end
        for i in range(bounds[2 * j], high):
            if entry[i] <= j:
                for k in range(p):
                    row[k] = x[columns[k], i]
                added += 1
                _add_row(eta[i], row, min(added, needed[j]), logs, means, covariances)
        count = bounds[2 * j + 1] - bounds[2 * j]
        loglik -= logs[count]
        for a in range(p):
            score[a] -= means[count, a]
            scale[a] += covariances[count, a, a] + means[count, a] ** 2 / count
            for b in range(a + 1):
                information[a, b] += covariances[count, a, b]
    return loglik
