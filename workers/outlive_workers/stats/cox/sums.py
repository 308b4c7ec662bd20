"""The sums behind Efron's and Breslow's likelihood. All take linear time."""

import math

import numpy as np

from outlive_workers.kernel import IntVector, Matrix, OutMatrix, OutVector, Vector, kernel
from outlive_workers.stats.cox.layout import BLOCK, LayoutArgument, span


@kernel(reorder=True)
def sum_by_time(
    layout: LayoutArgument,
    a: Vector,
    b: Vector,
    low: int,
    high: int,
    total: float,
    at_risk: OutVector,
    events: OutVector,
) -> float:
    """For the event times from `low` up to `high`, the sums of a * b over the rows at risk and over those
    with the event. `total` is what this gave for the stretch after, or 0. Lingering needs all times at once.
    """
    bounds, opens, late, late_bounds, lingering, lingering_bounds, lingering_weights, fading, times = layout
    if len(times):
        # Loops over a row or two would be mispredicted. A time's event is its first row, and writes last.
        end = bounds[2 * high]
        for back in range(end - bounds[2 * low]):
            row = np.uint64(end - 1 - back)
            j, value = times[row], a[row] * b[row]
            total += value
            at_risk[np.uint64(j - low)], events[np.uint64(j - low)] = total, value
            if opens[np.uint64(j)] and end - 1 - back == bounds[2 * j]:
                total = 0.0
        return total
    for j in range(high - 1, low - 1, -1):
        failing = leaving = 0.0
        for i in span(bounds[2 * j], bounds[2 * j + 1]):
            failing += a[i] * b[i]
        for i in span(bounds[2 * j + 1], bounds[2 * j + 2]):
            leaving += a[i] * b[i]
        total += failing + leaving
        at_risk[j - low], events[j - low] = total, failing
        if opens[j]:
            total = 0.0
        elif len(late):
            for k in span(late_bounds[j], late_bounds[j + 1]):
                total -= a[late[k]] * b[late[k]]
    for j in range(len(fading)):
        if opens[j]:
            total = 0.0
        for k in span(lingering_bounds[j], lingering_bounds[j + 1]):
            total += a[lingering[k]] * b[lingering[k]] * lingering_weights[k]
        at_risk[j] += total * fading[j]
    return total


@kernel
def sum_by_row(layout: LayoutArgument, steps: Vector, spared: Vector, out: OutVector) -> None:
    """Per row, the sum of `steps` over the times it is at risk, less `spared` at the time of its event."""
    bounds, opens, late, late_bounds, lingering, lingering_bounds, lingering_weights, fading, times = layout
    out[:] = 0.0
    total = 0.0
    if len(times):
        # Nothing is spared without ties. A time's step comes in at its first row.
        previous = -1
        for i in range(len(times)):
            time, first = np.uint64(times[i]), times[i] != previous
            if opens[time] & first:
                total = 0.0
            total += steps[time] * first
            out[i], previous = total, times[i]
        return
    for j in range(len(opens)):
        if opens[j]:
            total = 0.0
        elif len(late):
            for k in span(late_bounds[j], late_bounds[j + 1]):
                out[late[k]] -= total
        total += steps[j]
        for i in span(bounds[2 * j], bounds[2 * j + 1]):
            out[i] += total - spared[j]
        for i in span(bounds[2 * j + 1], bounds[2 * j + 2]):
            out[i] += total
    total = 0.0
    for j in range(len(fading) - 1, -1, -1):
        total += steps[j] * fading[j]
        for k in span(lingering_bounds[j], lingering_bounds[j + 1]):
            out[lingering[k]] += total * lingering_weights[k]
        if opens[j]:
            total = 0.0


@kernel(reorder=True)
def tie_sums(at_risk: float, failing: float, count: int, efron: bool) -> tuple[float, ...]:
    """Efron's correction at one time, as scalars.

    Its l-th denominator is s = at_risk - f * failing, with f = l / count; Breslow's has f = 0. With
    q = at_risk / s, these are the sums over l of ln s, q, f q, q^2, f q^2 and f^2 q^2.
    """
    if count == 1 or not efron:
        return count * math.log(at_risk), float(count), 0.0, float(count), 0.0, 0.0
    share, logs = failing / at_risk, count * math.log(at_risk)
    q1 = fq1 = q2 = fq2 = ffq2 = 0.0
    # One logarithm serves many factors: each lies between 1 and `count`, so 32 cannot overflow.
    for low in range(0, count, 32):
        product = 1.0
        for tie in range(low, min(low + 32, count)):
            f = tie * (1 / count)
            q = 1 / (1 - f * share)
            product *= q
            q1 += q
            fq1 += f * q
            q2 += q * q
            fq2 += f * q * q
            ffq2 += f * f * q * q
        logs -= math.log(product)
    return logs, q1, fq1, q2, fq2, ffq2


@kernel
def all_tie_sums(bounds: IntVector, at_risk: Vector, failing: Vector, efron: bool, out: OutMatrix) -> None:
    """`out` is the six `tie_sums` x event times."""
    for j in range(len(at_risk)):
        sums = tie_sums(at_risk[j], failing[j], bounds[2 * j + 1] - bounds[2 * j], efron)
        for k in range(6):
            out[k, j] = sums[k]


@kernel(reorder=True)
def combine(x: Matrix, columns: IntVector, coef: Vector, offset: Vector, out: OutVector) -> None:
    """The linear predictor of each row."""
    for low in range(0, len(out), BLOCK):
        high = min(low + BLOCK, len(out))
        for i in span(low, high):
            out[i] = offset[i]
        for k in range(len(columns)):
            column, b = np.uint64(columns[k]), coef[k]
            if b != 0:
                for i in span(low, high):
                    out[i] += b * x[column, i]


@kernel(reorder=True)
def add_products(
    x: Matrix, columns: IntVector, first: int, weights: Vector, sums: OutVector, out: OutMatrix
) -> None:
    """Add the weighted sums of these columns to `sums`, and their products to the lower triangle of `out`.

    `weights` are those of the rows from `first` on.
    """
    weighted = np.empty(BLOCK)
    for low in range(0, len(weights), BLOCK):
        block, start, size = np.uint64(low), np.uint64(first + low), min(BLOCK, len(weights) - low)
        for k in range(len(columns)):
            column, total = np.uint64(columns[k]), 0.0
            for i in span(0, size):
                weighted[i] = weights[block + i] * x[column, start + i]
                total += weighted[i]
            sums[k] += total
            for m in range(k + 1):
                other, total = np.uint64(columns[m]), 0.0
                for i in span(0, size):
                    total += weighted[i] * x[other, start + i]
                out[k, m] += total
