"""Each gene's association with the outcome, on which the threshold is set."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.stats.risk_sets import risk_sets
from outlive_workers.stats.superpc.kernels import cox_score_sums


@dataclass(frozen=True)
class GeneScores:
    """`sd` is NaN for a gene that does not vary, which so has no score and no say in s0."""

    numerator: Floats
    sd: Floats
    s0: float
    means: Floats

    @cached_property
    def values(self) -> Floats:
        return self.numerator / (self.sd + self.s0)

    def passing(self, threshold: float) -> Ints:
        return np.flatnonzero(np.abs(self.values) >= threshold)


def gene_scores(x: Floats, outcome: Survival | Numbers, rows: Ints, s0_quantile: float | None) -> GeneScores:
    """On these rows. s0 is a quantile of the genes' sds, or 0 without one."""
    if isinstance(outcome, Survival):
        numerator, variance, means = _cox_scores(x, outcome.take(rows), rows)
    else:
        means = (own := x[rows]).mean(axis=0)
        numerator, variance = _slopes(own, outcome.values[rows])
    sd = np.sqrt(variance)
    known = sd[~np.isnan(sd)]
    s0 = float(np.quantile(known, s0_quantile)) if len(known) and s0_quantile is not None else 0.0
    return GeneScores(numerator, sd, s0, means)


def _cox_scores(x: Floats, outcome: Survival, rows: Ints) -> tuple[Floats, Floats, Floats]:
    sets = risk_sets(outcome)
    latest_first = sets.order[::-1]
    deaths = np.zeros(len(rows))
    deaths[sets.at_risk.astype(np.int64) - 1] = sets.events
    sums = np.empty((3, x.shape[1]))
    event = outcome.event[latest_first].astype(np.float64)
    cox_score_sums(x, rows[latest_first], event, deaths, sums)
    numerator, variance, means = sums
    return numerator, np.where(variance > 0, variance, np.nan), means


def _slopes(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Overwrites `x`."""
    if len(y) < 3 or np.ptp(y) == 0:
        return np.zeros(x.shape[1]), np.full(x.shape[1], np.nan)
    x -= x[0].copy()
    y = y - y.mean()
    squares = np.einsum("ij,ij->j", x, x) - x.sum(axis=0) ** 2 / len(y)
    squares[squares <= 0] = np.nan
    slopes = y @ x / squares
    # A gene that fits perfectly is left with rounding error, of either sign.
    total = y @ y / squares
    return slopes, np.maximum(total - slopes**2, 1e-15 * total) / (len(y) - 2)
