import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outlive_workers.patterns.search import Search, search_patterns
from tests.support.patterns import by_definition, reference_patterns, subsets

quick = settings(max_examples=150, deadline=None, derandomize=True)
seeds, deltas = st.integers(0, 2**32 - 1), st.sampled_from([0, 0.1, 0.2, 0.35, 0.5, 1])


def listed(found):
    return [(one.samples.tolist(), one.genes.tolist()) for one in found.patterns()]


@pytest.mark.parametrize("name", ["planted", "sliding-windows", "ties"])
def test_reference_cases(name):
    case = reference_patterns(name)
    search = Search(case["delta"], case["min_genes"], case["min_support"])
    found = search_patterns(np.array(case["normalized"]).T, search)
    assert listed(found) == [(one["samples"], one["genes"]) for one in case["patterns"]]
    assert (found.complete_to, found.out_of_budget) == (case["min_support"], False)


@quick
@given(
    seeds, st.integers(1, 8), st.integers(1, 12), deltas, st.integers(1, 4), st.integers(1, 3), st.booleans()
)
def test_it_agrees_with_brute_force(seed, n, n_genes, delta, min_support, min_genes, ties):
    values = np.random.default_rng(seed).random((n, n_genes)).round(1 if ties else 9)
    every = [one for one in by_definition(values, delta, subsets(range(n))) if len(one[1]) >= min_genes]
    by_support = search_patterns(values, Search(delta, min_genes, min_support))
    assert listed(by_support) == [one for one in every if len(one[0]) >= min_support]
    by_count = search_patterns(values, Search(delta, min_genes, max_patterns=5))
    assert listed(by_count) == [one for one in every if len(one[0]) >= 3][:5]


@settings(quick, max_examples=40)
@given(seeds, st.sampled_from([63, 64, 65, 128, 150]), deltas)
def test_brute_force_over_copies_of_a_few_samples_beyond_one_word(seed, n, delta):
    """A maximal pattern holds all copies of a sample or none, so the subsets of the originals suffice."""
    rng = np.random.default_rng(seed)
    original = rng.permutation(np.arange(n) % 7)
    values = rng.random((7, 10)).round(1)[original]
    sets = [np.flatnonzero(np.isin(original, some)).tolist() for some in subsets(range(7))]
    assert listed(search_patterns(values, Search(delta, 1, 1))) == by_definition(values, delta, sets)


@settings(quick, max_examples=6)
@given(seeds, st.sampled_from([66, 70, 130]))
def test_brute_force_over_boxes_of_distinct_samples_beyond_one_word(seed, n):
    """A maximal pattern is all the samples in a box whose lower sides are values of its genes."""
    values = np.random.default_rng(seed).random((n, 3))
    sets = {frozenset(range(n))}
    for gene in values.T:
        sides = {frozenset(np.flatnonzero((gene >= low) & (gene - low <= 0.15)).tolist()) for low in gene}
        sets |= {common for some in sets for side in sides if len(common := some & side) >= 2}
    assert listed(search_patterns(values, Search(0.15, 1, 2))) == by_definition(values, 0.15, sets)


def test_many_windows_and_many_patterns_in_one_level():
    """More windows than one block of the scan, and more sets than the first table holds."""
    values = np.random.default_rng(1).random((13, 300))
    expected = by_definition(values, 0.4, subsets(range(13)))
    assert np.bincount([len(samples) for samples, _ in expected]).max() > 1024
    assert listed(search_patterns(values, Search(0.4, 1, 1))) == expected


@pytest.mark.parametrize("budget", [10, 300, 3000])
def test_a_search_out_of_budget_returns_whole_levels(budget):
    values = np.random.default_rng(2).random((22, 200))
    found = search_patterns(values, Search(0.2, 1, 2, budget=budget))
    assert found.out_of_budget
    assert 0 < len(listed(found)) <= budget
    assert listed(found) == listed(search_patterns(values, Search(0.2, 1, found.complete_to)))


def test_an_explosive_search_ends():
    found = search_patterns(np.random.default_rng(3).random((300, 3000)), Search(0.3, 2, 3))
    assert found.out_of_budget
    assert 90 < found.complete_to < 300
