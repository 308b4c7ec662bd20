"""Whether, and how far, a baseline variable differs between groups. NaN is undefined."""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.chi_square import SMALLEST_P, chi_square


def kruskal_wallis_p(samples: Sequence[Floats]) -> float:
    """Corrected for ties. With two samples it is the Wilcoxon test without continuity correction."""
    samples = [sample for sample in samples if len(sample)]
    if len(samples) < 2:
        return np.nan
    _, positions, ties = np.unique(np.concatenate(samples), return_inverse=True, return_counts=True)
    if len(ties) < 2:
        return np.nan
    ranks = (np.cumsum(ties) - ties / 2 - len(positions) / 2)[positions]  # mid-ranks less their mean
    sizes = np.array([len(sample) for sample in samples])
    sums = np.add.reduceat(ranks, np.cumsum(sizes) - sizes)
    return chi_square((sums**2 / sizes).sum() / ranks.var(ddof=1), len(samples) - 1).p


def welch_p(samples: Sequence[Floats]) -> float:
    """Welch's analysis of variance, which for two samples is his t-test."""
    samples = [sample for sample in samples if len(sample)]
    k = len(samples)
    if k < 2 or not all(np.ptp(sample) for sample in samples):
        return np.nan
    sizes, means, variances = np.array([(len(s), s.mean(), s.var(ddof=1)) for s in samples]).T
    weights = sizes / variances
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (k - 1)
    unevenness = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k * k - 1)
    return max(
        float(fdtrc(k - 1, 1 / (3 * unevenness), between / (1 + 2 * (k - 2) * unevenness))), SMALLEST_P
    )


def standardised_difference(first: Floats, second: Floats) -> float:
    if min(len(first), len(second)) < 2 or not (np.ptp(first) or np.ptp(second)):
        return np.nan
    return float(abs(first.mean() - second.mean()) / np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2))


def standardised_difference_of_shares(counts: Ints) -> float:
    """Yang and Dalton's distance between the two columns of a table of categories x groups."""
    if not counts.sum(axis=0).all() or not counts.all(axis=1).any():
        return np.nan
    first, second = (counts / counts.sum(axis=0))[1:].T
    covariance = (np.diag(first + second) - np.outer(first, first) - np.outer(second, second)) / 2
    return float(np.sqrt((first - second) @ np.linalg.solve(covariance, first - second)))
