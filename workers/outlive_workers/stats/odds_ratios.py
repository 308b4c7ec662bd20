"""Odds ratios of a 2 x 2 table [[a, b], [c, d]], oriented as ad / bc, with 95% intervals."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.kaplan_meier import Z


def first_cell_weights(counts: Ints, reach: float = np.inf) -> tuple[Floats, Floats]:
    """The shifts of the first cell that the margins allow, and their log probabilities less a constant."""
    a, b, c, d = counts.ravel().tolist()
    shifts = np.arange(-min(a, d, reach), min(b, c, reach) + 1.0)
    cells = np.stack([a + shifts, b - shifts, c - shifts, d + shifts])
    return shifts, -gammaln(cells + 1).sum(axis=0)


def sample_odds_ratio(counts: Ints) -> Interval:
    """With Woolf's interval, which needs every cell filled."""
    a, b, c, d = counts.ravel().tolist()
    if not counts.all():
        return Interval(np.inf if a * d else 0.0 if b * c else np.nan)
    value, spread = a * d / (b * c), float(np.exp(Z * np.sqrt((1 / counts).sum())))
    return Interval(value, value / spread, value * spread)


def _solver(counts: Ints) -> tuple[Floats, Callable[[Floats, float], float]]:
    """The shifts, and a function that finds the odds ratio at which some values of them have a given mean."""
    from scipy.optimize import brentq

    # The first cell's standard deviation is below the root of the smallest cell: far shifts have no weight.
    shifts, logs = first_cell_weights(counts, 100 + 20 * int(np.sqrt(counts.min())))

    def solve(values: Floats, mean: float) -> float:
        def excess(log_ratio: float) -> float:
            tilted = logs + log_ratio * shifts
            weights = np.exp(tilted - tilted.max())
            return float(values @ weights / weights.sum()) - mean

        return float(np.exp(brentq(excess, -50, 50, xtol=1e-12)))

    return shifts, solve


def conditional_odds_ratio(counts: Ints) -> Interval:
    """The conditional maximum likelihood estimate, with the exact limits that go with Fisher's test."""
    shifts, solve = _solver(counts)
    lowest, highest = shifts[0] == 0, shifts[-1] == 0
    if lowest and highest:
        return Interval()
    return Interval(
        0.0 if lowest else np.inf if highest else solve(shifts, 0),
        0.0 if lowest else solve(np.heaviside(shifts, 1), 0.025),
        np.inf if highest else solve(np.heaviside(shifts, 0), 0.975),
    )


def mid_p_odds_ratio(counts: Ints) -> Interval:
    """The median-unbiased estimate. It is undefined with an empty cell."""
    if not counts.all():
        return Interval()
    shifts, solve = _solver(counts)
    return Interval(*(solve(np.heaviside(shifts, 0.5), mean) for mean in (0.5, 0.025, 0.975)))
