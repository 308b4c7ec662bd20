import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import entropy, ttest_ind

from outlive_workers.ontology.ranking import association, best_columns, cox_z, information_gain
from outlive_workers.stats.outcomes import Classes, Survival
from tests.support.analyses import public_cohort
from tests.support.ontology import reference


def test_reference_scores():
    cohort, expected = public_cohort("data/breast/gse1992"), reference("ranking")["genes"]
    genes = np.column_stack([cohort.variable(gene["gene"]).values for gene in expected])
    outcome = Survival(cohort.endpoint().time, cohort.endpoint().status == 1)
    assert_allclose(cox_z(genes, outcome), [gene["cox_z"] for gene in expected], rtol=0, atol=1e-8)
    gains = [gene["information_gain"] for gene in expected]
    assert_allclose(information_gain(genes, outcome.event), gains, rtol=0, atol=1e-8)


def test_cox_z_by_hand_with_a_gap_and_a_constant():
    """x = 3, 1, 2 and events at the first two times: (3 − 2 + 1 − 1.5) / sqrt(2/3 + 1/4)."""
    genes = np.array([[3, 3, 0.1], [1, 1, 0.1], [2, np.nan, np.nan]])
    z = cox_z(genes, Survival(np.array([1.0, 2, 3]), np.array([True, True, False])))
    assert_allclose(z, [0.5 / np.sqrt(11 / 12)] * 2 + [0])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, 3, 4, np.nan]), st.booleans()), min_size=1, max_size=14))
def test_information_gain_is_that_of_the_best_cut(rows):
    x, y = np.array([row[0] for row in rows], float), np.array([row[1] for row in rows])

    def disorder(chosen):
        return chosen.sum() * entropy(np.bincount(y[chosen]), base=2) if chosen.any() else 0

    falls = [disorder(x >= 0) - disorder(x <= cut) - disorder(x > cut) for cut in range(5)]
    assert information_gain(x[:, None], y)[0] == pytest.approx(max(falls) / len(x), abs=1e-12)


def test_t_is_students_and_a_perfect_gene_comes_first():
    target = np.arange(12) < 5
    genes = np.column_stack([np.random.default_rng(1).normal(size=12), np.ones(12), target])
    scores = association(genes, Classes(target, ("a", "b")), "t")
    assert_allclose(scores, [ttest_ind(genes[target, 0], genes[~target, 0]).statistic, 0, np.inf])


def test_ties_keep_the_file_order_and_a_gene_takes_its_best_column():
    scores, genes = np.array([1, 2, -2 - 1e-14, 3, 0.5]), np.array([7, 8, 9, 7, 6])
    assert best_columns(scores, genes, 4).tolist() == [3, 1, 2, 4]
