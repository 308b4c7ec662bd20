"""Follow-up cut into intervals with equal numbers of events, and what a network is trained to output."""

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.outcomes import Survival


def interval_cuts(outcome: Survival, intervals: int) -> Floats:
    """From 0 to the last time. Tied event times can leave fewer intervals than asked for."""
    events = np.sort(outcome.time[outcome.event])
    inner = events[-(np.arange(1, intervals) * len(events) // -intervals) - 1] if len(events) else events
    last = outcome.time.max() or 1.0
    return np.unique([0, *inner[inner < events.max(initial=0)], last])


def interval_of(times: Floats, cuts: Floats) -> Ints:
    """From 0. Intervals are closed on the right; time 0 falls in the first, and later times in the last."""
    return np.searchsorted(cuts[1:-1], times)


def likelihood_targets(outcome: Survival, cuts: Floats) -> tuple[Floats, Floats]:
    """Rows x intervals: whether the event fell in it, and whether the row counts there at all.

    A censored row counts in its last interval if it reached the middle.
    """
    last, intervals = interval_of(outcome.time, cuts), np.arange(len(cuts) - 1)
    event = outcome.event & (outcome.time <= cuts[-1])
    counts_last = event | (outcome.time >= (cuts[last] + cuts[last + 1]) / 2)
    targets = (intervals == last[:, None]) & event[:, None]
    return targets.astype(np.float64), (intervals < (last + counts_last)[:, None]).astype(np.float64)


def mani_targets(outcome: Survival, cuts: Floats) -> Floats:
    """OSA's targets: 0 while followed, then 1 after an event, or everybody's hazard after a censoring."""
    last, count = interval_of(outcome.time, cuts), len(cuts) - 1
    at_risk = np.cumsum(np.bincount(last, minlength=count)[::-1])[::-1]
    hazard = np.bincount(last[outcome.event], minlength=count) / np.maximum(at_risk, 1)
    return np.asarray((np.arange(count) >= last[:, None]) * np.where(outcome.event[:, None], 1, hazard))


def mani_accuracy(survival: Floats, outcome: Survival, cuts: Floats) -> float:
    """How close the interval of the predicted median is to the last one observed, censored or not."""
    count = len(cuts) - 1
    predicted = np.minimum((survival > 0.5).sum(axis=1), count - 1)
    return float(1 - np.abs(interval_of(outcome.time, cuts) - predicted).mean() / count)
