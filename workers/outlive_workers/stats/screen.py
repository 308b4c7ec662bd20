"""Tests every gene alone against an outcome, each on the rows that have its value."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtr

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.stats.outcomes import Classes, Numbers, Survival
from outlive_workers.stats.risk_sets import risk_sets
from outlive_workers.stats.screen_kernel import fit_genes


@dataclass(frozen=True)
class Screen:
    """Per gene. All three numbers are NaN for a gene that does not vary, and for one that diverged."""

    coef: Floats
    se: Floats
    p: Floats
    # The statistic is not finite, as when a gene orders the events perfectly.
    diverged: Bools

    def ranking(self) -> Ints:
        """The genes that have a p-value, from the smallest. Ties keep the genes' order."""
        # The statistic still tells apart p-values that have underflowed to zero.
        order = np.lexsort((-np.abs(self.coef / self.se), self.p))
        return order[: np.count_nonzero(~np.isnan(self.p))]


def cox_screen(genes: Floats, outcome: Survival) -> Screen:
    """A Cox model per column, with Efron's ties and Wald's p. Competing events count as censored."""
    sets = risk_sets(outcome)
    first, last, event = sets.first[sets.order], sets.last[sets.order], sets.event[sets.order]
    out = np.full((genes.shape[1], 2), np.nan)
    fit_genes(np.ascontiguousarray(genes), sets.order, first, last, event, np.argsort(first), out)
    diverged = np.isinf(out[:, 1])
    out[diverged] = np.nan
    coef, se = out.T.copy()
    return Screen(coef, se, 2 * ndtr(-np.abs(coef / se)), diverged)


def linear_screen(genes: Floats, outcome: Classes | Numbers) -> Screen:
    """Least squares with Student's t. `coef` is the slope on the gene, or the classes' difference."""
    classes = isinstance(outcome, Classes)
    values = outcome.target * 1.0 if isinstance(outcome, Classes) else outcome.values
    known = ~np.isnan(genes)
    x, y = _centred(genes, known), _centred(np.broadcast_to(values[:, None], genes.shape), known)
    x, y = (y, x) if classes else (x, y)
    squares, total = np.einsum("ij,ij->j", x, x), np.einsum("ij,ij->j", y, y)
    df = known.sum(axis=0) - 2
    testable = (squares > 0) & (total > 0) & (df > 0)
    coef = np.einsum("ij,ij->j", x, y) / np.where(testable, squares, np.nan)
    unexplained = np.square(y - coef * x).sum(axis=0)
    perfect = unexplained <= 1e-24 * total
    coef[perfect] = unexplained[perfect] = np.nan
    se = np.sqrt(unexplained / df / squares)
    return Screen(coef, se, 2 * stdtr(df, -np.abs(coef / se)), perfect)


def _centred(values: Floats, known: Bools) -> Floats:
    """Each column less the mean of its known values, and 0 elsewhere. A constant column is exactly 0."""
    shifted = np.where(known, values - values.min(axis=0, where=known, initial=np.inf), 0)
    return np.where(known, shifted - shifted.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
