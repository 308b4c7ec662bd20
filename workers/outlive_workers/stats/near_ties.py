"""Times that differ only by rounding, as times computed from dates do, are one time."""

from dataclasses import replace

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.stats.outcomes import Survival

TOLERANCE = 2.0**-26


def merge_near_ties(outcome: Survival) -> Survival:
    """Replace each chain of nearly equal times by its smallest, as R's `aeqSurv` does."""
    times = outcome.time if outcome.start is None else np.concatenate([outcome.start, outcome.time])
    distinct = np.unique(times)
    if len(distinct) < 2:
        return outcome
    tied = np.diff(distinct) <= TOLERANCE * max(1.0, np.abs(distinct).mean())
    if not tied.any():
        return outcome
    moved = distinct[1:][tied]
    kept = distinct[np.append(True, ~tied)]

    def merge(values: Floats) -> Floats:
        # Looking among the few times that move is far quicker than among all of them.
        rows = moved.take(np.searchsorted(moved, values), mode="clip") == values
        merged = values.copy()
        merged[rows] = kept[np.searchsorted(kept, values[rows]) - 1]
        return merged

    return replace(
        outcome, time=merge(outcome.time), start=None if outcome.start is None else merge(outcome.start)
    )
