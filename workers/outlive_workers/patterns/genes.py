"""The logarithm, and the ranking of genes by how well each alone parts two classes."""

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints


def logged(values: Floats, floor: float | None) -> Floats:
    """Without a floor, the values as they are."""
    return values if floor is None else np.log2(np.maximum(values, floor))


def _moments(values: Floats) -> tuple[Floats, Floats]:
    # Taken from the first row, so that a constant gene has an exact mean and a spread of exactly 0.
    shifted = values - values[0]
    return values[0] + shifted.mean(axis=0), shifted.std(axis=0, ddof=min(len(values) - 1, 1))


def fisher_scores(values: Floats, target: Bools) -> Floats:
    """Signal to noise: the gap between the classes' means over the sum of their standard deviations."""
    (mean, sd), (other_mean, other_sd) = _moments(values[target]), _moments(values[~target])
    gap = np.abs(mean - other_mean)
    with np.errstate(divide="ignore"):
        return np.asarray(np.divide(gap, sd + other_sd, out=np.zeros_like(gap), where=gap > 0))


def best_genes(values: Floats, target: Bools, count: int | None) -> Ints:
    """The positions, ascending, of the genes with the best Fisher scores. Ties go to the earlier gene."""
    if count is None:
        return np.arange(values.shape[1])
    return np.sort(np.argsort(-fisher_scores(values, target), kind="stable")[:count])
