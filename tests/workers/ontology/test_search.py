from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outlive_workers.ontology.climber import Goal, Problem, best_climb, climb
from outlive_workers.ontology.exact import solve
from tests.support.ontology import reference

TINY = reference("selection-tiny")
CASES = TINY["cases"]


def tiny_problem(case):
    count = case["datasets"]
    genes = [TINY["genes"].index(gene) for ranking in TINY["rankings"][:count] for gene in ranking]
    expected = np.array(case["E"] or np.ones((count, count)), float)
    goal = Goal(TINY["J"], TINY["N"], case["C"], case["set_similarity"], expected)
    return Problem(goal, np.array(TINY["similarity"])[np.ix_(genes, genes)], TINY["N"] * np.arange(count + 1))


def assert_reaches(problem, signatures, expected):
    assert problem.objective(signatures) == pytest.approx(expected["objective"], abs=1e-9)
    named = [[TINY["rankings"][d][rank] for rank in ranks] for d, ranks in enumerate(signatures)]
    assert named == expected["signatures"]


@pytest.mark.parametrize("case", CASES)
def test_the_climber_follows_the_reference_and_restarts_find_the_optimum(case):
    problem = tiny_problem(case)
    path = climb(problem, problem.top())
    assert problem.objective(path[0]) == pytest.approx(case["start_objective"], abs=1e-9)
    assert len(path) - 1 == case["hill_climb"]["swaps"]
    assert_reaches(problem, path[-1], case["hill_climb"])
    assert_reaches(problem, best_climb(problem, 200, 1)[0][-1], case["optimum"])


@pytest.mark.parametrize("case", [c for c in CASES if c["set_similarity"] == "avg" and not c["E"]])
def test_the_exact_method_proves_the_reference_optimum(case):
    problem = tiny_problem(case)
    solution = solve(problem, problem.top(), 60)
    assert_reaches(problem, solution.signatures, case["optimum"])
    assert solution.optimal
    assert solution.gap == 0


def random_problem(seed, counts, size, measure, same_disease=False):
    """Similarities in tenths tie often."""
    rng = np.random.default_rng(seed)
    similarity, expected = (np.triu(rng.integers(0, 11, (n, n)) / 10, 1) for n in (sum(counts), len(counts)))
    expected = np.ones_like(expected) if same_disease else expected + expected.T
    goal = Goal(size, max(counts), rng.choice([0, 0.3]), measure, expected)
    return Problem(goal, similarity + similarity.T, np.cumsum([0, *counts]))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.integers(0, 2**32),
    st.lists(st.integers(3, 7), min_size=2, max_size=4),
    st.integers(1, 3),
    st.sampled_from(["avg", "rmax"]),
)
def test_each_swap_is_the_first_of_the_best_when_all_are_scored_from_scratch(seed, counts, size, measure):
    problem = random_problem(seed, counts, size, measure)
    path = climb(problem, problem.top())
    for now, then in zip(path, [*path[1:], path[-1]], strict=True):
        options = [now]
        for d, i in product(range(len(counts)), range(size)):
            for incoming in np.setdiff1d(range(counts[d]), now[d]):
                options.append(now.copy())
                options[-1][d, i] = incoming
        best = min(options, key=lambda option: round(problem.objective(option), 10))
        assert np.array_equal(np.sort(best), then)


@pytest.mark.parametrize("seed", range(8))
def test_the_exact_method_agrees_with_exhaustive_search_and_its_bound_holds_without_time(seed):
    problem = random_problem(seed, [6, 4, 5], 2, "avg", same_disease=True)
    every = product(*(combinations(range(count), 2) for count in (6, 4, 5)))
    optimum = min(problem.objective(np.array(signatures)) for signatures in every)
    assert solve(problem, problem.top(), 60).objective == pytest.approx(optimum, abs=1e-9)
    hurried = solve(problem, problem.top(), 1e-9)
    assert not hurried.optimal
    assert 0 <= hurried.bound <= optimum + 1e-12 <= hurried.objective + 2e-12
