"""Chi-square tests, with p-values from the upper tail."""

import sys
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from outlive_workers.arrays import Floats

# A p-value too small for a double is given as this, so that it never reads as 0.
SMALLEST_P = sys.float_info.min


class ChiSquare(NamedTuple):
    """With 0 degrees of freedom there is no test, and `p` is NaN."""

    chisq: float
    df: int
    p: float


def upper_tail(chisq: Floats | float, df: int) -> Floats:
    return np.asarray(np.maximum(chdtrc(df, chisq), SMALLEST_P))


def chi_square(statistic: float, df: int) -> ChiSquare:
    return ChiSquare(float(statistic), df, float(upper_tail(statistic, df)) if df else np.nan)


def score_test(score: Floats, variance: Floats) -> ChiSquare:
    """U' V^- U on the rank of V: groups that never meet another at risk add nothing."""
    used = np.diag(variance) > 1e-12 * variance.max(initial=0)
    if not used.any():
        return chi_square(0, 0)
    sd = np.sqrt(np.diag(variance)[used])
    values, vectors = np.linalg.eigh(variance[np.ix_(used, used)] / np.outer(sd, sd))
    informative = values > 1e-9
    parts = ((score[used] / sd) @ vectors[:, informative]) ** 2 / values[informative]
    return chi_square(parts.sum(), len(parts))
