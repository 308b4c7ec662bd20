"""The few leading eigenvectors that each threshold of the cross-validation needs."""

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.kernel import Matrix, kernel


@kernel(reorder=True)
def lanczos(gram: Matrix, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues, ascending, and their vectors as rows; fewer if the matrix has no more.

    LAPACK would reduce the whole matrix, and ARPACK's calls cost more than the work.
    """
    n = len(gram)
    basis, alpha, beta = np.empty((n + 1, n)), np.zeros(n), np.zeros(n)
    for i in range(n):
        basis[0, i] = np.sin(1.0 + i * i)  # as good as random
    basis[0] /= np.sqrt(basis[0] @ basis[0])
    steps, check_at, largest = 0, 12 + 5 * count, 0.0
    while True:
        new = basis[steps + 1]
        np.dot(gram, basis[steps], new)
        # Against the whole basis and twice, or rounding would bring the largest eigenvalue back.
        for _ in range(2):
            for k in range(steps, -1, -1):
                overlap = 0.0
                for i in range(n):
                    overlap += basis[k, i] * new[i]
                for i in range(n):
                    new[i] -= overlap * basis[k, i]
                alpha[steps] += overlap * (k == steps)
        length = beta[steps] = np.sqrt(new @ new)
        largest = max(largest, alpha[steps])
        steps += 1
        exhausted = steps == n or not length > 1e-14 * largest
        if exhausted or steps == check_at:
            small = np.zeros((steps, steps))
            for k in range(steps):
                small[k, k] = alpha[k]
                if k:
                    small[k, k - 1] = small[k - 1, k] = beta[k - 1]
            values, vectors = np.linalg.eigh(small)
            first, settled = max(steps - count, 0), True
            for k in range(first, steps):
                settled &= length * abs(vectors[-1, k]) <= 1e-10 * values[k] + 1e-14 * largest
            if exhausted or settled:
                return values[first:], np.ascontiguousarray(vectors[:, first:].T) @ basis[:steps]
            check_at += check_at // 2
        for i in range(n):
            new[i] /= length
