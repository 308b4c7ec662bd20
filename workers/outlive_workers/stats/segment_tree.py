"""Sums over intervals by a segment tree, for rows that enter late.

A difference of two running sums would be faster, but rounds to nothing beside one very large weight.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from outlive_workers.arrays import Floats
from outlive_workers.kernel import Vector, array_type, kernel

# Unsigned, which spares the kernels a test for a negative index.
Positions = Annotated[NDArray[np.uint64], array_type("uint64", 1)]


@kernel
def sum_covering(low: Positions, high: Positions, values: Vector, count: int) -> Floats:
    """Per position below `count`, the sum of the values whose interval [low, high) covers it."""
    tree = np.zeros(2 * count + 1)
    for i in range(len(values)):
        left, right = np.int64(low[i]) + count, np.int64(high[i]) + count
        while left < right:
            tree[left] += values[i] * (left & 1)
            tree[right - 1] += values[i] * (right & 1)
            left, right = (left + 1) >> 1, right >> 1
    for node in range(2, 2 * count):
        tree[node] += tree[node >> 1]
    return tree[count : 2 * count]


@kernel
def sum_within(low: Positions, high: Positions, values: Vector) -> Floats:
    """Per interval [low, high), the sum of the values in it."""
    count = len(values)
    tree, sums = np.zeros(2 * count + 1), np.zeros(len(low))
    for t in range(count):
        tree[count + t] = values[t]
    for node in range(count - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]
    for i in range(len(low)):
        left, right = np.int64(low[i]) + count, np.int64(high[i]) + count
        while left < right:
            sums[i] += tree[left] * (left & 1) + tree[right - 1] * (right & 1)
            left, right = (left + 1) >> 1, right >> 1
    return sums
