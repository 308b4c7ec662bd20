"""Boosting and threshold gradient descent: each step moves the leading genes a little up their gradient."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.kernel import OutVector, kernel
from outlive_workers.stats.penalised.bounds import Bounds, BoundsArgument, leaders
from outlive_workers.stats.penalised.cholesky import factorise
from outlive_workers.stats.penalised.loss import (
    Loss,
    LossArgument,
    evaluate,
    log_likelihood,
    log_likelihood_from,
)
from outlive_workers.stats.penalised.terms import Terms, TermsArgument, improve_terms
from outlive_workers.stats.vector_math import add_scaled

# The clinical columns' information only steers their steps, and changes slowly.
STEPS_PER_FACTOR = 25


@kernel
def _advance(
    loss: LossArgument,
    judge: LossArgument,
    bounds: BoundsArgument,
    terms: TermsArgument,
    rate: float,
    threshold: float,
    single: bool,
    steps: int,
    coefficients: OutVector,
    term_coefficients: OutVector,
    scores: OutVector,
) -> Floats:
    logliks = np.empty((2, steps + 1))
    factor = np.zeros((len(term_coefficients), len(term_coefficients)))
    for step in range(steps + 1):
        point = evaluate(loss, scores)
        logliks[0, step] = log_likelihood_from(loss, scores, point.inverse, point.top)
        logliks[1, step] = log_likelihood(judge, scores)
        if step == steps:
            break
        found = leaders(bounds, point.residual, threshold, 0.0)
        for k in range(min(found, 1) if single else found):
            gene = bounds.genes[k]
            change = rate * bounds.gradients[k] * bounds.scales[gene]
            coefficients[gene] += change
            add_scaled(scores, change, bounds.columns[gene])
        if len(term_coefficients):
            point = evaluate(loss, scores)
            if step % STEPS_PER_FACTOR == 0:
                factorise(factor, loss, point, terms.columns, terms.penalties)
            improve_terms(loss, point, terms, factor, term_coefficients, scores)
    return logliks


@dataclass(frozen=True)
class Rule:
    rate: float
    # Genes move whose gradient reaches this share of the largest; with `single`, only the first of them.
    threshold: float = 1.0
    single: bool = False


class Descent:
    """A path from the clinical model, which can be continued. The clinical columns follow every step."""

    def __init__(self, loss: Loss, judge: Loss, bounds: Bounds, terms: Terms, rule: Rule) -> None:
        self._problem = (loss, judge, bounds, terms, rule.rate, rule.threshold, rule.single)
        self.coefficients = np.zeros(len(bounds.columns))
        self._state = (self.coefficients, terms.coefficients.copy(), terms.coefficients @ terms.columns)
        # Of `loss` and of `judge`, after 0, 1, ... steps.
        self.logliks = np.empty((2, 1))

    def advance_to(self, steps: int) -> Descent:
        more = _advance(*self._problem, steps + 1 - self.logliks.shape[1], *self._state)
        self.logliks = np.hstack([self.logliks[:, :-1], more])
        return self
