"""The passes over the whole matrix that each held-out set needs."""

import numpy as np

from outlive_workers.kernel import IntVector, Matrix, OutMatrix, OutVector, Vector, kernel

_GENES_AT_ONCE = 1024


@kernel(reorder=True)
def cox_score_sums(
    x: Matrix, rows: IntVector, event: Vector, deaths: Vector, numerator: OutVector, variance: OutVector
) -> None:
    """Adds each gene's Cox score and its variance, with Breslow's ties.

    `rows` run from the latest time to the earliest; `deaths` counts a time's events at its last row.
    """
    for low in range(0, x.shape[1], _GENES_AT_ONCE):
        high = low + _GENES_AT_ONCE
        # Measured from a value of its own, a constant gene is exactly zero.
        origin, score, information = x[rows[0], low:high], numerator[low:high], variance[low:high]
        first, second = np.zeros(len(origin)), np.zeros(len(origin))
        for k in range(len(rows)):
            values, share, failed, count = x[rows[k], low:high], 1 / (k + 1), event[k], deaths[k]
            for j in range(len(origin)):
                value = values[j] - origin[j]
                first[j] += value
                second[j] += value * value
                mean = first[j] * share
                score[j] += failed * value - count * mean
                information[j] += count * (second[j] * share - mean * mean)


@kernel(reorder=True)
def gather(by_gene: Matrix, genes: IntVector, rows: IntVector, out: OutMatrix) -> None:
    """Copies genes x rows, less each gene's mean over those rows."""
    for k in range(len(genes)):
        source, target = by_gene[genes[k]], out[k]
        total = 0.0
        for i in range(len(rows)):
            target[i] = source[np.uint64(rows[i])]
            total += target[i]
        for i in range(len(rows)):
            target[i] -= total / len(rows)


@kernel(reorder=True)
def project(by_gene: Matrix, reach: IntVector, axes: Matrix, out: OutMatrix) -> None:
    """Adds to out[k] each gene, times its inner product with axes[k], for the first `reach` of the axes."""
    for j in range(len(by_gene)):
        for k in range(reach[j]):
            loading = 0.0
            for i in range(by_gene.shape[1]):
                loading += by_gene[j, i] * axes[k, i]
            for i in range(by_gene.shape[1]):
                out[k, i] += loading * by_gene[j, i]
