"""Who is at risk when. Every survival method builds on this one description."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.stats.outcomes import Survival

_FEW_ROWS = 5000


@dataclass(frozen=True)
class RiskSets:
    """The distinct stop times of each stratum, as slots: strata follow one another, and times ascend.

    Row i, in the caller's order, is at risk in the slots `first[i]` to `last[i]`, and ends in the latter.
    """

    times: Floats  # per slot
    bounds: Ints  # stratum s has the slots from bounds[s] up to, not including, bounds[s + 1]
    first: Ints
    last: Ints
    event: Bools
    known_order: Ints | None = None

    @cached_property
    def order(self) -> Ints:
        """The rows, by slot."""
        if self.known_order is not None:
            return self.known_order
        return np.argsort(self.last.astype(np.uint16), kind="stable")

    @cached_property
    def at_risk(self) -> Floats:
        return self.sum_at_risk()

    @cached_property
    def events(self) -> Floats:
        return self.sum_ending(self.event.astype(np.float64))

    def sum_ending(self, values: Floats | None = None) -> Floats:
        """Per slot, the sum of `values` (or the count) over the rows that end there."""
        return np.bincount(self.last, values, len(self.times)).astype(np.float64, copy=False)

    def sum_at_risk(self, values: Floats | None = None) -> Floats:
        """Per slot, the sum of `values` (or the count) over the rows at risk."""
        ending = self.sum_ending(values)
        entering = np.bincount(self.first, values, len(self.times))
        total = np.empty(len(self.times))
        # From the last time backwards: without delayed entry nothing is ever subtracted.
        for low, high in zip(self.bounds[:-1].tolist(), self.bounds[1:].tolist(), strict=True):
            change = ending[low:high]
            change[:-1] -= entering[low + 1 : high]
            total[low:high] = np.cumsum(change[::-1])[::-1]
        return total


def risk_sets(outcome: Survival, strata: Ints | None = None) -> RiskSets:
    """`strata` are codes from 0. Near ties must have been merged, and each start must precede its stop."""
    time, n = outcome.time, len(outcome)
    if strata is None and outcome.start is None and n > _FEW_ROWS and time.min() >= 0 and time.max() < 2**16:
        whole = time.astype(np.int64)
        if (whole == time).all():
            # Whole days need counting, not sorting.
            occurs = np.bincount(whole) > 0
            times, last = np.flatnonzero(occurs).astype(np.float64), (np.cumsum(occurs) - 1)[whole]
            return RiskSets(times, np.array([0, len(times)]), np.zeros(n, np.int64), last, outcome.event)
    order = np.argsort(time)
    codes = np.zeros(n, np.int64) if strata is None else strata
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    sorted_time, sorted_codes = time[order], codes if strata is None else codes[order]
    opens = np.ones(n, np.bool_)
    opens[1:] = (sorted_time[1:] != sorted_time[:-1]) | (sorted_codes[1:] != sorted_codes[:-1])
    last = np.empty(n, np.int64)
    last[order] = np.cumsum(opens) - 1
    times = sorted_time[opens]
    strata_range = np.arange(codes.max(initial=0) + 2)
    bounds = np.searchsorted(sorted_codes[opens], strata_range)
    first = bounds[codes]
    if outcome.start is not None:
        for s, rows in enumerate(np.split(order, np.searchsorted(sorted_codes, strata_range[1:-1]))):
            first[rows] += np.searchsorted(times[bounds[s] : bounds[s + 1]], outcome.start[rows], "right")
    return RiskSets(times, bounds, first, last, outcome.event, order)
