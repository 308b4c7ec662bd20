"""One-gene Cox models with Efron's ties, a block of genes at a time, with the genes in the innermost loop."""

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.kernel import BoolVector, IntVector, Matrix, OutMatrix, inner, kernel
from outlive_workers.stats.vector_math import LOG_2, exp, split

BLOCK = 64
# The stopping rule of R's coxph, so that even its last digits are matched.
TOLERANCE = 1e-9
MOST_ITERATIONS = 200
LARGEST_SCORE = 600.0

# A block's running sums lie in one flat array, at fixed offsets: the compiler then sees that none overlap.
# Of w, wx and wx² over the risk set, and over the events at the current time:
_S0, _S1, _S2, _E0, _E1, _E2 = (k * BLOCK for k in range(6))
_DEATHS, _BETA, _EVENT_SUM, _MEANS, _INFORMATION, _PRODUCT, _POWER = (k * BLOCK for k in range(6, 13))
_RISK, _REMOVED, _SIZE = (k * BLOCK for k in range(13, 16))


@inner(reorder=True)
def _load(genes: Floats, order: Ints, begin: int, x: Floats, known: Floats) -> Floats:
    """Copy a block in time order, centred and divided by each gene's range, which is returned."""
    width = min(BLOCK, genes.shape[1] - begin)
    total, count = np.zeros(BLOCK), np.zeros(BLOCK)
    low, high = np.full(BLOCK, np.inf), np.full(BLOCK, -np.inf)
    for i in range(len(order)):
        row = genes[order[i], begin : begin + width]
        for j in range(width):
            x[i, j] = row[j]
        for j in range(BLOCK):
            value = x[i, j]
            present = value == value
            total[j] += value if present else 0.0
            count[j] += 1.0 if present else 0.0
            low[j], high[j] = np.fmin(low[j], value), np.fmax(high[j], value)
    shrink = np.zeros(BLOCK)
    for j in range(BLOCK):
        total[j] /= max(count[j], 1.0)
        high[j] -= low[j]
        if j < width and high[j] > 0:
            shrink[j] = 1 / high[j]
    for i in range(len(order)):
        for j in range(BLOCK):
            value = x[i, j]
            known[i, j] = 1.0 if value == value else 0.0
            x[i, j] = (value - total[j]) * shrink[j] if value == value else 0.0
    return high


@inner(reorder=True)
def _add_row(sums: Floats, x: Floats, known: Floats, sign: float, died: float) -> None:
    for j in range(BLOCK):
        sums[_RISK + j] = exp(min(max(sums[_BETA + j] * x[j], -LARGEST_SCORE), LARGEST_SCORE))
    for j in range(BLOCK):
        value, w = x[j], sign * known[j] * sums[_RISK + j]
        sums[_RISK + j] = w
        sums[_S0 + j] += w
        sums[_S1 + j] += w * value
        sums[_S2 + j] += w * value * value
    # Inside a loop these conditions would become masked stores, which are slow without AVX-512.
    if sign < 0:
        for j in range(BLOCK):
            sums[_REMOVED + j] -= sums[_RISK + j]
    if died:
        for j in range(BLOCK):
            value, w = x[j], sums[_RISK + j]
            sums[_E0 + j] += w
            sums[_E1 + j] += w * value
            sums[_E2 + j] += w * value * value
            sums[_DEATHS + j] += known[j]
            sums[_EVENT_SUM + j] += value


@inner(reorder=True)
def _close_time(sums: Floats, deaths: int) -> None:
    """Add the terms of the events at one time. A gene with missing values may have fewer of them."""
    for k in range(deaths):
        for j in range(BLOCK):
            counts = k < sums[_DEATHS + j]
            share = k / sums[_DEATHS + j] if k > 0 and counts else 0.0
            total = max(sums[_S0 + j] - share * sums[_E0 + j], 1e-300) if counts else 1.0
            inverse = 1 / total if counts else 0.0
            mean = (sums[_S1 + j] - share * sums[_E1 + j]) * inverse
            sums[_MEANS + j] += mean
            sums[_INFORMATION + j] += (sums[_S2 + j] - share * sums[_E2 + j]) * inverse - mean * mean
            sums[_PRODUCT + j], power = split(sums[_PRODUCT + j] * total)
            sums[_POWER + j] += power
    for j in range(_E0, _BETA):
        sums[j] = 0.0


@inner()
def _cancelled(sums: Floats) -> bool:
    """Whether taking out late entrants has cost some gene's sums too many digits."""
    count = 0
    for j in range(BLOCK):
        count += sums[_REMOVED + j] > 1e4 * sums[_S0 + j]
    return count > 0


@inner()
def _evaluate(
    x: Floats, known: Floats, first: Ints, last: Ints, event: Bools, entries: Ints, beta: Floats
) -> Floats:
    """Walk from the last time to the first."""
    sums = np.zeros(_SIZE)
    for j in range(BLOCK):
        sums[_BETA + j], sums[_PRODUCT + j] = beta[j], 1.0
    deaths, entry = 0, len(entries) - 1
    for i in range(len(last) - 1, -1, -1):
        _add_row(sums, x[i], known[i], 1.0, 1.0 if event[i] else 0.0)
        deaths += event[i]
        if deaths and (i == 0 or last[i - 1] != last[i]):
            while first[entries[entry]] > last[i]:
                _add_row(sums, x[entries[entry]], known[entries[entry]], -1.0, 0.0)
                entry -= 1
            if entry < len(entries) - 1 and _cancelled(sums):
                sums[:_E0] = sums[_REMOVED:] = 0.0
                for k in range(i, len(last)):
                    if first[k] <= last[i]:
                        _add_row(sums, x[k], known[k], 1.0, 0.0)
            _close_time(sums, deaths)
            deaths = 0
    return sums


@inner()
def _overflows(x: Floats, gene: int, beta: float) -> bool:
    if abs(beta) > LARGEST_SCORE:
        for i in range(len(x)):
            if beta * x[i, gene] > LARGEST_SCORE:
                return True
    return False


@kernel
def fit_genes(
    genes: Matrix,
    order: IntVector,
    first: IntVector,
    last: IntVector,
    event: BoolVector,
    entries: IntVector,
    out: OutMatrix,
) -> None:
    """Write each gene's coefficient and standard error to a row of `out`, which starts as NaN.

    `first`, `last` and `event` are in `order`, and `entries` sorts `first`. A gene without information is
    left alone, and one whose estimate is not finite gets an infinite standard error.
    """
    x, known = np.zeros((len(order), BLOCK)), np.zeros((len(order), BLOCK))
    for begin in range(0, genes.shape[1], BLOCK):
        ranges = _load(genes, order, begin, x, known)
        beta, accepted, best = np.zeros(BLOCK), np.zeros(BLOCK), np.full(BLOCK, -np.inf)
        halvings, done = np.zeros(BLOCK), np.zeros(BLOCK, np.bool_)
        running = width = min(BLOCK, genes.shape[1] - begin)
        for iteration in range(MOST_ITERATIONS + 1):
            sums = _evaluate(x, known, first, last, event, entries, beta)
            for j in range(width):
                if done[j]:
                    continue
                information = sums[_INFORMATION + j]
                step = (sums[_EVENT_SUM + j] - sums[_MEANS + j]) / information
                loglik = (
                    beta[j] * sums[_EVENT_SUM + j] - np.log(sums[_PRODUCT + j]) - LOG_2 * sums[_POWER + j]
                )
                if _overflows(x, j, beta[j]):
                    loglik = -np.inf
                settled = abs(1 - best[j] / loglik) <= TOLERANCE and not halvings[j]
                if iteration == 0 and not information > 1e-14 * len(order):
                    done[j] = True
                elif settled or iteration == MOST_ITERATIONS:
                    done[j] = True
                    # On a likelihood that rises for ever, steps stay longer than one over the range.
                    finite = information * (1 + beta[j] ** 2) > 1e-9 and abs(step) < 0.1
                    out[begin + j, 0] = beta[j] / ranges[j]
                    out[begin + j, 1] = 1 / (np.sqrt(information) * ranges[j]) if finite else np.inf
                elif loglik >= best[j] and np.isfinite(step):
                    best[j], accepted[j], halvings[j] = loglik, beta[j], 0
                    beta[j] += step
                else:
                    halvings[j] += 1
                    beta[j] = (beta[j] + halvings[j] * accepted[j]) / (halvings[j] + 1)
                running -= done[j]
            if not running:
                break
