import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import chdtri

from outlive_workers.stats.inference_trees import LEAF, Growth, bootstrap_counts, grow, logrank_scores
from outlive_workers.stats.outcomes import Survival
from tests.support.signatures import reference, reference_data, simulate

SIGNS_Z = 1.2815515655


def one_tree(x, outcome, growth, counts=None):
    counts = np.ones(len(x), np.int64) if counts is None else counts
    return grow(x, outcome, counts[None], growth, seed=0)


@pytest.mark.parametrize("name", ["breast", "dlbcl"])
@pytest.mark.parametrize("which", [0, 1])
def test_trees_match_party(name, which):
    data, whole = reference_data(name), reference(f"ctree_cforest_{name}")
    x, expected = (
        data.genes[:, [data.gene_names.index(gene) for gene in whole["genes"]]],
        whole["trees"][which],
    )
    assert_allclose(logrank_scores(data.outcome), whole["logrank_scores"], rtol=1e-8, atol=1e-8)
    # party's default, (1 - p)^20 > 0.95, is a limit on z as well.
    quadratic = expected["parameters"]["teststat"] == "quad"
    min_z = np.sqrt(chdtri(1, 1 - 0.95 ** (1 / 20))) if quadratic else SIGNS_Z
    trees = one_tree(x, data.outcome, Growth(20, min_z, 20, 7))

    nodes = expected["nodes"]
    splits, leaves = ([node for node in nodes if node["terminal"] == kind] for kind in (False, True))
    assert [None if k == LEAF else whole["genes"][k] for k in trees.columns] == [n.get("gene") for n in nodes]
    assert trees.cuts.tolist() == [node["cut"] for node in splits]
    assert trees.leaf_sizes.tolist() == [node["n"] for node in leaves]
    leaf_of_member = np.repeat([node["node"] for node in leaves], trees.leaf_sizes)
    assert leaf_of_member[np.argsort(trees.members)].tolist() == expected["leaf_of_sample"]
    power = 2 if quadratic else 1
    assert_allclose(trees.z**power, [max(node["gene_statistics"]) for node in splits], rtol=1e-8)
    alone = [one_tree(x[:, [k]], data.outcome, Growth(1, 0, 20, 7)).z[0] for k in range(20)]
    assert_allclose(np.power(alone, power), nodes[0]["gene_statistics"], rtol=1e-8)


def test_logrank_scores_by_hand():
    outcome = Survival(np.array([2.0, 0, 2, 5]), np.array([True, True, False, True]))
    assert_allclose(logrank_scores(outcome), [1 / 4 + 1 / 3 - 1, 1 / 4 - 1, 1 / 4 + 1 / 3, 1 / 4 + 1 / 3])


# Four early deaths and four survivors: scores of -1/2 and 1/2.
HALVES = Survival(np.repeat([1.0, 2.0], 4), np.repeat([True, False], 4))


def test_split_by_hand():
    trees = one_tree(np.repeat([[3e-9], [5e-9]], 4, axis=0), HALVES, Growth(1, 0, 2, 1))
    # A perfect correlation gives z = sqrt(n - 1) in any unit, and the cut is an observed value.
    assert_allclose(trees.z, [np.sqrt(7)])
    assert (trees.columns.tolist(), trees.cuts.tolist()) == ([0, LEAF, LEAF], [3e-9])


def test_second_best_column_is_used_if_the_best_has_no_admissible_cut():
    x = np.array([[0, 0, 0, 1, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]], float).T
    assert one_tree(x, HALVES, Growth(2, 0, 8, 3)).columns[0] == 0
    assert one_tree(x, HALVES, Growth(2, 0, 8, 4)).columns[0] == 1


@pytest.mark.parametrize(("x", "cut"), [([0, 0, 0, 1, 1, 2, 2, 2], 0), ([2, 2, 2, 1, 1, 0, 0, 0], 1)])
def test_tied_cuts_go_to_the_value_of_the_earliest_sample(x, cut):
    assert one_tree(np.array(x, float)[:, None], HALVES, Growth(1, 0, 8, 2)).cuts.tolist() == [cut]


@given(seed=st.integers(0, 999), n=st.integers(30, 140), min_leaf=st.integers(1, 9))
def test_counts_act_as_weights_and_the_root_takes_the_best_cut(seed, n, min_leaf):
    genes, outcome = simulate(n, 3, seed, ties=True)
    x, counts = genes.round(1), bootstrap_counts(n, 1, np.random.default_rng(seed))[0]
    trees = one_tree(x, outcome, Growth(3, 0, 20, min_leaf), counts)
    assert np.bincount(trees.members, minlength=n).tolist() == counts.tolist()
    assert trees.leaf_sizes.min() >= min_leaf

    drawn, scores = x[trees.members], logrank_scores(outcome)[trees.members]

    def z(values):
        return abs(np.corrcoef(values, scores)[0, 1]) * np.sqrt(n - 1)

    best = drawn[:, trees.columns[0]]
    assert z(best) == pytest.approx(max(map(z, drawn.T))) == pytest.approx(trees.z[0])
    least = max(min_leaf, 0.01 * n + 1)
    admissible = [cut for cut in np.unique(best) if least <= (best <= cut).sum() <= n - least]
    assert z(best <= trees.cuts[0]) == pytest.approx(max(z(best <= cut) for cut in admissible))


def test_importance_of_a_perfect_split():
    """Shuffling sends half of the rows to the wrong leaf, for an error of twice the variance."""
    outcome = HALVES.take(np.tile([0, 7], 50))
    x = np.column_stack([np.tile([0.0, 1.0], 50), np.random.default_rng(0).normal(size=100)])
    trees = grow(x, outcome, bootstrap_counts(100, 400, np.random.default_rng(1)), Growth(2, 0, 20, 7), 1)
    assert trees.importance[0] == pytest.approx(2, abs=0.1)
    assert trees.importance[1] == 0
