"""The risk sets, rearranged so that every sum of a Cox fit runs over neighbouring rows."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numba
import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.kernel import (
    IntVector,
    Matrix,
    OutIntVector,
    OutMatrix,
    Vector,
    array_type,
    inner,
    kernel,
)
from outlive_workers.stats.risk_sets import RiskSets

BLOCK = 512  # rows whose columns stay in the cache together
_JUDGED_ROWS = 40


class Layout(NamedTuple):
    """Only event times count, numbered j = 0, 1, ... Rows are sorted by the last one they are at risk for.

    Rows bounds[2j] to bounds[2j + 1] have the event at j, and the others up to bounds[2j + 2] leave before
    the next. Rows that are never at risk come after all of these.
    """

    bounds: Ints
    # Whether nobody is at risk both at j - 1 and at j, as between strata. Running sums restart there.
    opens: Bools
    # The rows that enter at j, where it does not open, are late[late_bounds[j]:late_bounds[j + 1]].
    late: Ints
    late_bounds: Ints
    # Likewise the rows that linger from j on, with the weight `fading[j] * their lingering_weight`.
    lingering: Ints
    lingering_bounds: Ints
    lingering_weights: Floats
    fading: Floats
    # Without tied events, late rows or lingering: the last event time of each row at risk. Otherwise empty.
    row_times: Ints


_INTS, _BOOLS, _FLOATS = (array_type(name, 1, writable=True) for name in ("int64", "boolean", "float64"))
LayoutArgument = Annotated[
    Layout, numba.types.NamedTuple([_INTS, _BOOLS, *[_INTS] * 4, _FLOATS, _FLOATS, _INTS], Layout)
]


@dataclass(frozen=True)
class Lingering:
    """Rows that stay at risk after they end, as in Fine and Gray's model. Not for delayed entry.

    In a later slot s of its stratum, a row that ended in slot k has the weight curve[s] / curve[k].
    """

    rows: Bools
    curve: Floats


def arrange(sets: RiskSets, lingering: Lingering | None = None) -> tuple[Layout, Ints, Ints]:
    """The layout, the caller's row at each of its positions, and the slot of each event time."""
    slots = np.flatnonzero(sets.events)
    n_times = len(slots)
    before = np.append(0, np.cumsum(sets.events > 0))
    order, entry = np.empty_like(sets.last), np.empty_like(sets.last)
    untied = sets.events.max(initial=0) == 1
    # Tied events must keep the caller's order. Otherwise rows that come by slot spare the sort its jumps.
    rows = sets.order if untied else slice(None)
    event = sets.event[rows].astype(np.int64)
    bounds, opens = _sort_rows(sets.first[rows], sets.last[rows], event, before, order, entry)
    order = sets.order[order] if untied else order
    late = np.flatnonzero(entry >= 0)
    late, late_bounds = _by_time(late, entry[late], n_times)
    stay, stay_bounds, weights, fading = late[:0], late_bounds[:0], np.empty(0), np.empty(0)
    if lingering is not None:
        ended = sets.last[order]
        stratum_end = sets.bounds[np.searchsorted(sets.bounds, ended, "right")]
        stay = np.flatnonzero(lingering.rows[order] & (before[ended + 1] < before[stratum_end]))
        stay, stay_bounds = _by_time(stay, before[ended[stay] + 1], n_times)
        weights, fading = 1 / lingering.curve[ended[stay]], lingering.curve[slots]
    row_times = late[:0]
    if untied and not len(late) and lingering is None:
        row_times = np.repeat(np.arange(n_times), np.diff(bounds[::2]))
    layout = Layout(bounds, opens, late, late_bounds, stay, stay_bounds, weights, fading, row_times)
    return layout, order, slots


def _by_time(rows: Ints, times: Ints, n_times: int) -> tuple[Ints, Ints]:
    return rows[np.argsort(times)], np.cumsum(np.bincount(times + 1, minlength=n_times + 1))


@kernel
def _sort_rows(
    first: IntVector,
    last: IntVector,
    event: IntVector,
    before: IntVector,
    order: OutIntVector,
    entry: OutIntVector,
) -> tuple[Ints, Bools]:
    """A counting sort. `entry` gets the event time at which a late row enters, and -1 for the others."""
    n_times = before[-1]
    bounds = np.zeros(2 * n_times + 2, np.int64)
    entering = np.zeros(n_times + 1, np.int64)
    groups = np.empty(len(last), np.int32)
    for i in range(len(last)):
        low, high = before[first[i]], before[last[i] + 1]
        groups[i] = 2 * high - 1 - event[i] if low < high else 2 * n_times
        entering[low] += low < high
    for i in range(len(last)):
        bounds[groups[i] + 1] += 1
    for group in range(2 * n_times + 1):
        bounds[group + 1] += bounds[group]
    opens = np.empty(n_times, np.bool_)
    entered = 0
    for j in range(n_times):
        opens[j] = entered == bounds[2 * j]
        entered += entering[j]
    free = bounds.copy()
    entry[:] = -1
    for i in range(len(last)):
        position, low = free[groups[i]], before[first[i]]
        free[groups[i]] += 1
        order[position] = i
        if groups[i] < 2 * n_times and not opens[low]:
            entry[position] = low
    return bounds, opens


@inner()
def span(low: int, high: int) -> range:
    """Unsigned, so that indexing needs no check for negative positions and the loop can vectorise."""
    return range(np.uint64(low), np.uint64(high))


@inner()
def _centre(values: Floats, mean: float) -> float:
    """The mean, unless a few wild values have dragged it far from all the others: then the middle of those.

    The centre cancels from the likelihood, but one so far off would overflow every other row's risk.
    """
    stride = 1 + len(values) // _JUDGED_ROWS
    for side in (-1.0, 1.0):
        seen, count, near, far = 0, 0, np.inf, 0.0
        for i in range(0, len(values), stride):
            distance = side * (values[i] - mean)
            seen += 1
            if distance > 0:
                count, near, far = count + 1, min(near, distance), max(far, distance)
        if count >= 0.8 * seen and near > 3 * (far - near) > 0:
            return mean + side * (near + far) / 2
    return mean


@kernel(reorder=True)
def sort_and_centre(x: Matrix, order: IntVector, weights: Vector, out: OutMatrix, summary: OutMatrix) -> None:
    """`out` is columns x positions. The rows of `summary` get each column's centre, its largest distance from
    that, and its centred sum under `weights`, which go by position."""
    n, p = x.shape
    summary[:] = 0.0
    for low in range(0, n, BLOCK):
        high = min(low + BLOCK, n)
        # Column by column, so that many rows are fetched from memory at once.
        for k in range(p):
            for i in span(low, high):
                out[k, i] = x[np.uint64(order[i]), k]
            total = 0.0
            for i in span(low, high):
                total += out[k, i]
            summary[0, k] += total
    for k in range(p):
        mean, total = _centre(out[k], summary[0, k] / max(n, 1)), 0.0
        # The bits of non-negative doubles sort as they do, and a maximum of integers vectorises.
        largest = 0
        for i in range(n):
            value = out[k, i] = out[k, i] - mean
            total += value * weights[i]
            largest = max(largest, int(np.float64(abs(value)).view(np.int64)))
        summary[0, k], summary[1, k], summary[2, k] = mean, np.int64(largest).view(np.float64), total
