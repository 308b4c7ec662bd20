from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.stats.superpc import reduced
from outlive_workers.stats.superpc.lanczos import lanczos
from outlive_workers.stats.superpc.outcome_fit import Regression, critical_value, wald_p
from outlive_workers.stats.superpc.scores import gene_scores
from outlive_workers.stats.superpc.split import Split, Study
from outlive_workers.stats.superpc.threshold import (
    HeldOut,
    Search,
    full_grid,
    prevalidate,
    summarise,
    threshold_grid,
    try_thresholds,
)
from tests.support.signatures import reference, reference_data, simulate

SCORES, COX = {"rtol": 1e-8, "atol": 1e-8}, {"rtol": 1e-5, "atol": 1e-5}
both_outcomes = pytest.mark.parametrize("kind", ["survival", "regression"])


def plain_study(genes, outcome):
    nothing = np.empty((len(outcome), 0))
    return Study(np.ascontiguousarray(genes), outcome, nothing, nothing)


@cache
def case(kind):
    """The reference, the genes' positions by name, the split, the training study and its held-out sets."""
    data, expected = reference_data("dlbcl"), reference(f"superpc_{kind}_dlbcl")
    genes, names, outcome = data.genes, data.gene_names, data.outcome
    if kind == "regression":
        genes, names, outcome = genes[:, 1:], names[1:], Numbers(genes[:, 0])
    split = Split(plain_study(genes, outcome), np.arange(160, 240))
    training = plain_study(genes[:160], outcome.take(np.arange(160)))
    held_out = [np.array(rows) - 1 for rows in expected["cv"]["held_out"]]
    return expected, {name: j for j, name in enumerate(names)}, split, training, held_out


def fitted(kind):
    return COX if kind == "survival" else SCORES


@both_outcomes
def test_gene_scores_match_r(kind):
    expected, position, split, *_ = case(kind)
    table = expected["gene_scores"]
    genes = [position[name] for name in table["gene"]]
    assert_allclose(split.scores.s0, expected["s0"], **SCORES)
    assert_allclose(split.scores.numerator[genes], table["numerator"], **SCORES)
    assert_allclose(split.scores.sd[genes], table["sd"], **SCORES)
    assert_allclose(split.scores.values[genes], table["score"], **SCORES)
    assert len(split.scores.passing(expected["parameters"]["threshold"])) == expected["n_selected"]


@both_outcomes
@pytest.mark.parametrize("run", [0, 1])
def test_predictions_match_r(kind, run):
    whole, _, split, *_ = case(kind)
    expected = whole["predict"][run]
    found = split.components(whole["parameters"]["threshold"], expected["n_components"])
    assert_allclose(found.singular_values, expected["singular_values"], **SCORES)
    assert_allclose(found.held_out, expected["test_scores"], **SCORES)
    assert_allclose(found.coef, expected["train_coef"], **fitted(kind))
    assert_allclose(found.held_out @ found.coef, expected["test_score_1df"], **fitted(kind))
    groups = [reduced.groups(a, b, 2) + 1 for a, b in zip(found.training.T, found.held_out.T, strict=True)]
    assert_array_equal(np.transpose(groups), expected["test_groups"])
    one_number = reduced.groups(found.training @ found.coef, found.held_out @ found.coef, 2) + 1
    assert_array_equal(one_number, expected["test_group_1df"])
    fit, test = split.held_out_regression.fit(found.held_out), split.held_out_regression.test(found.held_out)
    for name, value in {"coef": fit.coef, "se": fit.se, "statistic": test.statistic, "p": test.p}.items():
        assert_allclose(value, expected["test_fit"][name], **fitted(kind))


@both_outcomes
def test_test_set_curve_matches_r(kind):
    whole, _, split, *_ = case(kind)
    expected = whole["test_curve"]
    thresholds = full_grid(split.scores, 20)
    assert_allclose(thresholds, expected["threshold"], **SCORES)
    found = try_thresholds(Search(split.study, thresholds, 1), split.held_out)
    assert_array_equal(found.genes, expected["n_features"])
    assert_allclose(found.statistics[:, 0], expected["statistic"], **fitted(kind))


@both_outcomes
def test_threshold_curve_matches_r(kind):
    whole, _, split, training, held_out = case(kind)
    expected = whole["cv"]
    search = Search(training, threshold_grid(split.scores, 20, 5, None), 3)
    curve = summarise(search.thresholds, [try_thresholds(search, rows) for rows in held_out])
    assert_allclose(curve.settings, expected["thresholds"], **SCORES)
    for name in ("statistic", "lower", "upper"):
        assert_allclose(getattr(curve, name), np.array(expected[name], float), **fitted(kind))
    assert curve.best() == np.nanargmax(np.array(expected["statistic"][0], float))


@both_outcomes
def test_reduced_predictor_matches_r(kind):
    whole, position, split, training, held_out = case(kind)
    expected, threshold = whole["reduced"], whole["parameters"]["threshold"]
    components = split.components(threshold, 1)
    importance = reduced.importance(components)
    assert components.genes.tolist() == [position[name] for name in expected["importance"]["gene"]]
    assert_allclose(importance[:, 0], expected["importance"]["importance"], **SCORES)
    shrinkages = reduced.shrinkage_grid(importance, 20)
    assert_allclose(shrinkages, expected["shrinkages"], **SCORES)
    for index, scores in expected["test_scores_at_shrinkage_index"].items():
        found = reduced.reduce(components, importance, shrinkages[int(index)])
        assert_allclose(found.held_out[:, 0], scores, **SCORES)
        # The package's one-number score follows the SVD's arbitrary sign, and is upside down here.
        assert np.corrcoef(found.score(found.held_out, components.coef), scores)[0, 1] == pytest.approx(1)
    on_test, _ = reduced.try_shrinkages(
        reduced.Shrinking(split.study, threshold, 1, shrinkages, "both"), split.held_out
    )
    assert_array_equal(on_test.genes, expected["n_features"])
    assert_allclose(
        on_test.statistics[:, 0], expected.get("test_lr") or expected["test_f_by_lm"], **fitted(kind)
    )

    shrinking = reduced.Shrinking(training, threshold, 1, shrinkages, "both")
    sets, importances = zip(*(reduced.try_shrinkages(shrinking, rows) for rows in held_out), strict=True)
    if kind == "survival":
        assert_allclose(summarise(shrinkages, sets).statistic[0], np.array(expected["cv_lr"], float), **COX)
    top = components.genes[np.argsort(-np.abs(importance[:, 0]))[:10]]
    assert top.tolist() == [position[name] for name in expected["top10"]["gene"]]
    ranks, shares = reduced.stability([values[:, 0] for values in importances])
    assert_array_equal(ranks[top], expected["top10"]["median_rank_in_cv"])
    assert_allclose(shares[top], expected["top10"]["proportion_selected_in_cv"])


def test_cox_score_by_hand():
    # At time 1 the risk set is {1, 3, 5, 3} (mean 3, variance 2) and 5 and 3 fail; at time 3 it is {1}.
    x = np.array([[1.0, 0.1], [3, 0.1], [5, 0.1], [3, 0.1]])
    outcome = Survival(np.array([3.0, 2, 1, 1]), np.array([True, False, True, True]))
    scores = gene_scores(x, outcome, np.arange(4), None)
    assert_allclose(scores.values, [(5 + 3 - 2 * 3) / np.sqrt(2 * 2), np.nan])
    # The constant gene has no say in s0.
    assert gene_scores(x, outcome, np.arange(4), 0.5).s0 == pytest.approx(2)


def test_regression_score_is_the_t_statistic():
    from scipy.stats import linregress

    genes, _ = simulate(30, 4)
    genes[:, 3] = 0.7
    y = genes[:, 0] + np.random.default_rng(1).normal(size=30)
    rows = np.arange(5, 30)
    lines = [linregress(gene[rows], y[rows]) for gene in genes.T[:3]]
    found = gene_scores(genes, Numbers(y), rows, None)
    assert_allclose(found.values, [*(line.slope / line.stderr for line in lines), np.nan])
    fit = Regression(Numbers(y[rows])).fit(genes[rows][:, [3, 0, 0]])
    assert_allclose(fit.coef, [0, lines[0].slope, 0])
    assert_allclose(wald_p(fit), [np.nan, lines[0].pvalue, np.nan])


def test_what_a_score_adds_is_the_square_of_its_t():
    genes, _ = simulate(25, 3)
    regression = Regression(Numbers(genes[:, 0]), genes[:, 1:2])
    fit, test = regression.fit(genes[:, 2:]), regression.test(genes[:, 2:])
    assert (test.df, test.residual_df) == (1, 22)
    assert test.statistic == pytest.approx((fit.coef[1] / fit.se[1]) ** 2)
    assert critical_value(1, 22) == pytest.approx(4.30095, abs=1e-5)
    assert critical_value(2, None) == pytest.approx(-2 * np.log(0.05))


def test_summary_is_a_geometric_mean_over_the_sets_with_a_value():
    sets = [
        HeldOut(np.array([2, 1]), np.array([[a], [b]]), None) for a, b in [(1, np.nan), (4, 3), (np.nan,) * 2]
    ]
    curve = summarise(np.array([0.0, 1.0]), sets)
    assert_allclose([curve.statistic[0], curve.lower[0], curve.upper[0]], [[2, 3], [1, np.nan], [4, np.nan]])


def test_a_setting_that_one_set_in_three_could_test_is_not_chosen():
    sets = [HeldOut(np.array([2, 1]), np.array([[1], [last]]), None) for last in (9, np.nan, np.nan)]
    assert summarise(np.array([0.0, 1.0]), sets).best() == 0


def test_outer_groups_have_no_end():
    """The package puts a patient beyond the training range in group 1, and makes 2 groups of 3."""
    assert reduced.groups(np.arange(7.0), np.array([-9, 2, 2.5, 4, 99]), 3).tolist() == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(("signs", "allowed"), [("positive", {0, 1}), ("negative", {0, -1})])
def test_weights_of_one_sign(signs, allowed):
    components = Split(plain_study(*simulate()), np.arange(10)).components(0.3, 2)
    weights = reduced.reduce(components, reduced.importance(components, signs), 0.1).weights
    assert set(np.sign(weights).ravel()) == allowed


@given(seed=st.integers(0, 999), n=st.integers(16, 40), p=st.integers(2, 60), decorrelate=st.booleans())
def test_path_agrees_with_a_plain_svd(seed, n, p, decorrelate):
    genes, outcome = simulate(n, p, seed, ties=True)
    clinical = np.random.default_rng(seed + 1).normal(size=(n, 2 * decorrelate))
    split = Split(Study(genes, outcome, clinical[:, :0], clinical), np.arange(0, n, 3))
    design = np.column_stack([np.ones(n), clinical])
    residuals = genes - design @ np.linalg.lstsq(design[split.training], genes[split.training])[0]
    thresholds = np.linspace(0, 1.2, 5)
    for threshold, kept, point in zip(thresholds, *split.path(thresholds, 3), strict=True):
        block = residuals[:, split.scores.passing(threshold)]
        count = min(3, kept) if kept > 1 else 0
        assert kept == block.shape[1]
        assert np.isnan(point[:, count:]).all()
        if count:
            _, sizes, loadings = np.linalg.svd(block[split.training], full_matrices=False)
            expected = block @ loadings[:count].T * sizes[:count]
            assert_allclose(np.abs(point[:, :count]), np.abs(expected), rtol=1e-6, atol=1e-7)
            components = split.components(threshold, 3)
            assert_allclose(split.held_out_score(point), components.held_out @ components.coef, atol=1e-4)


@given(seed=st.integers(0, 999), n=st.integers(3, 150), rank=st.integers(1, 400), unit=st.integers(-12, 12))
def test_lanczos_agrees_with_lapack(seed, n, rank, unit):
    block = np.random.default_rng(seed).normal(size=(n, rank)) * 10.0**unit
    count, gram = min(5, n, rank), block @ block.T
    values, vectors = lanczos(gram, 5)
    expected, directions = np.linalg.eigh(gram)
    assert_allclose(values[-count:], expected[-count:], rtol=1e-9)
    assert_allclose(np.abs(vectors[-count:] @ directions[:, -count:]), np.eye(count), atol=1e-7)


def test_prevalidation_pools_scores_that_point_the_same_way():
    """The package pools components of arbitrary sign, so that strong signal can cancel."""
    rng = np.random.default_rng(0)
    y = rng.normal(size=60)
    study = plain_study(np.outer(y, [1, -1] * 5) + 0.3 * rng.normal(size=(60, 10)), Numbers(y))
    search = Search(study, np.array([0.0]), 1, with_scores=True)
    held_out = [np.arange(k, 60, folds) for folds in (6, 4) for k in range(folds)]
    curve = prevalidate(search, held_out, [try_thresholds(search, rows) for rows in held_out])
    assert 1000 < curve.lower[0, 0] < curve.upper[0, 0]
