"""Chi-square tests of a Cox model."""

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.chi_square import ChiSquare, chi_square, score_test
from outlive_workers.stats.cox.fit import CoxData, CoxFit
from outlive_workers.stats.cox.hazards import Hazards


def no_test(df: int = 0) -> ChiSquare:
    return chi_square(np.nan, df)


def quadratic_test(values: Floats, variance: Floats) -> ChiSquare:
    """v' V^-1 v. There is no test if V is singular, as a robust one is with fewer clusters than columns."""
    spread = np.diag(variance)
    if not len(values) or not (spread > 0).all() or not np.isfinite(variance).all():
        return no_test(len(values))
    sd = np.sqrt(spread)
    test = score_test(values / sd, variance / np.outer(sd, sd))
    return test if test.df == len(values) else no_test(len(values))


def wald(fit: CoxFit, variance: Floats, positions: Ints) -> ChiSquare:
    """That these coefficients, by their positions in the fit, are all 0."""
    used = positions[~fit.aliased[positions]]
    if fit.diverging[used].any():
        return no_test(len(used))
    return quadratic_test(fit.coef[used], variance[np.ix_(used, used)])


def likelihood_ratio(fit: CoxFit, smaller: CoxFit | None = None) -> ChiSquare:
    """Against a nested fit to the same rows, by default the empty one."""
    loglik, df = (fit.null_loglik, 0) if smaller is None else (smaller.loglik, smaller.df)
    return chi_square(max(2 * (fit.loglik - loglik), 0.0), fit.df - df) if fit.df > df else no_test()


def robust_score_test(data: CoxData, fit: CoxFit, clusters: Ints | None) -> ChiSquare:
    at_zero = fit._replace(coef=np.zeros(len(fit.coef)))
    scores = Hazards(data, at_zero).clustered_scores(clusters)[:, ~fit.aliased]
    return quadratic_test(scores.sum(axis=0), scores.T @ scores)
