"""The exact selection for `avg` similarity and one disease: a mixed-integer programme, solved by HiGHS."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from outlive_workers.arrays import Floats, Ints
from outlive_workers.ontology.climber import Problem
from outlive_workers.ontology.kernels import TOLERANCE


@dataclass(frozen=True)
class Solution:
    signatures: Ints
    objective: float
    bound: float  # no selection has a lower objective
    optimal: bool

    @property
    def gap(self) -> float:
        return (self.objective - self.bound) / self.objective if self.objective > TOLERANCE else 0.0


def _pair_weight(problem: Problem) -> float:
    return 2 / (problem.sets * (problem.sets - 1) * problem.goal.size**2)


def _block(problem: Problem, d: int, e: int) -> Floats:
    bounds = problem.bounds
    return problem.similarity[bounds[d] : bounds[d + 1], bounds[e] : bounds[e + 1]]


def alternate(problem: Problem) -> Ints:
    """A second start. With the other signatures fixed the objective is linear, so each takes its best."""
    signatures, before = problem.top(), np.inf
    while (objective := problem.objective(signatures)) < before - TOLERANCE:
        before = objective
        for d in range(problem.sets):
            others = (e for e in range(problem.sets) if e != d)
            pull = np.sum([_block(problem, d, e)[:, signatures[e]].sum(axis=1) for e in others], axis=0)
            costs = problem.rank_cost * np.arange(len(pull)) - _pair_weight(problem) * pull
            signatures[d] = np.sort(np.argsort(costs, kind="stable")[: problem.goal.size])
    return signatures


@dataclass(frozen=True)
class _Programme:
    """Binary x per candidate, then Glover's z per pair (d, e) and candidate of d: x times its row of K x."""

    matrix: sparse.csr_array
    lower: Floats
    upper: Floats
    costs: Floats
    highest: Floats  # of each variable
    start: Floats


def _linearise(problem: Problem, start: Ints) -> _Programme:
    size, bounds, counts = problem.goal.size, problem.bounds, np.diff(problem.bounds)
    pairs = list(combinations(range(problem.sets), 2))
    x = np.zeros(bounds[-1])
    x[start + bounds[:-1, None]] = 1
    blocks = [[None] * (problem.sets + len(pairs)) for _ in range(problem.sets + 2 * len(pairs))]
    upper, highest, values = [np.full(problem.sets, float(size))], [np.ones(len(x))], [x]
    for d, count in enumerate(counts):
        blocks[d][d] = sparse.csr_array(np.ones((1, count)))
    for p, (d, e) in enumerate(pairs):
        block = _block(problem, d, e)
        ordered = np.sort(block, axis=1)
        least, most = ordered[:, :size].sum(axis=1), ordered[:, -size:].sum(axis=1)
        off, on = blocks[problem.sets + 2 * p : problem.sets + 2 * p + 2]
        off[problem.sets + p] = on[problem.sets + p] = sparse.eye_array(counts[d])
        off[d] = sparse.diags_array(-most)
        on[d], on[e] = sparse.diags_array(-least), sparse.csr_array(-block)
        upper += [np.zeros(counts[d]), -least]
        highest.append(most)
        values.append(x[bounds[d] : bounds[d + 1]] * block[:, start[e]].sum(axis=1))
    limits, first = np.concatenate(upper), np.concatenate(values)
    # In units of one pair of genes, so that no cost is as small as the solver's tolerances.
    ranks = np.concatenate([np.arange(count) + 1 for count in counts])
    costs = np.append(ranks * problem.rank_cost / _pair_weight(problem), -np.ones(len(first) - len(x)))
    lower = np.where(np.arange(len(limits)) < problem.sets, size, -np.inf)
    matrix = sparse.block_array(blocks, format="csr")
    return _Programme(matrix, lower, limits, costs, np.concatenate(highest), first)


def _loose_bound(problem: Problem) -> float:
    """Holds before the solver has one: the best ranks, and each pair's best rows with their best columns."""
    size, most = problem.goal.size, 0.0
    for d, e in combinations(range(problem.sets), 2):
        most += np.sort(np.sort(_block(problem, d, e), axis=1)[:, -size:].sum(axis=1))[-size:].sum()
    return float(1 - _pair_weight(problem) * most + problem.rank_cost * (problem.top() + 1).sum())


def solve(problem: Problem, climbed: Ints, seconds: float) -> Solution:
    """Never worse than the climber's signatures."""
    import highspy

    start = min(climbed, alternate(problem), key=problem.objective)
    programme, binaries = _linearise(problem, start), int(problem.bounds[-1])
    matrix, count = programme.matrix, len(programme.costs)
    solver = highspy.Highs()
    options = {"output_flag": False, "threads": 1, "time_limit": float(seconds), "mip_rel_gap": 0.0}
    for name, value in options.items():
        solver.setOptionValue(name, value)
    every = np.arange(count, dtype=np.int32)
    solver.addVars(count, np.zeros(count), programme.highest)
    solver.changeColsCost(count, every, programme.costs)
    solver.changeColsIntegrality(binaries, every[:binaries], np.ones(binaries, np.uint8))
    solver.addRows(
        matrix.shape[0],
        programme.lower,
        programme.upper,
        matrix.nnz,
        matrix.indptr,
        matrix.indices,
        matrix.data,
    )
    solver.setSolution(count, every, programme.start)
    solver.run()

    best, solution = start, solver.getSolution()
    if solution.value_valid:
        chosen = np.flatnonzero(np.asarray(solution.col_value[:binaries]) > 0.5)
        if len(chosen) == start.size:
            found = chosen.reshape(start.shape) - problem.bounds[:-1, None]
            best = min(start, found, key=problem.objective)
    objective = problem.objective(best)
    optimal = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    bound = max(1 + _pair_weight(problem) * solver.getInfo().mip_dual_bound, _loose_bound(problem))
    return Solution(best, objective, objective if optimal else min(bound, objective), optimal)
