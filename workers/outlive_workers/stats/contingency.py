"""Tests of a table of counts that need no enumeration."""

import numpy as np
from scipy.special import bdtr

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.chi_square import SMALLEST_P, ChiSquare, chi_square

# Below this expected count in any cell, the chi-square distribution is a poor guide.
SMALL_EXPECTED = 5


def cross_tabulate(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Ints:
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def expected_counts(counts: Ints) -> Floats:
    expected: Floats = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return expected


def pearson(counts: Ints, yates: bool = False) -> ChiSquare:
    """Of a table without empty rows or columns."""
    expected = expected_counts(counts)
    gaps = np.maximum(np.abs(counts - expected) - 0.5 * yates, 0)
    return chi_square((gaps**2 / expected).sum(), (counts.shape[0] - 1) * (counts.shape[1] - 1))


def mcnemar(counts: Ints, corrected: bool = False) -> ChiSquare:
    """Bowker's test beyond 2 x 2. It is undefined if a pair of opposite cells is empty."""
    pairs = np.triu_indices(len(counts), 1)
    above, below = counts[pairs], counts.T[pairs]
    if not (above + below).all():
        return ChiSquare(np.nan, len(above), np.nan)
    return chi_square(
        (np.maximum(np.abs(above - below) - corrected, 0) ** 2 / (above + below)).sum(), len(above)
    )


def exact_mcnemar(counts: Ints) -> float:
    b, c = int(counts[0, 1]), int(counts[1, 0])
    return float(np.clip(2 * bdtr(min(b, c), b + c, 0.5), SMALLEST_P, 1)) if b + c else np.nan
