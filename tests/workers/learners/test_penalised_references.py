"""Boosting, TGD and the lasso against values computed by mboost, SignS and glmnet."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from outlive_workers.learners.boosting import Boosting
from outlive_workers.learners.lasso import Lasso
from outlive_workers.learners.penalised import Problem
from outlive_workers.learners.tgd import ThresholdGradientDescent
from tests.support.cox_oracle import log_likelihood
from tests.support.signatures import reference, reference_data

both_cohorts = pytest.mark.parametrize("name", ["breast", "dlbcl"])


def coefficients(model, per_sd=False):
    weights = model.weights * model.predictors.gene_sds if per_sd else model.weights
    return dict(zip(model.predictors.genes, weights, strict=True))


def scores(model, data):
    return model.scores(model.predictors.matrix_of(data))


def given_parts(problem, folds):
    return [problem.part(np.array(folds) != k) for k in sorted(set(folds))]


@both_cohorts
def test_boosting_path(name):
    data, expected = reference_data(name), reference(f"glmboost_{name}")
    for point in expected["path"]:
        model = Boosting(steps=point["mstop"]).fit(data, 0).model
        assert coefficients(model) == pytest.approx(point["coef"], abs=1e-8)
    assert_allclose(scores(Boosting(steps=100).fit(data, 0).model, data), expected["scores_at_100"], 0, 1e-8)
    problem = Problem(data)
    descent = Boosting().descent(problem, problem.whole)
    for step, gene in enumerate(expected["selected_at_steps_1_to_100"], 1):
        before = descent.coefficients.copy()
        assert [
            data.gene_names[j] for j in np.flatnonzero(descent.advance_to(step).coefficients - before)
        ] == [gene]
    assert_allclose(-descent.logliks[0], expected["neg_loglik_at_steps_0_to_100"], 0, 1e-8)


@both_cohorts
def test_boosting_cross_validation(name):
    problem, expected = Problem(reference_data(name)), reference(f"glmboost_{name}")["cv"]
    parts = given_parts(problem, expected["fold"])
    curve = Boosting().tuning_curve(problem, parts)
    assert_allclose(curve, expected["mean_risk_from_step_0"], 0, 1e-8)
    assert np.argmin(curve) == expected["best_mstop"]
    by_fold = np.array([Boosting(max_steps=100).tuning_curve(problem, [part]) for part in parts])
    for step, risks in expected["fold_risk"].items():
        assert_allclose(by_fold[:, int(step)], risks, 0, 1e-8)


@both_cohorts
def test_tgd_paths(name):
    data = reference_data(name)
    for run in reference(f"tgd_{name}")["runs"]:
        for point in run["path"]:
            learner = ThresholdGradientDescent(
                tau=run["tau"], step_size=run["delta_nu"], steps=point["steps"]
            )
            model = learner.fit(data, 0).model
            assert coefficients(model, per_sd=True) == pytest.approx(point["coef"], abs=1e-8)
            assert log_likelihood(data.outcome, scores(model, data)) == pytest.approx(
                point["loglik"], abs=1e-8
            )


@both_cohorts
def test_tgd_cross_validation(name):
    problem, expected = Problem(reference_data(name)), reference(f"tgd_{name}")["cv"]
    for run in expected["runs"]:
        learner = ThresholdGradientDescent(step_size=run["delta_nu"], max_steps=300)
        curve = learner.tuning_curve(problem, given_parts(problem, expected["fold"]), run["tau"])
        assert_allclose(curve, run["cvpl_from_step_0"], 0, 1e-8)
        assert np.argmin(curve) == run["best_steps"]


def test_lasso_and_elastic_net():
    data = reference_data("breast")
    for run in reference("glmnet_cox_breast")["runs"]:
        settings, efron = {"mix": run["alpha"], "ties": run["ties"]}, run["ties"] == "efron"
        assert Lasso(**settings).largest_penalty(Problem(data, efron)) == pytest.approx(
            run["lambda_max"], abs=1e-8
        )
        for point in run["path"]:
            model = Lasso(penalty=point["lambda"], **settings).fit(data, 0).model
            assert coefficients(model) == pytest.approx(point["coef"], abs=1e-4)
            assert log_likelihood(data.outcome, scores(model, data), efron) == pytest.approx(
                point["loglik"], abs=1e-4
            )
