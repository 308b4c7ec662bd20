"""A lower Cholesky factor of the information, in the corner of a larger array, as columns come and go."""

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.kernel import inner
from outlive_workers.stats.penalised.loss import Loss, Point, information_times
from outlive_workers.stats.vector_math import add_scaled, dot


@inner()
def extend(factor: Floats, size: int, products: Floats) -> None:
    """Add a row, from the new column's products with the `size` earlier ones and then with itself."""
    row = factor[size]
    for j in range(size):
        row[j] = (products[j] - dot(factor[j, :j], row)) / factor[j, j]
    # A collinear column keeps a tiny pivot, so that a solution stays finite.
    row[size] = np.sqrt(max(products[size] - dot(row[:size], row), 1e-11 * products[size], 1e-16))


@inner()
def factorise(factor: Floats, loss: Loss, point: Point, columns: Floats, penalties: Floats) -> None:
    """Of the information of `columns`, which lie in rows, plus their quadratic penalties."""
    images = np.zeros(columns.shape)
    for j in range(len(columns)):
        add_scaled(images[j], 1.0, information_times(loss, point, columns[j]))
    information = np.dot(images, columns.T)
    for j in range(len(columns)):
        information[j, j] += penalties[j]
        extend(factor, j, information[j])


@inner()
def remove(factor: Floats, size: int, position: int) -> None:
    """Move the later rows up, and rotate away what then lies above the diagonal."""
    cosines, sines = np.empty(size), np.empty(size)
    for i in range(position, size - 1):
        source, row = factor[i + 1], factor[i]
        for j in range(position):
            row[j] = source[j]
        carried = source[position]
        for j in range(position, i):
            row[j] = cosines[j] * carried + sines[j] * source[j + 1]
            carried = cosines[j] * source[j + 1] - sines[j] * carried
        row[i] = np.sqrt(carried * carried + source[i + 1] * source[i + 1])
        cosines[i], sines[i] = carried / row[i], source[i + 1] / row[i]


@inner()
def solve(factor: Floats, right: Floats) -> Floats:
    solution = np.empty(len(right))
    for j in range(len(right)):
        solution[j] = (right[j] - dot(factor[j, :j], solution)) / factor[j, j]
    for j in range(len(right) - 1, -1, -1):
        solution[j] /= factor[j, j]
        add_scaled(solution[:j], -solution[j], factor[j])
    return solution
