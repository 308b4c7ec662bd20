import math

import numpy as np
import pytest
from scipy import stats

from outlive_workers.patterns import discovery, significance
from outlive_workers.patterns.genes import best_genes, fisher_scores
from outlive_workers.patterns.likelihood import Evidence
from outlive_workers.patterns.normalise import control_cdf
from outlive_workers.patterns.search import Pattern, Search, search_patterns
from tests.support.patterns import planted_values, reference_patterns


@pytest.mark.parametrize("name", ["planted", "sliding-windows", "ties", "from-raw"])
def test_expected_counts_of_the_reference_cases(name):
    case = reference_patterns(name)
    (n_genes, n), patterns = np.shape(case["normalized"]), case["patterns"]
    supports, sizes = (np.array([len(one[part]) for one in patterns]) for part in ("samples", "genes"))
    logs = [
        significance.log_expected(n, n_genes, case["delta"], j)[k]
        for j, k in zip(supports, sizes, strict=True)
    ]
    np.testing.assert_allclose(np.exp(logs), [one["expected"] for one in patterns], rtol=1e-8)
    scores = significance.scores(n, n_genes, case["delta"], supports, sizes)
    np.testing.assert_allclose(10**-scores, [one["expected_tail"] for one in patterns], rtol=1e-8)


def test_a_score_beyond_the_range_of_a_float():
    """All 200 samples and all 50 genes: the expected number is just the chance of that."""
    chance = 199 * math.log10(0.01) + math.log10(200 - 199 * 0.01)
    assert significance.scores(200, 50, 0.01, np.array([200]), np.array([50])) == pytest.approx(-50 * chance)


def test_normalisation_of_the_reference_case():
    case = reference_patterns("from-raw")
    values, phenotype = np.array(case["expression"]).T, np.array(case["phenotype"])
    normalised = control_cdf(values[phenotype == 1], values[phenotype == 0])
    np.testing.assert_allclose(normalised.T, case["normalized"], atol=1e-12, rtol=0)


def test_normalisation_is_scipys_far_into_the_tails():
    rng = np.random.default_rng(0)
    values, controls = rng.normal(0, 4, (20, 1100)), rng.normal(size=(5, 1100))
    values[:2, 0] = 1e300, -1e300
    widths = 1.06 * controls.std(axis=0, ddof=1) * 5**-0.2
    expected = stats.norm.cdf((values[:, None] - controls) / widths).mean(axis=1)
    np.testing.assert_allclose(control_cdf(values, controls), expected, atol=1e-14, rtol=0)


def test_an_outlying_control_lengthens_the_series_of_its_own_gene_only():
    rng = np.random.default_rng(0)
    values, controls = rng.normal(0, 4, (30, 3)), rng.normal(size=(1000, 3))
    before = control_cdf(values, controls)
    controls[0, 0], values[:, 0] = 1e6, np.linspace(-1e5, 1.1e6, 30)
    widths = 1.06 * controls.std(axis=0, ddof=1) * 1000**-0.2
    found = control_cdf(values, controls)
    np.testing.assert_allclose(
        found, stats.norm.cdf(values[:, None], controls, widths).mean(axis=1), atol=5e-14, rtol=0
    )
    np.testing.assert_array_equal(found[:, 1:], before[:, 1:])


def test_fisher_scores_by_hand():
    values = np.array([[1, 3, 5, 8, 9, 10], [0.1] * 6, [0.1, 0.1, 0.1, 2, 2, 2], [10, 9, 8, 5, 3, 1]]).T
    target = np.arange(6) < 3
    assert fisher_scores(values, target).tolist() == [2, 0, np.inf, 2]
    assert best_genes(values, target, 2).tolist() == [0, 2]


def test_the_adjusted_p_counts_ties_against_the_pattern():
    shuffled = np.array([3.0, -np.inf, 5, np.inf])
    assert discovery.adjusted_p(np.array([1, 3, 5.1, np.inf]), shuffled).tolist() == [0.8, 0.8, 0.4, 0.4]


def test_a_shuffle_is_the_whole_search_with_the_genes_chosen_again():
    values, target = planted_values(), np.arange(40) < 16
    for permutation in range(3):
        rng = np.random.default_rng(discovery.derive_seed(7, permutation))
        relabelled = discovery.Problem(values, rng.permutation(target), 20, Search(), 0)
        best = discovery.shuffled_best(discovery.Problem(values, target, 20, Search(), 7), permutation)
        assert best == discovery.discover(relabelled, None).scores.max()


@pytest.mark.parametrize("first", [0, 8])
def test_stopping_the_shuffles_early_changes_no_verdict(first):
    problem = discovery.Problem(planted_values()[:, first:], np.arange(40) < 16, None, Search(), 1)
    scores = discovery.discover(problem, None).scores
    every = np.array([discovery.shuffled_best(problem, k) for k in range(39)])
    some = discovery.shuffle_while_in_doubt(problem, scores, 39)
    assert np.array_equal(discovery.significant(scores, some), discovery.significant(scores, every))
    assert np.array_equal(some, every) == (first == 0)


@pytest.mark.parametrize(("shared_genes", "own_genes"), [(3, 2), (0, 4), (4, 0), (2, 70)])
def test_dependence_is_judged_by_its_formula(shared_genes, own_genes):
    """The last case is far beyond the range of a float."""
    a = Pattern(np.arange(8), np.arange(6))
    b = Pattern(np.arange(4, 11), np.arange(6 - shared_genes, 6 + own_genes))
    valid = {j: j * 0.1 ** (j - 1) - (j - 1) * 0.1**j for j in (4, 7)}
    tails = [
        np.logaddexp.reduce(stats.binom.logpmf(np.arange(least, trials + 1), trials, chance))
        for least, trials, chance in [(shared_genes, 6, valid[7] / valid[4]), (own_genes, 494, valid[7])]
    ]
    score = -math.log10(math.comb(8, 4) * math.comb(4, 3)) - sum(tails) / math.log(10)
    assert significance.independent([a, b], 12, 500, 0.1, score - 1e-6).tolist() == [0, 1]
    assert significance.independent([a, b], 12, 500, 0.1, score + 1e-6).tolist() == [0]


def test_two_planted_blocks_are_the_independent_patterns():
    rng = np.random.default_rng(0)
    values = rng.random((14, 300))
    values[:8, :12], values[6:, 12:22] = 0.3 + 0.08 * rng.random((8, 12)), 0.6 + 0.08 * rng.random((8, 10))
    patterns = search_patterns(values, Search(0.1, 2, 4)).patterns()
    sizes = np.array([(len(one.samples), len(one.genes)) for one in patterns]).T
    scores = significance.scores(14, 300, 0.1, *sizes)
    ranked = [patterns[k] for k in np.argsort(-scores) if scores[k] >= 2]
    kept = [ranked[k].genes.tolist() for k in significance.independent(ranked, 14, 300, 0.1, 2)]
    assert len(ranked) > 50
    assert kept[:2] == [list(range(12)), list(range(12, 22))]
    assert len(kept) <= 4


def test_the_likelihood_ratio_by_its_formula():
    values, target, new = planted_values(), np.arange(40) < 16, planted_values(1)[[0, 30]]
    patterns = [
        Pattern(np.array([0, 1, 5]), np.array([2, 7])),
        Pattern(np.array([1, 9]), np.array([3, 7, 50])),
    ]

    def log_ratio(x, samples, gene):
        width, floor = 1.06 * values[16:, gene].std(ddof=1) * 24**-0.2, 0.01 / values[:, gene].std(ddof=1)
        within, outside = (stats.norm.pdf(x, values[rows, gene], width).mean() for rows in (samples, ~target))
        return math.log((within + floor) / (outside + floor))

    expected = [
        np.mean([np.mean([log_ratio(x[g], p.samples, g) for g in p.genes]) for p in patterns]) for x in new
    ]
    np.testing.assert_allclose(Evidence.of(patterns, values, target).log_ratio(new), expected)
