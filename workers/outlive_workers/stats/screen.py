"""Tests every gene alone against an outcome, each on the rows that have its value."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets
from outlive_workers.stats.screen_kernel import fit_genes


@dataclass(frozen=True)
class Screen:
    """Per gene. All three numbers are NaN for a gene that does not vary, and for one that diverged."""

    coef: Floats
    se: Floats
    p: Floats
    # The fit has no finite optimum, as when a gene orders the events perfectly.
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
