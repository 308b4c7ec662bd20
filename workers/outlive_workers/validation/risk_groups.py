"""Cuts scores into risk groups."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Floats, Ints

GROUP_NAMES = {
    2: ("Low risk", "High risk"),
    3: ("Low risk", "Intermediate risk", "High risk"),
    4: ("Low risk", "Low-intermediate risk", "High-intermediate risk", "High risk"),
}
UNRANKED = -1


def quantile_cuts(scores: Floats, groups: int) -> list[float]:
    """Hyndman and Fan's type 8; none if the scores are all equal."""
    if not len(scores) or not np.ptp(scores):
        return []
    cuts = np.quantile(scores, np.arange(1, groups) / groups, method="median_unbiased")
    lowest = scores.min()
    # A score equal to a cut goes up, so a cut at the lowest score would leave nobody at low risk.
    above_lowest = (lowest + scores[scores > lowest].min()) / 2
    return sorted(np.where(cuts > lowest, cuts, above_lowest).tolist())


def assign_groups(scores: Floats, cuts: Sequence[float]) -> Ints:
    return np.searchsorted(cuts, scores, "right") if cuts else np.full(len(scores), UNRANKED)


def groups_within_folds(scores: Floats, folds: Ints, groups: int) -> Ints:
    """Each fold's scores come from another model, on another scale."""
    codes = np.empty(len(scores), np.int64)
    for fold in range(folds.max() + 1):
        rows = folds == fold
        codes[rows] = assign_groups(scores[rows], quantile_cuts(scores[rows], groups))
    return codes
