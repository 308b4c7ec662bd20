"""One selection: rank each cohort's genes on some of its patients, compare the candidates, and climb."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.learners.data import Dataset
from outlive_workers.ontology.climber import Goal, Problem, best_climb
from outlive_workers.ontology.exact import Solution, solve
from outlive_workers.ontology.ranking import ClassScore, association, best_columns
from outlive_workers.ontology.wang import GeneMeasure
from outlive_workers.seeds import derive_seed


@dataclass(frozen=True)
class Member:
    """A cohort, with only the genes that have a usable term."""

    name: str
    ids: tuple[str, ...]
    data: Dataset
    genes: Ints  # per column, its gene in the annotations

    def take(self, rows: Bools) -> Member:
        return replace(self, ids=tuple(np.array(self.ids, object)[rows]), data=self.data.take(rows))

    def shuffled(self, rng: np.random.Generator) -> Member:
        """Each patient keeps their outcome, and gets another's genes."""
        _, first_rows, patients = np.unique(self.data.patients, return_index=True, return_inverse=True)
        return replace(
            self, data=replace(self.data, genes=self.data.genes[rng.permutation(first_rows)[patients]])
        )


@dataclass(frozen=True)
class Study:
    members: list[Member]
    measure: GeneMeasure
    goal: Goal
    class_score: ClassScore
    restarts: int
    seed: int
    # For the exact method; None for the climber alone.
    time_limit: float | None

    def shuffled(self, *unit: int) -> list[Member]:
        rng = np.random.default_rng(derive_seed(self.seed, *unit))
        return [member.shuffled(rng) for member in self.members]


@dataclass(frozen=True)
class Climbed:
    # Per cohort, its candidates as columns of its data, best first, and their scores.
    candidates: list[Ints]
    scores: list[Floats]
    path: list[Ints]
    reached: list[float]  # the objective at the end of each climb

    def columns(self, signatures: Ints) -> list[Ints]:
        return [candidates[ranks] for candidates, ranks in zip(self.candidates, signatures, strict=True)]


def select(study: Study, members: Sequence[Member], *unit: int) -> tuple[Problem, Climbed]:
    """Nothing but the rows of `members` is read."""
    candidates, scores = [], []
    for member in members:
        every = association(member.data.genes, member.data.outcome, study.class_score)
        candidates.append(best_columns(every, member.genes, study.goal.candidates))
        scores.append(every[candidates[-1]])
    genes = np.concatenate([member.genes[best] for member, best in zip(members, candidates, strict=True)])
    problem = Problem(study.goal, study.measure.similarity(genes), np.cumsum([0, *map(len, candidates)]))
    return problem, Climbed(
        candidates, scores, *best_climb(problem, study.restarts, derive_seed(study.seed, *unit))
    )


@dataclass(frozen=True)
class Found:
    """A selection on whole cohorts. Similarities are per pair of them."""

    climbed: Climbed
    top: Ints
    signatures: Ints
    before: Floats
    after: Floats
    objectives: tuple[float, float]  # before and after
    # At the start of the climb and after each swap.
    similarity_path: Floats
    objective_path: Floats
    solution: Solution | None


def select_whole(study: Study, shuffle: int) -> Found:
    """A unit for `map`. Shuffle 0 is the data as they are."""
    problem, climbed = select(study, study.shuffled(1, shuffle) if shuffle else study.members, 2, shuffle)
    solution = (
        solve(problem, climbed.path[-1], study.time_limit) if study.time_limit and not shuffle else None
    )
    top, signatures = problem.top(), solution.signatures if solution else climbed.path[-1]
    similarity_path = np.array([problem.pairs(step) for step in climbed.path])
    return Found(
        climbed,
        top,
        signatures,
        problem.pairs(top),
        problem.pairs(signatures),
        (problem.objective(top), problem.objective(signatures)),
        similarity_path,
        np.array([problem.objective(*step) for step in zip(climbed.path, similarity_path, strict=True)]),
        solution,
    )
