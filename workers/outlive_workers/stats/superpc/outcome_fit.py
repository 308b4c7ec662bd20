"""Regresses either kind of outcome on a few scores, beside the clinical columns."""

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
        x = np.hstack([self._clinical, scores]) if self._clinical.size else scores
        if not isinstance(self._target, CoxData):
            return _least_squares(x, self._target)
        fit = self._target.with_x(x).fit()
        return OutcomeFit(fit.coef, fit.se, fit.df, -2 * fit.loglik)

    def test(self, scores: Floats) -> Comparison:
        """What the scores add to the clinical columns."""
        return compare(self.fit(scores), self.clinical_only)

    def statistics(self, scores: Floats) -> Floats:
        """Of the first 1, 2, ... columns; NaN from the first undefined column on."""
        found = np.full(scores.shape[1], np.nan)
        for k in range(len(found)):
            if np.isnan(scores[0, k]):
                break
            found[k] = self.test(scores[:, : k + 1]).statistic
        return found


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
