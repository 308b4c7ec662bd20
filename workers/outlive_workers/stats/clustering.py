"""Hierarchical clustering of the rows of a matrix, whether they are genes or samples."""

from typing import Literal

import numpy as np

from outlive_workers.arrays import Floats, Ints

Distance = Literal["correlation", "euclidean"]
Linkage = Literal["complete", "average", "single", "ward"]

_ROWS_AT_ONCE = 256


def unit_rows(rows: Floats) -> Floats:
    """Rows whose inner products are their Pearson correlations. A constant row correlates with nothing."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    varies = np.ptp(rows, axis=1, keepdims=True) > 0
    return np.asarray(np.divide(centred, lengths, out=np.zeros_like(centred), where=varies))


def _distances(rows: Floats, distance: Distance) -> Floats:
    """In SciPy's condensed form. Matrix products are many times faster than its `pdist`."""
    n = len(rows)
    points = unit_rows(rows) if distance == "correlation" else rows - rows.mean(axis=0)
    squares = np.einsum("ij,ij->i", points, points)
    condensed, filled = np.empty(n * (n - 1) // 2), 0
    for low in range(0, n, _ROWS_AT_ONCE):
        block = points[low : low + _ROWS_AT_ONCE] @ points[low:].T
        if distance == "correlation":
            block = 1 - block
        else:
            block = squares[low : low + _ROWS_AT_ONCE, None] + squares[low:] - 2 * block
        above_diagonal = block[~np.tri(*block.shape, dtype=np.bool_)]
        condensed[filled : filled + len(above_diagonal)] = above_diagonal
        filled += len(above_diagonal)
    np.maximum(condensed, 0, out=condensed)
    return condensed if distance == "correlation" else np.sqrt(condensed, out=condensed)


def cluster(rows: Floats, distance: Distance = "correlation", linkage: Linkage = "complete") -> Floats:
    """The tree of complete rows, as SciPy's linkage matrix: merge k makes node len(rows) + k."""
    from scipy.cluster import hierarchy

    if len(rows) < 2:
        return np.empty((0, 4))
    return np.asarray(hierarchy.linkage(_distances(rows, distance), linkage))


def cut(tree: Floats, height: float) -> Ints:
    """Each row's cluster after all merges up to this height, numbered from 0 in order of their first rows."""
    from scipy.cluster import hierarchy

    if not len(tree):
        return np.zeros(1, np.int64)
    labels = hierarchy.fcluster(tree, height, "distance")
    _, first_rows, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[inverse]


def leaf_order(tree: Floats) -> Ints:
    """The rows in the order in which a dendrogram shows them."""
    from scipy.cluster import hierarchy

    return np.asarray(hierarchy.leaves_list(tree) if len(tree) else [0], np.int64)
