"""The loops of Wang's measure, the information gain and the hill climber."""

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.kernel import IntMatrix, IntVector, Matrix, OutMatrix, OutVector, Vector, kernel

# A swap must lower the objective by more than this, and beat an earlier one by as much.
TOLERANCE = 1e-12


@kernel
def find_ancestors(
    starts: IntVector, parents: IntVector, weights: Vector, terms: IntVector, room: int
) -> tuple[Ints, Ints, Floats]:
    """Per term, itself and its ancestors, each with the largest product of the weights on a path to it.

    The graph and the answer are compressed rows. The last bound is -1 if they need more than `room`.
    """
    count = len(starts) - 1
    bounds, found, values = np.zeros(len(terms) + 1, np.int64), np.empty(room, np.int64), np.empty(room)
    value, queue, queued = np.zeros(count), np.empty(count, np.int64), np.zeros(count, np.bool_)
    filled = 0
    for k in range(len(terms)):
        if filled + count > room:
            bounds[len(terms)] = -1
            break
        found[filled] = queue[0] = terms[k]
        value[terms[k]] = 1.0
        filled, head, tail = filled + 1, 0, 1
        while head < tail:
            node = queue[head % count]
            queued[node] = False
            head += 1
            for edge in range(starts[node], starts[node + 1]):
                parent, offered = parents[edge], value[node] * weights[edge]
                if offered > value[parent]:
                    if value[parent] == 0:
                        found[filled] = parent
                        filled += 1
                    value[parent] = offered
                    if not queued[parent]:
                        queue[tail % count], queued[parent] = parent, True
                        tail += 1
        for at in range(bounds[k], filled):
            values[at], value[found[at]] = value[found[at]], 0.0
        bounds[k + 1] = filled
    return bounds, found[:filled], values[:filled]


@kernel
def add_matches(
    bounds: IntVector,
    ancestors: IntVector,
    values: Vector,
    totals: Vector,
    gene_bounds: IntVector,
    gene_terms: IntVector,
    term_bounds: IntVector,
    term_genes: IntVector,
    best_only: bool,
    dense: OutMatrix,
    out: OutMatrix,
) -> None:
    """Adds to out[h, g], for each term of h, its best (or summed) similarity to the terms of g.

    The matrix of terms is never held whole: it is made and used up in strips as wide as `dense`, which
    is zero and has a row per ancestor.
    """
    terms, genes, width = len(totals), len(out), dense.shape[1]
    strip, match, by_term = np.empty((terms, width)), np.empty((1, width)), np.empty((width, genes))
    reached, own_totals = np.full(len(dense), -1), np.ones(width)
    for low in range(0, terms, width):
        lanes = min(width, terms - low)
        for w in range(lanes):
            own_totals[w] = totals[low + w]
            for at in range(bounds[low + w], bounds[low + w + 1]):
                dense[ancestors[at], w], reached[ancestors[at]] = values[at], low
        for a in range(terms):
            for w in range(width):
                strip[a, w] = 0.0
            for at in range(bounds[a], bounds[a + 1]):
                ancestor, value = ancestors[at], values[at]
                if reached[ancestor] == low:
                    for w in range(width):
                        other = dense[ancestor, w]
                        strip[a, w] += other + value if other > 0 else 0.0
            total = totals[a]
            for w in range(width):
                strip[a, w] /= total + own_totals[w]
        for g in range(genes):
            for w in range(width):
                match[0, w] = 0.0
            for at in range(gene_bounds[g], gene_bounds[g + 1]):
                a = gene_terms[at]
                for w in range(width):
                    so_far, other = match[0, w], strip[a, w]
                    match[0, w] = (other if other > so_far else so_far) if best_only else so_far + other
            for w in range(lanes):
                by_term[w, g] = match[0, w]
        for w in range(lanes):
            for at in range(term_bounds[low + w], term_bounds[low + w + 1]):
                h = term_genes[at]
                for g in range(genes):
                    out[h, g] += by_term[w, g]
            for at in range(bounds[low + w], bounds[low + w + 1]):
                dense[ancestors[at], w] = 0.0


@kernel
def best_cuts(first: Matrix, second: Matrix, x_log_x: Vector, out: OutVector) -> None:
    """Per gene, the largest fall of n times the entropy at a cut.

    Its values in each class are a sorted row, with the missing ones last.
    """
    for j in range(len(out)):
        m, n = first.shape[1], second.shape[1]
        while m > 0 and np.isnan(first[j, m - 1]):
            m -= 1
        while n > 0 and np.isnan(second[j, n - 1]):
            n -= 1
        whole = least = x_log_x[m + n] - x_log_x[m] - x_log_x[n]
        a = b = 0
        # Once a class is used up, a later cut only mixes the pure side's samples into the other.
        while a < m and b < n:
            value = min(first[j, a], second[j, b])
            while a < m and first[j, a] == value:
                a += 1
            while b < n and second[j, b] == value:
                b += 1
            left = x_log_x[a + b] - x_log_x[a] - x_log_x[b]
            least = min(least, left + x_log_x[m + n - a - b] - x_log_x[m - a] - x_log_x[n - b])
        out[j] = whole - least


@kernel
def best_swap(
    similarity: Matrix, bounds: IntVector, chosen: IntMatrix, expected: Matrix, rank_cost: float, rmax: bool
) -> tuple[int, int, int]:
    """The data set, the place in its signature and the incoming candidate of the best swap; -1 for none."""
    sets, size = chosen.shape
    pair_weight, scale = 2 / (sets * (sets - 1)), 0.5 / size if rmax else 1 / size**2
    best, found = 0.0, (-1, -1, -1)
    for d in range(sets):
        low, count = bounds[d], bounds[d + 1] - bounds[d]
        change, orphaned = np.zeros((size, count)), np.zeros((size, count))
        for e in range(sets):
            if e == d:
                continue
            # Per candidate: its own match with e's signature, and that signature's match once it is added.
            own, theirs, held = np.zeros(count), np.zeros(count), 0.0
            for y in range(size):
                row = similarity[bounds[e] + chosen[e, y], low : low + count]
                if not rmax:
                    for g in range(count):
                        own[g] += row[g]
                    continue
                top, runner_up, holder = 0.0, 0.0, 0
                for i in range(size):
                    value = row[chosen[d, i]]
                    if value > top:
                        top, runner_up, holder = value, top, i
                    elif value > runner_up:
                        runner_up = value
                held += top
                for g in range(count):
                    value, so_far = row[g], own[g]
                    own[g] = value if value > so_far else so_far
                    kept = value if value > top else top
                    theirs[g] += kept
                    orphaned[holder, g] += (value if value > runner_up else runner_up) - kept
            total, goal = 0.0, expected[d, e]
            for i in range(size):
                total += own[chosen[d, i]]
            gap = abs(goal - scale * (total + held))
            for i in range(size):
                rest = total - own[chosen[d, i]]
                for g in range(count):
                    change[i, g] += abs(goal - scale * (rest + own[g] + theirs[g] + orphaned[i, g])) - gap
                    orphaned[i, g] = 0.0
        taken = np.zeros(count, np.bool_)
        for i in range(size):
            taken[chosen[d, i]] = True
        for i in range(size):
            leaving = chosen[d, i]
            for g in range(count):
                value = pair_weight * change[i, g] + rank_cost * (g - leaving)
                if value < best - TOLERANCE and not taken[g]:
                    best, found = value, (d, i, g)
    return found
