"""The false discovery rate."""

import numpy as np

from outlive_workers.arrays import Floats


def benjamini_hochberg(p: Floats) -> Floats:
    """Adjusted p-values. NaN stays NaN, and does not count as a test."""
    tests = int(np.count_nonzero(~np.isnan(p)))
    order = np.argsort(p)[:tests]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum.accumulate((p[order] * tests / np.arange(1, tests + 1))[::-1])[::-1]
    return adjusted
