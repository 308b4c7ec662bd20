"""Notices values that are not on the scale of the training data.

The limits widen for few patients and few genes, so that an unusual group of patients is not mistaken for
another platform.
"""

import numpy as np

from outlive_workers.learners.saved import SavedModel
from outlive_workers.validation.matching import Matched, column_moments
from outlive_workers.validation.reliance import gene_score_sd
from outlive_workers.wording import number

FEWEST_ROWS_FOR_SPREAD = 10


def gene_scale_problem(saved: SavedModel, matched: Matched) -> str:
    """What shows that the genes are on another scale, or ""."""
    if not saved.centred:
        return ""
    predictors, n = saved.model.predictors, len(matched.genes)
    terms = {name: moments for name, moments in saved.gene_terms.items() if name in matched.columns}
    means, sds = column_moments(np.column_stack([matched.genes, *(matched.columns[t].values for t in terms)]))
    old_means = np.append(predictors.gene_means, [mean for mean, _ in terms.values()])
    old_sds = np.append(predictors.gene_sds, [sd for _, sd in terms.values()])
    known = np.isfinite(means) & (old_sds > 0)
    if not known.any():
        return ""
    slack = 2 / np.sqrt(n) + 2 / np.sqrt(known.sum())
    shift = np.median(np.abs(means - old_means)[known] / old_sds[known])
    if shift > 1 + slack:
        return f"a typical gene's mean lies {number(shift, 2)} standard deviations from its training mean"
    if n >= FEWEST_ROWS_FOR_SPREAD and (spread := known & np.isfinite(sds)).any():
        ratio = np.median(sds[spread] / old_sds[spread])
        if not 1 / (1.5 + slack) < ratio < 1.5 + slack:
            return f"a typical gene's spread is {number(ratio, 2)} times that in training"
    # Small shifts of many genes can add up.
    weights, count = saved.model.coefficients(), len(predictors.genes)
    if weights is not None and (sd := gene_score_sd(saved)) > 0:
        drift = abs(np.nansum((means - old_means)[:count] * weights[:count])) / sd
        if drift > 2 + slack:
            return f"the mean score lies {number(drift, 2)} standard deviations from its training mean"
    return ""


def clinical_scale_problem(saved: SavedModel, matched: Matched) -> str:
    """Names a number with many values outside the training range, as in another unit or another coding."""
    # New patients like the training ones fall outside its range with probability 2 / (n + 1).
    usual = 1 / 3 + (2 / saved.training.n if saved.training else 0)
    for variable in saved.variables:
        if variable.limits is None or variable.name in saved.gene_terms:
            continue
        values = matched.columns[variable.name].numbers()
        values = values[~np.isnan(values)]
        low, high = variable.limits
        if len(values) >= FEWEST_ROWS_FOR_SPREAD and np.mean((values < low) | (values > high)) > usual:
            return (
                f'"{variable.name}" runs from {number(values.min())} to {number(values.max())}, against '
                f"{number(low)} to {number(high)} in training"
            )
    return ""
