import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from outlive_workers.stats.cox.fit import fit_cox
from outlive_workers.stats.fdr import benjamini_hochberg
from outlive_workers.stats.outcomes import Classes, Numbers, Survival
from outlive_workers.stats.screen import cox_screen, linear_screen
from outlive_workers.stats.vector_math import exp
from tests.support.signatures import reference, reference_data, simulate


@pytest.mark.parametrize("name", ["breast", "dlbcl"])
def test_matches_r(name):
    data, expected = reference_data(name), reference(f"genewise_cox_{name}")
    screen = cox_screen(data.genes, data.outcome)
    fdr = benjamini_hochberg(screen.p)
    found = {"coef": screen.coef, "se": screen.se, "wald_p": screen.p, "fdr": fdr}
    for part in (expected["genes"], expected["top200_by_wald_p"]):
        genes = [data.gene_names.index(gene) for gene in part["gene"]]
        for key in found.keys() & part.keys():
            assert_allclose(found[key][genes], part[key], rtol=1e-6)
    assert [data.gene_names[j] for j in screen.ranking()[:200]] == expected["top200_by_wald_p"]["gene"]
    for rule, count in expected["counts"].items():
        which, limit = rule.split("<")
        assert ({"p": screen.p, "fdr": fdr}[which] < float(limit)).sum() == count


def test_three_patients_by_hand():
    # The likelihood is r / (2r + 1) * 1 / (r + 1), with r = exp(coef); it peaks at r² = 1/2.
    screen = cox_screen(np.array([[1.0], [0], [1]]), Survival(np.array([0.0, 1, 2]), np.ones(3, bool)))
    r = math.sqrt(0.5)
    assert_allclose(screen.coef, math.log(r), rtol=1e-8)
    assert_allclose(screen.se**-2, 2 * r / (2 * r + 1) ** 2 + r / (r + 1) ** 2, rtol=1e-8)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(5, 60), st.booleans(), st.booleans())
def test_each_gene_equals_a_cox_model_on_the_rows_that_have_it(seed, n, ties, delayed):
    genes, outcome = simulate(n, 70, seed, ties=ties, delayed=delayed)
    rng = np.random.default_rng(seed)
    genes[:, 50:60] = rng.random((n, 10)) < 0.1
    genes[:, 60:] = np.exp(2 * genes[:, 60:])
    genes[rng.random(genes.shape) < 0.1] = np.nan
    screen = cox_screen(genes, outcome)
    for j, gene in enumerate(genes.T):
        rows = ~np.isnan(gene)
        fit = fit_cox(gene[rows, None], outcome.take(rows))
        if np.isnan(screen.p[j]):
            assert not fit.estimable[0] or abs(fit.coef[0]) * np.ptp(gene[rows]) > 600
        else:
            assert_allclose(
                [screen.coef[j], screen.se[j]], [fit.coef[0], fit.se[0]], 1e-5, 1e-6 * screen.se[j]
            )


def test_genes_that_cannot_be_fitted_have_no_p():
    time = np.arange(30.0)
    event = (time % 3 > 0) & (time > 1)
    only_before_any_event = (time == 0) * 1.0
    genes = [np.full(30, 0.1), np.full(30, np.nan), only_before_any_event, -time, time == 9, np.sin(time)]
    screen = cox_screen(np.column_stack(genes), Survival(time, event))
    assert screen.diverged.tolist() == [False, False, False, True, True, False]
    assert screen.ranking().tolist() == [5]
    assert np.isnan(screen.coef[:5]).all()


def test_the_unit_and_origin_of_a_gene_do_not_matter():
    genes, outcome = simulate()
    plain = cox_screen(genes, outcome).p
    for changed in (genes * 1e-12, genes * 1e12, genes + 1e6):
        assert_allclose(cox_screen(changed, outcome).p, plain, rtol=1e-6)


def test_linear_screens_match_scipy():
    genes, outcome = simulate(40, 6)
    genes[np.random.default_rng(1).random(genes.shape) < 0.2] = np.nan
    genes[:, 4], genes[:, 5] = 0.1, outcome.event
    numbers = linear_screen(genes, Numbers(outcome.time))
    classes = linear_screen(genes, Classes(outcome.event, ("no", "yes")))
    for j, gene in enumerate(genes.T[:4]):
        rows = ~np.isnan(gene)
        line = stats.linregress(gene[rows], outcome.time[rows])
        assert_allclose(
            [numbers.coef[j], numbers.se[j], numbers.p[j]], [line.slope, line.stderr, line.pvalue]
        )
        yes, no = gene[rows & outcome.event], gene[rows & ~outcome.event]
        assert_allclose(
            [classes.coef[j], classes.p[j]], [yes.mean() - no.mean(), stats.ttest_ind(yes, no).pvalue]
        )
    assert np.isnan([numbers.p[4], classes.p[4], classes.p[5]]).all()
    assert classes.diverged.tolist() == [False] * 5 + [True]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_fdr_matches_scipy_and_skips_missing_values(p):
    adjusted = benjamini_hochberg(np.array([np.nan, *p]))
    assert_allclose(adjusted, [np.nan, *stats.false_discovery_control(p)], atol=1e-300)


def test_the_vectorised_exponential_is_accurate():
    points = np.linspace(-700, 700, 20_001)
    assert_allclose([exp(x) for x in points.tolist()], np.exp(points), rtol=5e-16)
