"""Ridge, lasso, boosting and TGD against their definitions, on simulated data."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pydantic import ValidationError
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from outlive_workers.errors import InputError
from outlive_workers.learners.boosting import Boosting
from outlive_workers.learners.lasso import Lasso
from outlive_workers.learners.ridge import Ridge
from outlive_workers.learners.tgd import ThresholdGradientDescent as Tgd
from outlive_workers.learners.tuning import assign_folds
from outlive_workers.stats.outcomes import Survival
from tests.support.cox_oracle import log_likelihood, residuals
from tests.support.signatures import make_dataset, simulate

LEARNERS = [
    Ridge(),
    Ridge(top_genes=3),
    Lasso(),
    Lasso(mix=0.3),
    Boosting(),
    Tgd(step_size=5e-4, max_steps=300),
]
every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.name)
seeded = settings(max_examples=25, deadline=None, derandomize=True)
shapes = {
    "seed": st.integers(0, 10_000),
    "p": st.sampled_from([4, 59, 60, 300]),
    "ties": st.booleans(),
    "delayed": st.booleans(),
}


def with_terms(seed=0, n=60, p=100, **options):
    genes, outcome = simulate(n, p, seed, **options)
    rng = np.random.default_rng(seed + 1)
    columns = {"age": 60 + 5 * genes[:, 0] + rng.normal(0, 8, n), "stage": [f"s{i % 3}" for i in range(n)]}
    return make_dataset(genes, outcome, columns=columns)


def parts_of(model, data):
    """Every gene's weight, the scores, and the coded clinical columns."""
    x, used = model.predictors.matrix_of(data), model.predictors.positions
    weights = np.zeros(len(data.gene_names))
    weights[used] = model.weights[: len(used)]
    return weights, model.scores(x), x[:, len(used) :]


@pytest.mark.parametrize("p", [8, 90])
def test_ridge_matches_scikit_survival(p):
    data = with_terms(p=p, ties=True)
    model = Ridge(penalty=7).fit(data, 0).model
    x = model.predictors.matrix_of(data)
    peer = CoxPHSurvivalAnalysis(alpha=np.append(np.full(p, 7.0), np.zeros(3)), ties="breslow", tol=1e-14)
    peer.fit(x, Surv.from_arrays(data.outcome.event, data.outcome.time))
    assert_allclose(model.weights, peer.coef_, atol=1e-7)
    curve = peer.predict_survival_function(x[:1])[0]
    assert_allclose(model.survival(x[:1], curve.x)[0], curve.y, atol=1e-7)


@seeded
@given(**shapes, scale=st.booleans(), penalty=st.sampled_from([0.5, 30.0, 1e5]))
def test_ridge_is_optimal(seed, p, ties, delayed, scale, penalty):
    data = with_terms(seed, p=p, ties=ties, delayed=delayed)
    weights, scores, terms = parts_of(Ridge(penalty=penalty, scale=scale).fit(data, 0).model, data)
    residual, variances = residuals(data.outcome, scores), data.genes.var(axis=0, ddof=1) if scale else 1
    assert_allclose(residual @ data.genes, penalty * weights * variances, atol=1e-6)
    assert_allclose(residual @ terms, 0, atol=1e-6)


@seeded
@given(**shapes, mix=st.sampled_from([1, 0.5, 0.02]), efron=st.booleans(), l1=st.sampled_from([0.1, 0.02]))
def test_lasso_is_optimal(seed, p, ties, delayed, mix, efron, l1):
    data = with_terms(seed, p=p, ties=ties, delayed=delayed)
    data.genes[:, 3] = data.genes[:, 1]
    learner = Lasso(penalty=l1 / mix, mix=mix, ties="efron" if efron else "breslow")
    weights, scores, terms = parts_of(learner.fit(data, 0).model, data)
    residual, sds = residuals(data.outcome, scores, efron), data.genes.std(axis=0)
    gradient = residual @ data.genes / sds / len(data) - learner.penalty * (1 - mix) * weights * sds
    assert_allclose(gradient[weights != 0], l1 * np.sign(weights[weights != 0]), rtol=1e-5)
    assert np.abs(gradient).max() <= l1 * (1 + 1e-5)
    assert_allclose(residual @ terms, 0, atol=1e-6)


@seeded
@given(**shapes, tau=st.sampled_from([None, 0, 0.5, 0.9, 1]))
def test_bounds_never_change_a_step(seed, p, ties, delayed, tau):
    genes, outcome = simulate(60, p, seed, ties=ties, delayed=delayed)
    x, expected = (genes - genes.mean(axis=0)) / genes.std(axis=0, ddof=1), np.zeros(p)
    for _ in range(200):
        gradient = residuals(outcome, x @ expected) @ x
        leading = np.abs(gradient) >= (1 if tau is None else tau) * np.abs(gradient).max()
        expected += (0.1 / 59 if tau is None else 2e-4) * gradient * leading
    learner = Boosting(steps=200) if tau is None else Tgd(tau=tau, steps=200, step_size=2e-4)
    data = make_dataset(genes, outcome)
    assert_allclose(
        parts_of(learner.fit(data, 0).model, data)[0] * genes.std(axis=0, ddof=1), expected, atol=1e-10
    )


def test_ridge_tuning_curve_equals_separate_fits():
    data = with_terms(delayed=True)
    fit = Ridge(inner_folds=4).fit(data, 5, explain=True)
    curve, fold = fit.figures["tuning"].panels[0].marks[0], assign_folds(data.outcome, data.patients, 4, 5)
    assert fit.tuned["Penalty"] == curve.x[np.argmin(curve.y)]
    for k in (0, 50, 99):
        losses = []
        for inside in (fold != f for f in range(4)):
            scores = parts_of(Ridge(penalty=curve.x[k]).fit(data.take(inside), 0).model, data)[1]
            added = log_likelihood(data.outcome, scores) - log_likelihood(
                data.outcome.take(inside), scores[inside]
            )
            losses.append(-added / (~inside).sum())
        assert curve.y[k] == pytest.approx(np.mean(losses), rel=1e-4)


def test_ridge_lists_50_genes_and_can_refit_the_top_ones():
    data = with_terms(n=300)
    full, short = Ridge().fit(data, 0), Ridge(top_genes=2).fit(data, 0)
    assert (len(full.selected), len(full.model.predictors.genes)) == (50, 100)
    assert set(short.selected) == set(full.selected[:2]) == {0, 1}
    alone = Ridge(penalty=short.tuned["Penalty"]).fit(
        replace(data, genes=data.genes[:, :2], gene_names=("a", "b")), 0
    )
    assert_allclose(short.model.weights, alone.model.weights, atol=1e-8)


def test_the_top_genes_of_noise_are_shrunk_away():
    """Tuned on genes that all the rows had chosen, the penalty would be small and the scores far apart."""
    spreads = []
    for seed in range(5):
        data = make_dataset(*simulate(100, 500, seed, effect=0))
        model = Ridge(top_genes=10).fit(data, 0).model
        spreads.append(model.scores(model.predictors.matrix_of(data)).std())
    assert np.median(spreads) < 0.3


@every_learner
def test_finds_the_signal_and_leaves_the_terms_unpenalised(learner):
    data = with_terms(n=300, delayed=True)
    fit = learner.fit(data, 1, explain=True)
    weights, scores, terms = parts_of(fit.model, data)
    assert set(fit.selected[:2]) == {0, 1}
    assert weights[0] > 0 > weights[1]
    assert_allclose(residuals(data.outcome, scores) @ terms, 0, atol=1e-6)
    assert set(fit.figures) == {"tuning", "coefficients"}
    assert not learner.fit(data, 1).figures


@every_learner
def test_a_gene_that_repeats_a_term_adds_nothing(learner):
    genes, outcome = simulate(150, 20)
    data = make_dataset(genes, outcome, columns={"marker": genes[:, 0]})
    assert parts_of(learner.fit(data, 1).model, data)[0][0] == pytest.approx(0, abs=1e-7)


@every_learner
def test_the_unit_does_not_matter_and_a_gap_takes_the_mean(learner):
    genes, outcome = simulate()
    genes[:5, 0] = genes[5:, 0].mean()
    changed = genes * 1e-9
    changed[:5, 0] = np.nan
    plain, gappy = (make_dataset(values, outcome) for values in (genes, changed))
    assert_allclose(*(parts_of(learner.fit(data, 1).model, data)[1] for data in (plain, gappy)), atol=1e-5)


@every_learner
def test_splitting_follow_up_into_rows_changes_no_fit(learner):
    genes, outcome = simulate(40)
    halves = Survival(
        np.append(outcome.time / 2, outcome.time),
        np.append(np.zeros(40, bool), outcome.event),
        np.append(np.zeros(40), outcome.time / 2),
    )
    # Twice the rows halve glmnet's penalty and boosting's step, and change the divisor of the sd.
    fixed = {
        "ridge": ("penalty", 5.0, 5.0),
        "lasso": ("penalty", 0.1, 0.05),
        "boosting": ("step_size", 0.1, 0.2),
        "tgd": ("step_size", 5e-4 / 39, 1e-3 / 79),
    }
    key, *values = fixed[learner.name]
    data = [
        make_dataset(genes, outcome),
        make_dataset(np.tile(genes, (2, 1)), halves, patients=np.tile(np.arange(40), 2)),
    ]
    fits = [
        learner.model_copy(update={"steps": 50, key: v}).fit(d, 0) for v, d in zip(values, data, strict=True)
    ]
    assert_allclose(fits[0].model.weights, fits[1].model.weights, atol=1e-5)


@every_learner
def test_terms_that_cannot_be_estimated_are_named(learner):
    genes, outcome = simulate(100)
    age = np.random.default_rng(3).normal(60, 9, 100)
    rare = ~outcome.event & (np.arange(100) < 30)
    columns = {
        "age": age,
        "months": 12 * age,
        "flat": np.full(100, 0.1),
        "site": ["x"] * 100,
        "grade": np.where(rare, "a", np.where(age > 60, "b", "c")).tolist(),
    }
    fit = learner.fit(make_dataset(genes, outcome, columns=columns), 0)
    (text,) = [note.text for note in fit.notes if "could not be estimated" in note.text]
    assert text.startswith("months, flat, grade (b), grade (c) and site could")
    assert_allclose(fit.model.weights[-4:-2], 0, atol=1e-7)
    assert 0 < fit.model.weights[-1] < 6


@every_learner
@settings(max_examples=40, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10_000), n=st.integers(1, 14), p=st.sampled_from([1, 3, 40]), terms=st.booleans())
def test_tiny_and_degenerate_data_still_give_curves(learner, seed, n, p, terms):
    rng = np.random.default_rng(seed)
    time = rng.integers(1, 6, n) * 1.0
    outcome = Survival(time, rng.random(n) < rng.random(), rng.integers(0, time) * 1.0 if seed % 2 else None)
    genes = rng.choice([0, 0, 1, 2, np.nan], (n, p))
    data = make_dataset(genes, outcome, columns={"x": rng.integers(0, 3, n)} if terms else None)
    model = learner.fit(data, 0, explain=True).model
    curves = model.survival(model.predictors.matrix_of(data), np.arange(7.0))
    assert ((curves >= 0) & (curves <= 1)).all()


def test_threshold_search_reports_every_threshold_and_stopping_early_changes_no_choice():
    data, common = with_terms(), {"step_size": 2e-4, "max_steps": 1500}
    fit = Tgd(search_threshold=True, **common).fit(data, 0, explain=True)
    rows = fit.tables["thresholds"].rows()
    assert [row["threshold"] for row in rows] == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert fit.tuned["Threshold"] == min(rows, key=lambda row: row["cvpl"])["threshold"]
    assert fit.figures["tuning"].panels[0].marks[0].x[-1] < 1500 * 2e-4
    for row in rows:
        alone = Tgd(tau=row["threshold"], stop_early="never", **common).fit(data, 0)
        genes = [
            r["gene"] for r in fit.tables["threshold_genes"].rows() if r["threshold"] == row["threshold"]
        ]
        assert (row["steps"], genes) == (alone.tuned["Steps"], [data.gene_names[j] for j in alone.selected])


def test_unsuitable_settings_are_pointed_out():
    data = make_dataset(*simulate())
    for learner in (Boosting(max_steps=3), Tgd(max_steps=3)):
        assert "limit of 3 steps" in learner.fit(data, 0).notes[0].text
    assert "overshot" in Tgd(steps=20, step_size=0.05, tau=0).fit(data, 0).notes[0].text
    with pytest.raises(InputError, match="absurdly large"):
        Tgd(steps=50, step_size=1, tau=0).fit(data, 0)
    with pytest.raises(ValidationError, match="not both"):
        Tgd(tau=0.5, search_threshold=True)
