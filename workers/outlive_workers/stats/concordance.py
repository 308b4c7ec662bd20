"""Harrell's and Uno's C with R's standard error, in O(n log n)."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.kernel import BoolVector, IntVector, OutVector, Vector, inner, kernel
from outlive_workers.stats.outcomes import Classes, Numbers, Outcome, Survival
from outlive_workers.stats.risk_sets import risk_sets


@dataclass(frozen=True)
class Concordance:
    """`c` and `se` are NaN if no pair is comparable. The counts of pairs are weighted."""

    c: float
    se: float
    concordant: float
    discordant: float
    tied: float  # on the score


@inner()
def _add(tree: OutVector, at_rank: OutVector, rank: int, weight: float) -> None:
    at_rank[rank] += weight
    node = rank + 1
    while node < len(tree):
        tree[node] += weight
        node += node & -node


@inner()
def _below(tree: OutVector, rank: int) -> float:
    total = 0.0
    while rank > 0:
        total += tree[rank]
        rank &= rank - 1
    return total


@kernel
def _count_pairs(
    last: IntVector,
    first: IntVector,
    leaving: IntVector,
    event: BoolVector,
    ranks: IntVector,
    weights: Vector,
    as_event: Vector,
    right: OutVector,
    pairs: OutVector,
) -> tuple[float, float, float]:
    """Walk back in time over rows sorted by `last`, with Fenwick trees of the rows at risk and of the events.

    The events that a row outlived are the growth of the second tree between its joining and its leaving.
    """
    size = ranks.max() + 1
    risk_tree, risk_at = np.zeros(size + 1), np.zeros(size)
    event_tree, event_at = np.zeros(size + 1), np.zeros(size)
    at_risk = events = concordant = tied = total = 0.0
    high, waiting = len(last), len(last) - 1
    while high > 0:
        slot, low = last[high - 1], high - 1
        while low > 0 and last[low - 1] == slot:
            low -= 1
        # The censored join before this time's events are counted, and the events after.
        for joining_events in (False, True):
            for i in range(low, high):
                if event[i] == joining_events:
                    rank = ranks[i]
                    right[i] -= weights[i] * (events - _below(event_tree, rank) - event_at[rank] / 2)
                    pairs[i] -= weights[i] * events
                    _add(risk_tree, risk_at, rank, weights[i])
                    at_risk += weights[i]
            for i in range(low, high):
                if event[i] and not joining_events:
                    rank, weight = ranks[i], as_event[i]
                    lower, equal = weight * _below(risk_tree, rank), weight * risk_at[rank]
                    right[i] += lower + equal / 2
                    pairs[i] += weight * at_risk
                    concordant, tied, total = concordant + lower, tied + equal, total + weight * at_risk
                    _add(event_tree, event_at, rank, weight)
                    events += weight
        while waiting >= 0 and first[leaving[waiting]] == slot:
            i = leaving[waiting]
            rank = ranks[i]
            right[i] += weights[i] * (events - _below(event_tree, rank) - event_at[rank] / 2)
            pairs[i] += weights[i] * events
            if slot > 0:
                _add(risk_tree, risk_at, rank, -weights[i])
                at_risk -= weights[i]
            waiting -= 1
        high = low
    return concordant, tied, total


def concordance(
    outcome: Outcome,
    scores: Floats,
    *,
    strata: Ints | None = None,
    weights: Floats | None = None,
    clusters: Ints | None = None,
    event_weights: Floats | None = None,
) -> Concordance:
    """Harrell's C, where a higher score means an earlier event, a higher number or the target class.

    `strata` and `clusters` are codes from 0. `event_weights` multiply the pairs in which a row is the event,
    which gives Uno's C. For two classes C is the area under the ROC curve.
    """
    if not len(outcome):
        return Concordance(np.nan, np.nan, 0.0, 0.0, 0.0)
    sets = risk_sets(_as_survival(outcome), strata)
    order = sets.order
    weights = np.ones(len(order)) if weights is None else weights[order].astype(np.float64)
    as_event = weights if event_weights is None else weights * event_weights[order]
    ranks = np.unique(scores[order], return_inverse=True)[1]
    first = sets.first[order]
    right, pairs = np.zeros(len(order)), np.zeros(len(order))
    leaving = np.argsort(first, kind="stable")
    concordant, tied, total = _count_pairs(
        sets.last[order], first, leaving, sets.event[order], ranks, weights, as_event, right, pairs
    )
    # Weights that were added and taken away again can leave rounding dust in place of zero.
    if total <= 1e-14 * as_event.sum() * weights.max():
        return Concordance(np.nan, np.nan, 0.0, 0.0, 0.0)
    c = (concordant + tied / 2) / total
    influence = (right - c * pairs) / total
    if clusters is not None:
        influence = np.bincount(clusters[order], influence).astype(np.float64, copy=False)
    return Concordance(c, float(np.linalg.norm(influence)), concordant, total - concordant - tied, tied)


def _as_survival(outcome: Outcome) -> Survival:
    if isinstance(outcome, Classes):
        return Survival(np.zeros(len(outcome)), outcome.target)
    if isinstance(outcome, Numbers):
        return Survival(-outcome.values, np.ones(len(outcome), np.bool_))
    return outcome
