import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy

from outlive_workers.stats.clustering import cluster, cut, leaf_order, unit_rows


@pytest.mark.parametrize(
    ("distance", "linkage"), [("correlation", "complete"), ("correlation", "average"), ("euclidean", "ward")]
)
def test_tree_matches_scipys_own_distances(distance, linkage):
    rows = np.random.default_rng(0).normal(1000, size=(600, 12))
    assert_allclose(cluster(rows, distance, linkage), hierarchy.linkage(rows, linkage, distance), atol=1e-9)


def test_clusters_are_numbered_by_their_first_row_and_a_merge_at_the_cut_counts():
    tree = cluster(np.array([[10.0], [0], [22], [1], [12]]), "euclidean")
    assert cut(tree, 2).tolist() == [0, 1, 2, 1, 0]
    assert cut(tree, 1.9).tolist() == [0, 1, 2, 1, 3]


def test_a_constant_row_correlates_with_nothing():
    rows = np.array([[0.1, 0.1, 0.1], [1, 2, 3], [2, 4, 6]])
    assert not unit_rows(rows)[0].any()
    assert_allclose(cluster(rows)[:, 2], [0, 1], atol=1e-12)


def test_one_row():
    tree = cluster(np.ones((1, 3)))
    assert cut(tree, 1).tolist() == leaf_order(tree).tolist() == [0]


@given(seed=st.integers(0, 999), least=st.floats(0, 1))
def test_all_pairs_of_a_cluster_correlate_enough(seed, least):
    rows = np.random.default_rng(seed).normal(size=(25, 5))
    labels = cut(cluster(rows), 1 - least)
    assert np.corrcoef(rows)[labels[:, None] == labels].min() >= least - 1e-12
