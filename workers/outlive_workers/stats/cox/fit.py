"""The Cox model on plain arrays."""

from collections.abc import Sequence
from copy import copy
from typing import Literal, NamedTuple

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.stats.cox.layout import Lingering, arrange, sort_and_centre
from outlive_workers.stats.cox.likelihood import BRESLOW, EFRON, EXACT, Rows, workspace
from outlive_workers.stats.cox.newton import newton
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import RiskSets, risk_sets

Ties = Literal["efron", "breslow", "exact"]

_TIES = {"efron": EFRON, "breslow": BRESLOW, "exact": EXACT}
_MOST_EXACT_WORK = 2e10  # about ten seconds for each iteration


class CoxFit(NamedTuple):
    """An aliased column has the coefficient 0, and zeros in its row and column of the variance.

    A diverging one (monotone likelihood) keeps the last value reached, which has the right sign and predicts
    well, but is no estimate. Without events every column is aliased.
    """

    columns: Ints  # of the data
    coef: Floats
    variance: Floats
    loglik: float
    null_loglik: float
    score_test: float
    df: int
    aliased: Bools
    diverging: Bools

    @property
    def estimable(self) -> Bools:
        return ~(self.aliased | self.diverging)

    @property
    def se(self) -> Floats:
        """NaN for a column that is not estimable."""
        return np.sqrt(np.where(self.estimable, np.diag(self.variance), np.nan))

    def aic(self, penalty: float = 2.0) -> float:
        return -2 * self.loglik + penalty * self.df


class CoxData:
    """Finite `x` (rows x columns), sorted and centred once for any number of fits to some of its columns."""

    def __init__(
        self,
        x: Floats,
        sets: RiskSets,
        ties: Ties = "efron",
        weights: Floats | None = None,
        offset: Floats | None = None,
        lingering: Lingering | None = None,
    ) -> None:
        n = len(x)
        self.sets = sets
        self.layout, self.order, self.slots = arrange(sets, lingering)
        self.event = sets.event[self.order]
        self.counts = sets.events[self.slots]
        self.weighted = weights is not None or lingering is not None
        # Without ties the methods agree.
        self.ties: Ties = ties if self.counts.max(initial=0) > 1 else "breslow"
        self._weights, self._tie_weights = np.ones(n), np.ones(len(self.slots))
        if weights is not None:
            self._weights[:] = weights[self.order]
            self._tie_weights = sets.sum_ending(weights * sets.event)[self.slots] / self.counts
        self._event_weights = self._weights * self.event
        self._offset = np.zeros(n) if offset is None else offset[self.order] - offset.mean()
        self._constant = 0.0 if offset is None else float(self._offset @ self._event_weights)
        self._load(x)

    def with_x(self, x: Floats) -> CoxData:
        """Other columns for the same rows, without sorting again."""
        other = copy(self)
        other._load(x)
        return other

    def _load(self, x: Floats) -> None:
        n, p = x.shape
        if n != len(self.order):
            raise ValueError("x and the risk sets differ in length")
        centred, summary = np.empty((p, n)), np.empty((3, p))
        sort_and_centre(
            np.ascontiguousarray(x, np.float64), self.order, self._event_weights, centred, summary
        )
        self.means, self._reach, event_sums = summary
        self.rows = Rows(centred, self._weights, self._offset, event_sums, self._tie_weights)
        if self.ties == "exact":
            self._check_exact()

    def fit(self, columns: Sequence[int] | Ints | None = None) -> CoxFit:
        """Of all columns, or of these in this order. Of collinear columns the later one is aliased."""
        chosen = np.arange(len(self.means)) if columns is None else np.array(columns, np.int64)
        p = len(chosen)
        coef, variance = np.zeros(p), np.empty((p, p))
        by_row, by_time = workspace(self.rows, p)
        loglik, null_loglik, score_test, df, aliased, diverging = newton(
            self.layout, self.rows, chosen, _TIES[self.ties], self._reach, by_row, by_time, coef, variance
        )
        loglik, null_loglik = loglik + self._constant, null_loglik + self._constant
        return CoxFit(chosen, coef, variance, loglik, null_loglik, score_test, df, aliased, diverging)

    def _check_exact(self) -> None:
        if self.weighted:
            raise InputError("The exact method for ties cannot use weights. Choose Efron's method.")
        at_risk, most = self.sets.at_risk[self.slots], self.counts.max(initial=0)
        # Each run of times adds the rows at risk at its earliest one to subsets of every size.
        starts = np.flatnonzero(self.layout.opens | (np.diff(self.layout.late_bounds) > 0))
        cells = at_risk[starts] @ np.maximum.reduceat(self.counts, starts)
        if cells * (30 + len(self.means) ** 2) > _MOST_EXACT_WORK:
            raise InputError(
                f"The exact method for ties would take too long with {len(self.order):,} rows and up to "
                f"{most:,.0f} events at one time. Choose Efron's method."
            )


def fit_cox(x: Floats, outcome: Survival, strata: Ints | None = None, ties: Ties = "efron") -> CoxFit:
    return CoxData(x, risk_sets(outcome, strata), ties).fit()
