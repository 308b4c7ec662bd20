"""Regresses either kind of outcome on a few scores, beside the clinical columns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, fdtrc, fdtri, ndtr, stdtr

from outlive_workers.arrays import Bools, Floats
from outlive_workers.stats.chi_square import upper_tail
from outlive_workers.stats.cox.fit import CoxData
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.stats.risk_sets import risk_sets

_ALIASED = 1e-7  # of a column's length, as in R's lm


@dataclass(frozen=True)
class OutcomeFit:
    """Of the clinical columns and then the scores. A column that cannot be estimated has no se."""

    coef: Floats
    se: Floats
    df: int
    # Minus twice the log-likelihood, or the residual sum of squares.
    deviance: float
    residual_df: int | None = None  # None for survival


@dataclass(frozen=True)
class Comparison:
    """The likelihood-ratio chi-square for survival, and F for a number. NaN if there is nothing to test."""

    statistic: float
    df: int
    residual_df: int | None

    @property
    def p(self) -> float:
        if self.residual_df is None:
            return float(upper_tail(self.statistic, self.df))
        return float(fdtrc(self.df, self.residual_df, self.statistic))


def critical_value(df: int, residual_df: int | None) -> float:
    """The statistic at which p is 0.05."""
    return float(chdtri(df, 0.05) if residual_df is None else fdtri(df, residual_df, 0.95))


def wald_p(fit: OutcomeFit) -> Floats:
    tail = -np.abs(fit.coef / fit.se)
    return np.asarray(2 * (ndtr(tail) if fit.residual_df is None else stdtr(fit.residual_df, tail)))


def compare(larger: OutcomeFit, smaller: OutcomeFit) -> Comparison:
    df, gain = larger.df - smaller.df, max(smaller.deviance - larger.deviance, 0.0)
    if df < 1 or (larger.residual_df is not None and (larger.residual_df < 1 or smaller.deviance == 0)):
        return Comparison(np.nan, df, larger.residual_df)
    if larger.residual_df is not None:
        gain /= df * max(larger.deviance, 1e-30 * smaller.deviance) / larger.residual_df
    return Comparison(gain, df, larger.residual_df)


class Regression:
    """One set of patients, prepared for many fits."""

    def __init__(self, outcome: Survival | Numbers, clinical: Floats | None = None) -> None:
        self._clinical = np.empty((len(outcome), 0)) if clinical is None else clinical
        self._target = (
            CoxData(self._clinical, risk_sets(outcome)) if isinstance(outcome, Survival) else outcome.values
        )
        self.clinical_only = self.fit(self._clinical[:, :0])

    def fit(self, scores: Floats) -> OutcomeFit:
        x = np.hstack([self._clinical, scores])
        return self._fitter(x)([*range(x.shape[1])])

    def test(self, scores: Floats) -> Comparison:
        """What the scores add to the clinical columns."""
        return compare(self.fit(scores), self.clinical_only)

    def statistics(self, scores: Floats) -> Floats:
        """From settings x rows x columns: per setting, of its first 1, 2, ... columns.

        NaN from the first undefined column on.
        """
        settings, _, count = scores.shape
        found = np.full((settings, count), np.nan)
        defined = np.logical_and.accumulate(~np.isnan(scores[:, 0]), axis=1)
        x, fixed = np.hstack([self._clinical, scores.transpose(1, 0, 2)[:, defined]]), self._clinical.shape[1]
        fit = self._fitter(x)
        for last, (setting, k) in enumerate(np.argwhere(defined).tolist(), fixed):
            larger = fit([*range(fixed), *range(last - k, last + 1)])
            found[setting, k] = compare(larger, self.clinical_only).statistic
        return found

    def _fitter(self, x: Floats) -> Callable[[list[int]], OutcomeFit]:
        """Fits some columns of `x`, which is sorted and centred only once."""
        target = self._target
        if not isinstance(target, CoxData):
            return lambda columns: _least_squares(x[:, columns], target)
        data = target.with_x(x)

        def fit(columns: list[int]) -> OutcomeFit:
            cox = data.fit(columns)
            return OutcomeFit(cox.coef, cox.se, cox.df, -2 * cox.loglik)

        return fit


def _independent(x: Floats) -> tuple[Bools, Floats, Floats]:
    """The columns that the earlier ones do not explain, and their QR decomposition."""
    kept, lengths = np.ones(x.shape[1], np.bool_), np.linalg.norm(x, axis=0)
    while True:
        q, r = np.linalg.qr(x[:, kept])
        pivots = np.zeros(r.shape[1])
        pivots[: len(r)] = np.abs(np.diag(r))
        aliased = np.flatnonzero(kept)[pivots <= _ALIASED * lengths[kept]]
        if not len(aliased):
            return kept, q, r
        kept[aliased[0]] = False


def _least_squares(x: Floats, y: Floats) -> OutcomeFit:
    # Measured from the first row, whatever is constant is exactly zero.
    x, y = x - x[0], y - y[0]
    x, y = x - x.mean(axis=0), y - y.mean()
    kept, q, r = _independent(x)
    inverse, coef, se = np.linalg.inv(r), np.zeros(len(kept)), np.full(len(kept), np.nan)
    coef[kept] = inverse @ (q.T @ y)
    squares, residual_df = float(np.sum((y - x @ coef) ** 2)), len(y) - 1 - len(r)
    if residual_df > 0:
        se[kept] = np.sqrt(squares / residual_df) * np.linalg.norm(inverse, axis=1)
    return OutcomeFit(coef, se, len(r), squares, residual_df)
