"""Fine and Gray's model as a weighted Cox model, without copying a row."""

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.cox.fit import CoxData, Ties
from outlive_workers.stats.cox.layout import Lingering
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets


def model_data(
    x: Floats,
    outcome: Survival,
    strata: Ints | None = None,
    ties: Ties = "efron",
    weights: Floats | None = None,
    subdistribution: bool = False,
) -> CoxData:
    """For the cause-specific hazard, or for the subdistribution hazard, which allows no delayed entry.

    There a row with a competing event stays at risk, weighted by its chance of being still uncensored. Each
    stratum has its own censoring curve, in which events leave first at a tie.
    """
    sets = risk_sets(outcome, strata)
    if not subdistribution or outcome.competing is None:
        return CoxData(x, sets, ties, weights)
    assert outcome.start is None, "callers refuse delayed entry"
    ended = sets.sum_ending((outcome.event | outcome.competing).astype(np.float64))
    staying = 1 - (sets.sum_ending() - ended) / np.maximum(sets.at_risk - ended, 1)
    uncensored = np.ones(len(staying))
    for low, high in zip(sets.bounds[:-1].tolist(), sets.bounds[1:].tolist(), strict=True):
        uncensored[low + 1 : high] = np.cumprod(staying[low:high])[:-1]
    return CoxData(x, sets, ties, weights, lingering=Lingering(outcome.competing, uncensored))
