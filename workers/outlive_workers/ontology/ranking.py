"""Orders a data set's genes by their association with its outcome."""

from typing import Literal

import numpy as np
from scipy.special import xlogy

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.ontology.kernels import best_cuts
from outlive_workers.stats.outcomes import Classes, Outcome, Survival
from outlive_workers.stats.screen import Screen, cox_screen, linear_screen
from outlive_workers.stats.superpc.scores import gene_scores

ClassScore = Literal["information_gain", "t"]


def information_gain(genes: Floats, target: Bools) -> Floats:
    """In bits, at each column's best cut. As in C4.5, it is scaled by the share of values that are known."""
    first, second = (np.ascontiguousarray(genes[rows].T) for rows in (target, ~target))
    first.sort()
    second.sort()
    counts, gains = np.arange(len(target) + 1.0), np.empty(genes.shape[1])
    best_cuts(first, second, xlogy(counts, counts) / np.log(2), gains)
    return gains / len(target)


def cox_z(genes: Floats, outcome: Survival) -> Floats:
    """The score test with Breslow's ties, in which a missing value takes the gene's mean."""
    gaps = np.isnan(genes)
    if gaps.any():
        lowest = genes.min(axis=0, where=~gaps, initial=np.inf)
        # Measured from a value of its own, a constant gene stays exactly constant.
        genes = np.where(gaps, 0, genes - lowest)
        genes += gaps * (genes.sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1))
    scores = gene_scores(np.ascontiguousarray(genes), outcome, np.arange(len(genes)), None)
    return np.nan_to_num(scores.values)


def _wald(screen: Screen) -> Floats:
    return np.nan_to_num(screen.coef / screen.se)


def association(genes: Floats, outcome: Outcome, class_score: ClassScore) -> Floats:
    """Per column; 0 for a gene that does not vary."""
    if isinstance(outcome, Survival):
        return cox_z(genes, outcome) if outcome.start is None else _wald(cox_screen(genes, outcome))
    if isinstance(outcome, Classes) and class_score == "information_gain":
        return information_gain(genes, outcome.target)
    screen = linear_screen(genes, outcome)
    return np.where(screen.diverged, np.inf, _wald(screen))


def best_columns(scores: Floats, genes: Ints, count: int) -> Ints:
    """From the largest score in size; ties keep their order. A gene in several columns takes its best."""
    order = np.argsort(-np.abs(scores).round(12), kind="stable")
    firsts = np.unique(genes[order], return_index=True)[1]
    return order[np.sort(firsts)[:count]]
