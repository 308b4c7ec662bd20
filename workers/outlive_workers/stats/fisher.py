"""Fisher's exact test for r x c tables. SciPy's is random beyond 2 x 2, even where R's is exact.

Given its margins, a table's log probability is a constant plus its *weight*, the sum of -log(cell!).
"""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.chi_square import SMALLEST_P
from outlive_workers.stats.odds_ratios import first_cell_weights

# Tables this close to the observed one in log probability count as no likelier, as in R.
SLACK = 1e-7
MOST_PARTIAL_TABLES = 3_000_000
MOST_NODES = 50_000


@dataclass(frozen=True)
class Fisher:
    p: float
    # The number of random tables behind `p`; 0 if it is exact.
    simulated: int = 0


class _TooLargeError(Exception):
    pass


class _Half(NamedTuple):
    """The ways to fill some columns, sorted, with those of one node and weight merged."""

    nodes: Ints  # the row totals used, as the digits of one number
    weights: Floats
    log_mass: Floats


def fisher_test(counts: Ints, seed: int) -> Fisher:
    """Two-sided, for a table of at least 2 x 2 without empty rows or columns."""
    if counts.shape == (2, 2):
        shifts, logs = first_cell_weights(counts)
        return Fisher(_share(logs, logs[logs <= logs[shifts == 0] + SLACK]))
    counts = counts if counts.shape[0] <= counts.shape[1] else counts.T
    try:
        return Fisher(_enumerate(counts))
    except _TooLargeError:
        return _simulate(counts, seed)


def one_sided_fisher(counts: Ints) -> tuple[float, float]:
    """For a 2 x 2 table: against an odds ratio below 1, and above it."""
    shifts, logs = first_cell_weights(counts)
    return _share(logs, logs[shifts <= 0]), _share(logs, logs[shifts >= 0])


def _share(logs: Floats, part: Floats) -> float:
    top = logs.max()
    return float(np.clip(np.exp(part - top).sum() / np.exp(logs - top).sum(), SMALLEST_P, 1))


def _weight(cells: Ints) -> float:
    return -float(gammaln(cells + 1).sum())


def _columns(total: int, limits: Ints) -> Ints:
    """Every column with this total whose cells are within the limits."""
    columns, left = np.zeros((1, 0), np.int64), np.array([total])
    for row, limit in enumerate(limits):
        low = np.maximum(left - limits[row + 1 :].sum(), 0)
        choices = np.minimum(left, limit) - low + 1
        if choices.sum() * len(limits) > MOST_PARTIAL_TABLES:
            raise _TooLargeError
        parent = np.repeat(np.arange(len(left)), choices)
        cell = low[parent] + np.arange(len(parent)) - (np.cumsum(choices) - choices)[parent]
        columns, left = np.column_stack([columns[parent], cell]), left[parent] - cell
    return columns


def _fill(totals: Ints, limits: Ints, places: Ints) -> _Half:
    half = _Half(np.zeros(1, np.int64), np.zeros(1), np.zeros(1))
    work = 0
    for total in totals.tolist():
        columns = _columns(total, limits)
        work += len(columns) * len(half.nodes)
        if work > MOST_PARTIAL_TABLES:
            raise _TooLargeError
        fits = np.ones((len(half.nodes), len(columns)), np.bool_)
        for cells, limit, place in zip(columns.T, limits, places, strict=True):
            fits &= (limit - half.nodes // place % (limit + 1))[:, None] >= cells
        old, new = np.nonzero(fits)
        added = -gammaln(columns + 1).sum(axis=1)[new]
        nodes, weights = half.nodes[old] + (columns @ places)[new], half.weights[old] + added
        order = np.argsort(weights)
        order = order[np.argsort(nodes[order], kind="stable")]
        nodes, weights, log_mass = nodes[order], weights[order], (half.log_mass[old] + added)[order]
        firsts = np.flatnonzero(np.append(True, (np.diff(nodes) > 0) | (np.diff(weights) > 1e-10)))
        half = _Half(nodes[firsts], weights[firsts], np.logaddexp.reduceat(log_mass, firsts))
    return half


def _enumerate(counts: Ints) -> float:
    """Fills each half of the columns in every way, then joins the halves whose row totals add up."""
    limits, totals = counts.sum(axis=1), np.sort(counts.sum(axis=0))[::-1]
    if prod((limits + 1).tolist()) >= 2**62:
        raise _TooLargeError
    places = np.cumprod(np.append(1, limits[:-1] + 1))
    # Dealt as left, right, right, left, ..., which balances the work.
    goes_left = (np.arange(len(totals)) + 1) % 4 < 2
    left, right = _fill(totals[goes_left], limits, places), _fill(totals[~goes_left], limits, places)
    nodes, firsts = np.unique(left.nodes, return_index=True)
    if len(nodes) > MOST_NODES:
        raise _TooLargeError
    partners = limits @ places - nodes
    lows, highs = np.searchsorted(right.nodes, partners), np.searchsorted(right.nodes, partners, "right")
    room = _weight(counts) + SLACK - left.weights
    joined = np.empty(len(room))
    for first, last, low, high in zip(firsts, [*firsts[1:], len(room)], lows, highs, strict=True):
        tails = np.logaddexp.accumulate(np.append(-np.inf, right.log_mass[low:high]))
        joined[first:last] = tails[np.searchsorted(right.weights[low:high], room[first:last], "right")]
    constant = _weight(counts.sum(keepdims=True)) - _weight(limits) - _weight(totals)
    return float(np.clip(np.exp(left.log_mass + joined + constant).sum(), SMALLEST_P, 1))


def _simulate(counts: Ints, seed: int) -> Fisher:
    draws = 100_000 if counts.size <= 50 else 10_000
    rng = np.random.default_rng(seed)
    unplaced = np.repeat(counts.sum(axis=1)[:, None], draws, axis=1)
    log_factorials = gammaln(np.arange(counts.sum(axis=0).max() + 1) + 1)
    weights = np.zeros(draws)
    for total in counts.sum(axis=0):
        wanted, below = np.full(draws, total), unplaced.sum(axis=0)
        for row in unplaced:
            below -= row
            cells = rng.hypergeometric(row, below, wanted)
            row -= cells
            wanted -= cells
            weights -= log_factorials[cells]
    return Fisher((1 + np.count_nonzero(weights <= _weight(counts) + SLACK)) / (1 + draws), draws)
