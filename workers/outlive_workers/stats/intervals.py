"""95% intervals for means over folds, for shares, and for a summary of several cohorts."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from outlive_workers.arrays import Floats
from outlive_workers.stats.kaplan_meier import Z


@dataclass(frozen=True)
class Interval:
    """NaN is undefined."""

    value: float = np.nan
    lower: float = np.nan
    upper: float = np.nan

    def clipped(self, low: float, high: float) -> Interval:
        return Interval(*np.clip([self.value, self.lower, self.upper], low, high).tolist())

    def text(self, form: str = ".3f") -> str:
        """ "0.639 (95% CI 0.570 to 0.708)", or the value alone."""
        return f"{self.value:{form}}" + (f" ({self.limits(form)})" if np.isfinite(self.lower) else "")

    def limits(self, form: str = ".3f") -> str:
        return f"95% CI {self.lower:{form}} to {self.upper:{form}}" if np.isfinite(self.lower) else ""


def corrected_mean(values: Floats, test_to_train: float, weights: Floats | None = None) -> Interval:
    """Nadeau and Bengio's t interval for a mean over folds, which share training data. NaN folds are skipped.

    Folds that all agree say nothing of the spread, and get no interval.
    """
    weights = np.ones(len(values)) if weights is None else weights
    known = np.isfinite(values) & (weights > 0)
    values, weights, m = values[known], weights[known], int(known.sum())
    if not m:
        return Interval()
    mean = float(np.average(values, weights=weights))
    if not np.ptp(values):
        return Interval(mean)
    variance = np.average((values - mean) ** 2, weights=weights) * m / (m - 1)
    half = float(special.stdtrit(m - 1, 0.975) * np.sqrt((1 / m + test_to_train) * variance))
    return Interval(mean, mean - half, mean + half)


def wald(value: float, se: float) -> Interval:
    """A standard error of 0, as of a perfect ranking, gives no interval."""
    return Interval(value, value - Z * se, value + Z * se) if se else Interval(value)


def wilson(share: float, n: float) -> Interval:
    centre, scale = share + Z**2 / (2 * n), 1 + Z**2 / n
    half = Z * np.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))
    return Interval(share, (centre - half) / scale, (centre + half) / scale)


@dataclass(frozen=True)
class Pooled:
    interval: Interval
    tau: float  # the standard deviation between cohorts, on the logit scale
    i_squared: float


def pool_concordance(c: Floats, se: Floats) -> Pooled:
    """Random effects on logit C: DerSimonian and Laird's variance, and the Hartung-Knapp interval.

    Its scale factor is kept from falling below 1, or a few cohorts that agree by luck would give an interval
    narrower than a fixed effect's.
    """
    y, variance, df = special.logit(c), (se / (c * (1 - c))) ** 2, len(c) - 1
    fixed = 1 / variance
    q = float(fixed @ (y - np.average(y, weights=fixed)) ** 2)
    between = max(0.0, (q - df) / float(fixed.sum() - fixed @ fixed / fixed.sum()))
    weights = 1 / (variance + between)
    mean = np.average(y, weights=weights)
    inflation = max(1.0, float(weights @ (y - mean) ** 2) / df)
    half = special.stdtrit(df, 0.975) * np.sqrt(inflation / weights.sum())
    interval = Interval(*special.expit([mean, mean - half, mean + half]).tolist())
    return Pooled(interval, float(np.sqrt(between)), (q - df) / q if q > df else 0.0)
