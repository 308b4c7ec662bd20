"""The objective of synchronized selection, and the hill climber that lowers it.

Signatures are an array of data sets x size. Each entry is a candidate's rank, from 0, and rows ascend.
"""

from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.ontology.kernels import TOLERANCE, best_swap
from outlive_workers.ontology.wang import SetMeasure, set_similarities


@dataclass(frozen=True)
class Goal:
    size: int
    candidates: int  # divides the ranks, even where a data set has fewer
    rank_weight: float
    measure: SetMeasure
    expected: Floats  # data sets x data sets


@dataclass(frozen=True)
class Problem:
    goal: Goal
    # Between the candidates of all data sets. Those of d, best first, run from bounds[d] to bounds[d + 1].
    similarity: Floats
    bounds: Ints

    @property
    def sets(self) -> int:
        return len(self.bounds) - 1

    @property
    def rank_cost(self) -> float:
        """What the objective gains when one gene's rank is worse by one."""
        return self.goal.rank_weight / (self.sets * self.goal.size * self.goal.candidates)

    def top(self) -> Ints:
        return np.tile(np.arange(self.goal.size), (self.sets, 1))

    def pairs(self, signatures: Ints) -> Floats:
        """The similarity of each pair of signatures, in the order of `np.triu_indices`."""
        members = list(signatures + self.bounds[:-1, None])
        return set_similarities(self.similarity, members, self.goal.measure)[np.triu_indices(self.sets, 1)]

    def objective(self, signatures: Ints, pairs: Floats | None = None) -> float:
        """`pairs` are their similarities, if the caller has them."""
        pairs = self.pairs(signatures) if pairs is None else pairs
        gaps = self.goal.expected[np.triu_indices(self.sets, 1)] - pairs
        return float(np.abs(gaps).mean() + self.rank_cost * (signatures + 1).sum())


def climb(problem: Problem, start: Ints) -> list[Ints]:
    """The signatures at the start and after each swap, until no swap helps."""
    path, goal = [start], problem.goal
    while True:
        changed, place, incoming = best_swap(
            problem.similarity,
            problem.bounds,
            path[-1],
            goal.expected,
            problem.rank_cost,
            goal.measure == "rmax",
        )
        if changed < 0:
            return path
        path.append(path[-1].copy())
        path[-1][changed, place] = incoming
        path[-1][changed].sort()


def best_climb(problem: Problem, restarts: int, seed: int) -> tuple[list[Ints], list[float]]:
    """The best of the climbs from the top genes and from random ones, and the objective that each reached."""
    rng, best = np.random.default_rng(seed), climb(problem, problem.top())
    reached = [problem.objective(best[-1])]
    for _ in range(restarts):
        drawn = [rng.choice(count, problem.goal.size, replace=False) for count in np.diff(problem.bounds)]
        path = climb(problem, np.sort(drawn, axis=1))
        objective = problem.objective(path[-1])
        if objective < min(reached) - TOLERANCE:
            best = path
        reached.append(objective)
    return best, reached
