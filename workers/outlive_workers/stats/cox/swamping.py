"""The sums over risk sets for when one row that enters late has a risk far above those before it.

Running sums add such a row and take it away again, which leaves none of the others' digits. These never
subtract, but take longer.
"""

import numpy as np

from outlive_workers.kernel import OutVector, Vector, inner, kernel
from outlive_workers.stats.cox.layout import Layout, LayoutArgument
from outlive_workers.stats.segment_tree import Positions, sum_covering, sum_within

_MOST_LOST = 1e4  # as a factor on the rounding error


@kernel
def is_swamped(layout: LayoutArgument, risk: Vector, weights: Vector, at_risk: Vector) -> bool:
    """`at_risk` holds the running sums of the weighted risks."""
    removed = 0.0
    for j in range(len(at_risk) - 1 if len(layout.late) else -1, -1, -1):
        if removed > _MOST_LOST * at_risk[j]:
            return True
        for row in layout.late[layout.late_bounds[j] : layout.late_bounds[j + 1]]:
            removed = max(removed, risk[row] * weights[row])
        if layout.opens[j]:
            removed = 0.0
    return False


@inner()
def _stays(layout: Layout, rows: int) -> tuple[Positions, Positions]:
    """Row i is at risk at the event times from low[i] up to, not including, high[i]."""
    low, high, opened = np.zeros(rows, np.uint64), np.zeros(rows, np.uint64), 0
    for j in range(len(layout.opens)):
        opened = j if layout.opens[j] else opened
        for i in range(layout.bounds[2 * j], layout.bounds[2 * j + 2]):
            low[i], high[i] = opened, j + 1
    for j in range(len(layout.opens)):
        for k in range(layout.late_bounds[j], layout.late_bounds[j + 1]):
            low[layout.late[k]] = j
    return low, high


@kernel
def redo_by_time(layout: LayoutArgument, a: Vector, b: Vector, at_risk: OutVector) -> None:
    """Overwrites what `sum_by_time` gave for all the event times."""
    low, high = _stays(layout, len(a))
    products = np.empty(len(a))
    for i in range(len(a)):
        products[i] = a[i] * b[i]
    sums = sum_covering(low, high, products, len(layout.opens))
    for j in range(len(sums)):
        at_risk[j] = sums[j]


@kernel
def redo_by_row(layout: LayoutArgument, steps: Vector, spared: Vector, out: OutVector) -> None:
    """Overwrites what `sum_by_row` gave."""
    low, high = _stays(layout, len(out))
    sums = sum_within(low, high, steps)
    for i in range(len(out)):
        out[i] = sums[i]
    for j in range(len(steps)):
        for i in range(layout.bounds[2 * j], layout.bounds[2 * j + 1]):
            out[i] -= spared[j]
