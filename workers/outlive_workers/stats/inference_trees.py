"""Conditional-inference survival trees (Hothorn, Hornik and Zeileis 2006), as R's party grows them."""

from dataclasses import dataclass

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from outlive_workers.arrays import Floats, Ints
from outlive_workers.kernel import IntMatrix, Matrix, Vector, inner, kernel
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets

LEAF = -1
_NO_VARIANCE = 1e-10
_TIE = 1e-12


@dataclass(frozen=True)
class Growth:
    """A node tries the last `always` columns, and `tried` of the others drawn at random."""

    tried: int
    min_z: float
    min_split: int
    min_leaf: int
    always: int = 0


@dataclass(frozen=True)
class Trees:
    """All nodes, tree after tree, each followed by its left branch and then its right."""

    columns: Ints  # per node; LEAF for a leaf
    cuts: Floats  # per split: a value up to the cut goes left
    z: Floats  # per split: the statistic of its column
    leaf_sizes: Ints
    members: Ints  # leaf after leaf, the training rows, each as often as it was drawn
    # Per column: how much shuffling it raises a tree's squared error in the log-rank scores of the rows
    # that it did not draw, as a share of the scores' variance.
    importance: Floats


def logrank_scores(outcome: Survival) -> Floats:
    sets = risk_sets(outcome)
    return np.asarray(np.cumsum(sets.events / sets.at_risk)[sets.last] - outcome.event)


def bootstrap_counts(n: int, trees: int, rng: np.random.Generator) -> Ints:
    drawn = rng.integers(n, size=(trees, n)) + n * np.arange(trees)[:, None]
    return np.bincount(drawn.ravel(), minlength=trees * n).reshape(trees, n)


def grow(x: Floats, outcome: Survival, counts: Ints, growth: Growth, seed: int) -> Trees:
    """One tree per row of `counts`, which says how often each row of `x` was drawn."""
    values = np.ascontiguousarray(x.T)
    order = np.argsort(values, axis=1, kind="stable")
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(len(x)), axis=1)
    # Standardised, so that what counts as no variance does not depend on the unit.
    sds = values.std(axis=1, keepdims=True)
    standard = (values - values.mean(axis=1, keepdims=True)) / np.where(sds > 0, sds, 1)
    scores = logrank_scores(outcome)
    columns, cut_rows, z, sizes, members, loss = _grow(
        standard,
        order,
        ranks,
        scores,
        counts,
        min(growth.tried, len(values) - growth.always),
        growth.always,
        growth.min_z,
        growth.min_split,
        growth.min_leaf,
        seed,
    )
    splits = columns != LEAF
    importance = loss / (len(counts) * (scores.var() or 1))
    return Trees(
        columns, x[cut_rows[splits], columns[splits]], z[splits], sizes[~splits], members, importance
    )


@inner(reorder=True)
def _z(values: Floats, rows: Ints, weights: Floats, deviations: Floats, total: float, spread: float) -> float:
    """A column's standardised linear statistic. `deviations` are weighted, and add up to 0."""
    linear = first = second = 0.0
    for k in range(len(rows)):
        value = values[np.uint64(rows[k])]
        linear += deviations[k] * value
        first += weights[k] * value
        second += weights[k] * value * value
    variance = spread * (total * second - first * first) / (total - 1)
    return abs(linear) / np.sqrt(variance) if variance > _NO_VARIANCE else 0.0


@inner()
def _sort(rows: Ints, order: Ints, ranks: Ints, bits: Ints) -> None:
    """Order rows by a column without comparing any: mark their ranks, and read the marks back."""
    for row in rows:
        # Half of each word, which keeps clear of its sign.
        bits[ranks[row] >> 5] |= 1 << (ranks[row] & 31)
    k = 0
    for word in range(len(bits)):
        marks, bits[word] = bits[word], 0
        while marks:
            rows[k] = order[32 * word + trailing_zeros(marks)]
            marks &= marks - 1
            k += 1


@inner()
def _best_cut(
    values: Floats, rows: Ints, counts: Ints, scores: Floats, mean: float, total: float, min_leaf: int
) -> int:
    """How many of the sorted rows go left; 0 if no cut is admissible."""
    least = max(min_leaf, 0.01 * total + 1)
    best, best_size, best_row = -1.0, 0, 0
    weight = linear = 0.0
    earliest = rows[0]  # of the rows that share the current value
    for k in range(len(rows) - 1):
        row = rows[k]
        weight += counts[row]
        linear += counts[row] * (scores[row] - mean)
        if total - weight < least:
            break
        if values[rows[k + 1]] > values[row]:
            statistic = linear * linear / (weight * (total - weight))
            contends = weight >= least and statistic >= best * (1 - _TIE)
            if contends and (statistic > best * (1 + _TIE) or earliest < best_row):
                best, best_size, best_row = statistic, k + 1, earliest
            earliest = rows[k + 1]
    return best_size


@inner()
def _add_permutation_loss(
    x: Floats,
    scores: Floats,
    unseen: Ints,
    columns: Ints,
    cuts: Floats,
    right: Ints,
    means: Floats,
    loss: Floats,
    visitor: Ints,
) -> None:
    """For one tree. Shuffling a column can only move a row whose path meets it, from that node on."""
    shift = np.random.randint(len(unseen))  # noqa: NPY002
    visitor[:] = -1
    for k, row in enumerate(unseen):
        donor = unseen[(k + shift) % len(unseen)]
        leaf = 0
        while columns[leaf] != LEAF:
            leaf = leaf + 1 if x[columns[leaf], row] <= cuts[leaf] else right[leaf]
        error = (scores[row] - means[leaf]) ** 2
        node = 0
        while node != leaf:
            shuffled = columns[node]
            if visitor[shuffled] != row:
                visitor[shuffled], end = row, node
                while columns[end] != LEAF:
                    value = x[columns[end], donor if columns[end] == shuffled else row]
                    end = end + 1 if value <= cuts[end] else right[end]
                loss[shuffled] += ((scores[row] - means[end]) ** 2 - error) / len(unseen)
            node = node + 1 if leaf < right[node] else right[node]


@kernel
def _grow(
    x: Matrix,
    order: IntMatrix,
    ranks: IntMatrix,
    scores: Vector,
    all_counts: IntMatrix,
    tried: int,
    always: int,
    min_z: float,
    min_split: int,
    min_leaf: int,
    seed: int,
) -> tuple[Ints, Ints, Floats, Ints, Ints, Floats]:
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator, which is per thread)
    p, n = x.shape
    drawn = all_counts.sum()
    room = 2 * (drawn // min_leaf + len(all_counts))
    columns, cut_rows = np.empty(room, np.int64), np.empty(room, np.int64)
    z, sizes = np.empty(room), np.empty(room, np.int64)
    members, loss = np.empty(drawn, np.int64), np.zeros(p)
    # Per node of the current tree.
    cuts, means, right = np.empty(2 * n), np.empty(2 * n), np.empty(2 * n, np.int64)
    rows, weights, deviations = np.empty(n, np.int64), np.empty(n), np.empty(n)
    pool, visitor, bits = np.arange(p), np.empty(p, np.int64), np.zeros(n // 32 + 1, np.int64)
    waiting = np.empty((n + 1, 3), np.int64)  # a range of `rows`, and the node whose right branch it is
    node = filled = 0
    for tree in range(len(all_counts)):
        counts, root, in_bag, out_of_bag = all_counts[tree], node, 0, n
        for row in range(n):
            rows[in_bag] = rows[out_of_bag - 1] = row
            in_bag += counts[row] > 0
            out_of_bag -= counts[row] == 0
        waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, in_bag, -1
        depth = 1
        while depth:
            depth -= 1
            low, high, parent = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2]
            if parent >= 0:
                right[parent] = node - root
            here = rows[low:high]
            total = mean = spread = 0.0
            for k, row in enumerate(here):
                weights[k] = counts[row]
                total += weights[k]
                mean += weights[k] * scores[row]
            mean /= total
            columns[node], sizes[node], means[node - root] = LEAF, int(total), mean

            if total >= min_split:
                for k, row in enumerate(here):
                    deviations[k] = weights[k] * (scores[row] - mean)
                    spread += deviations[k] * (scores[row] - mean)
                best, second, best_z, second_z = LEAF, LEAF, min_z, min_z
                for k in range(tried + always):
                    if k < tried:
                        pick = k + int(np.random.random() * (p - always - k))  # noqa: NPY002
                        pool[k], pool[pick] = pool[pick], pool[k]
                    column = pool[k] if k < tried else p - always + k - tried
                    statistic = _z(x[column], here, weights, deviations, total, spread / total)
                    if statistic > best_z:
                        best, second, best_z, second_z = column, best, statistic, best_z
                    elif statistic > second_z:
                        second, second_z = column, statistic
                for column, statistic in ((best, best_z), (second, second_z)):
                    if column == LEAF:
                        break
                    _sort(here, order[column], ranks[column], bits)
                    size = _best_cut(x[column], here, counts, scores, mean, total, min_leaf)
                    if size:
                        columns[node], cut_rows[node], z[node] = column, here[size - 1], statistic
                        cuts[node - root] = x[column, here[size - 1]]
                        waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = (
                            low + size,
                            high,
                            node - root,
                        )
                        depth += 1
                        waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = low, low + size, -1
                        depth += 1
                        break
            node += 1

        # Splitting has left the rows in the order of their leaves.
        for row in rows[:in_bag]:
            for _ in range(counts[row]):
                members[filled] = row
                filled += 1
        if in_bag < n:
            _add_permutation_loss(x, scores, rows[in_bag:], columns[root:], cuts, right, means, loss, visitor)
    return columns[:node], cut_rows[:node], z[:node], sizes[:node], members, loss
