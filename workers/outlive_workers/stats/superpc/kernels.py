"""The passes over the whole matrix that each held-out set needs."""

import numpy as np

from outlive_workers.kernel import IntVector, Matrix, OutMatrix, Vector, kernel

_BLOCK = 768  # genes
# A block's sums lie in one flat array, so that the compiler sees that none overlap.
_SCORE, _VARIANCE, _TOTAL = (k * _BLOCK for k in range(3))


@kernel(reorder=True)
def cox_score_sums(x: Matrix, rows: IntVector, event: Vector, deaths: Vector, out: OutMatrix) -> None:
    """The rows of `out` get each gene's Cox score with Breslow's ties, its variance, and the gene's mean.

    `rows` run from the latest time to the earliest; `deaths` counts a time's events at its last row.
    """
    n = len(rows)
    hazard = np.zeros(n + 1)
    for k in range(n - 1, -1, -1):
        hazard[k] = hazard[k + 1] + deaths[k] / (k + 1)
    for low in range(0, x.shape[1], _BLOCK):
        # Measured from a value of its own, a constant gene is exactly zero.
        origin, sums = x[rows[0], low : low + _BLOCK], np.zeros(3 * _BLOCK)
        for k in range(n):
            values, expected = x[rows[k], low : low + _BLOCK], hazard[k]
            residual, of_total = event[k] - expected, deaths[k] / (k + 1) ** 2
            for j in range(len(origin)):
                value = values[j] - origin[j]
                sums[_TOTAL + j] = total = sums[_TOTAL + j] + value
                sums[_SCORE + j] += residual * value
                sums[_VARIANCE + j] += expected * value * value - of_total * total * total
        for j in range(len(origin)):
            out[0, low + j], out[1, low + j] = sums[_SCORE + j], sums[_VARIANCE + j]
            out[2, low + j] = origin[j] + sums[_TOTAL + j] / n


@kernel
def gather(x: Matrix, rows: IntVector, genes: IntVector, means: Vector, out: OutMatrix) -> None:
    """Copies these rows of these genes, less their `means`, in one pass."""
    for i in range(len(rows)):
        source, target = x[rows[i]], out[i]
        for k in range(len(genes)):
            target[k] = source[np.uint64(genes[k])] - means[k]
