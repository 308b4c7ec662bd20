"""Chi-square tests of a Cox model."""

import sys
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.cox.fit import CoxData, CoxFit
from outlive_workers.stats.cox.hazards import Hazards


def upper_tail(chisq: Floats | float, df: int) -> Floats:
    """Never 0: a p-value too small for a double is given as the smallest one."""
    return np.asarray(np.maximum(chdtrc(df, chisq), sys.float_info.min))


@dataclass(frozen=True)
class ChiSquare:
    """NaN where there is no test."""

    chisq: float = np.nan
    df: int = 0

    @property
    def p(self) -> float:
        return float(upper_tail(self.chisq, self.df)) if self.df else np.nan


def quadratic_test(values: Floats, variance: Floats) -> ChiSquare:
    """v' V^-1 v. There is no test if V is singular, as a robust one is with fewer clusters than columns."""
    spread = np.diag(variance)
    if not len(values) or not (spread > 0).all() or not np.isfinite(variance).all():
        return ChiSquare(df=len(values))
    sd = np.sqrt(spread)
    eigenvalues, vectors = np.linalg.eigh(variance / np.outer(sd, sd))
    if eigenvalues[0] < 1e-13:
        return ChiSquare(df=len(values))
    return ChiSquare(float(((values / sd) @ vectors) ** 2 @ (1 / eigenvalues)), len(values))


def wald(fit: CoxFit, variance: Floats, positions: Ints) -> ChiSquare:
    """That these coefficients, by their positions in the fit, are all 0."""
    used = positions[~fit.aliased[positions]]
    if fit.diverging[used].any():
        return ChiSquare(df=len(used))
    return quadratic_test(fit.coef[used], variance[np.ix_(used, used)])


def likelihood_ratio(fit: CoxFit, smaller: CoxFit | None = None) -> ChiSquare:
    """Against a nested fit to the same rows, by default the empty one."""
    loglik, df = (fit.null_loglik, 0) if smaller is None else (smaller.loglik, smaller.df)
    return ChiSquare(max(2 * (fit.loglik - loglik), 0.0), fit.df - df) if fit.df > df else ChiSquare()


def robust_score_test(data: CoxData, fit: CoxFit, clusters: Ints | None) -> ChiSquare:
    at_zero = fit._replace(coef=np.zeros(len(fit.coef)))
    scores = Hazards(data, at_zero).clustered_scores(clusters)[:, ~fit.aliased]
    return quadratic_test(scores.sum(axis=0), scores.T @ scores)
