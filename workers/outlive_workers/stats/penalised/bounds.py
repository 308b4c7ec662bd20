"""Finds the genes with the largest gradients while computing few of them. The answer is exact.

All gradients are known at an earlier residual, the anchor. The current residual is a multiple of the
anchor plus a remainder, and by Cauchy-Schwarz the remainder moves the gradient of a gene of length 1 by at
most its own length. So most genes cannot reach the threshold. When too many could, the anchor is renewed.
"""

from typing import Annotated, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from outlive_workers.arrays import Floats, Ints
from outlive_workers.kernel import inner
from outlive_workers.stats.vector_math import add_scaled, dot

# Renewing costs as much as computing this share of the genes one by one.
RENEWAL_COST = 0.25
_LISTED, _COMPUTED, _CALLS, _BEST = range(4)


class Bounds(NamedTuple):
    columns: Floats  # in rows
    # Single precision halves the time of a renewal. Its rounding error widens the bounds.
    rough: NDArray[np.float32]
    # A column times its scale has at most length 1 on the rows in use. Gradients include the scale.
    scales: Floats
    anchor: Floats
    at_anchor: Floats  # absolute gradients
    # The genes whose gradient at the anchor reaches `floor`, in order; this spares most scans of all.
    shortlist: Ints
    floor: Floats
    counts: Ints
    # What `leaders` found.
    genes: Ints
    gradients: Floats


def new_bounds(columns: Floats, rough: NDArray[np.float32], scales: Floats) -> Bounds:
    p, n = columns.shape
    shortlist, genes = np.empty((2, p + 1), np.int64)
    floor, counts = np.full(1, np.inf), np.zeros(4, np.int64)
    return Bounds(
        columns, rough, scales, np.zeros(n), np.zeros(p), shortlist, floor, counts, genes, np.empty(p)
    )


BoundsArgument = Annotated[
    Bounds, numba.typeof(new_bounds(np.ones((2, 2)), np.ones((2, 2), np.float32), np.ones(2)))
]


@inner()
def _renew(bounds: Bounds, residual: Floats) -> None:
    products = np.dot(bounds.rough, residual.astype(np.float32))
    for i in range(len(residual)):
        bounds.anchor[i] = residual[i]
    best, largest = 0, 0.0
    for j in range(len(products)):
        bounds.at_anchor[j] = size = abs(products[j]) * bounds.scales[j]
        if size > largest:
            best, largest = j, size
    bounds.floor[0], bounds.counts[_BEST] = np.inf, best
    bounds.counts[_COMPUTED] = bounds.counts[_CALLS] = 0


@inner()
def _candidates(bounds: Bounds, residual: Floats, share: float, least: float) -> int:
    """Put the genes that could pass into `bounds.genes`, and count them."""
    best = bounds.counts[_BEST]
    threshold = max(least, share * bounds.scales[best] * abs(dot(bounds.columns[best], residual)))
    square = dot(bounds.anchor, bounds.anchor)
    multiple = max(dot(bounds.anchor, residual) / (square + 1e-300), 1e-100)
    remainder = residual.copy()
    add_scaled(remainder, -multiple, bounds.anchor)
    rounding = (len(residual) + 4) * 2.0**-24 * np.sqrt(square) + 1e-30
    needed = max((threshold - np.sqrt(dot(remainder, remainder))) / multiple - rounding, 0.0)
    shortlist, at_anchor, genes = bounds.shortlist, bounds.at_anchor, bounds.genes
    if needed < bounds.floor[0]:
        bounds.floor[0] = floor = 0.9 * needed
        listed = 0
        for j in range(len(at_anchor)):
            shortlist[listed] = j
            listed += at_anchor[j] >= floor
        bounds.counts[_LISTED] = listed
    count = 0
    for k in range(bounds.counts[_LISTED]):
        genes[count] = shortlist[k]
        count += at_anchor[shortlist[k]] >= needed
    return count


@inner()
def leaders(bounds: Bounds, residual: Floats, share: float, least: float) -> int:
    """Count the genes whose absolute gradient exceeds `least` and reaches `share` of the largest.

    They are left at the start of `bounds.genes`, in order, and their gradients in `bounds.gradients`.
    """
    counts, genes, gradients = bounds.counts, bounds.genes, bounds.gradients
    candidates = _candidates(bounds, residual, share, least)
    # Renew once a call costs clearly more than the average since the last renewal, that one included.
    if candidates * max(counts[_CALLS], 1) > 1.25 * (RENEWAL_COST * len(gradients) + counts[_COMPUTED]):
        _renew(bounds, residual)
        candidates = _candidates(bounds, residual, share, least)
    largest = 0.0
    for k in range(candidates):
        gradients[k] = bounds.scales[genes[k]] * dot(bounds.columns[genes[k]], residual)
        if abs(gradients[k]) > largest:
            largest, counts[_BEST] = abs(gradients[k]), genes[k]
    found = 0
    for k in range(candidates):
        if abs(gradients[k]) > least and abs(gradients[k]) >= share * largest:
            genes[found], gradients[found] = genes[k], gradients[k]
            found += 1
    counts[_COMPUTED] += candidates
    counts[_CALLS] += 1
    return found
