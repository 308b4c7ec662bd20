"""The neural network: its targets, its loss, and its accuracy on public data."""

import numpy as np
import pytest
from scipy.optimize import check_grad, minimize

from outlive_workers.learners.neural import NetworkModel, Neural
from outlive_workers.learners.tuning import assign_folds
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.discrete_time import interval_cuts, interval_of, likelihood_targets, mani_targets
from outlive_workers.stats.kaplan_meier import kaplan_meier
from outlive_workers.stats.network import masked_likelihood, objective, squared_error
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.prediction import Censoring, brier, mean_over
from tests.support.reference import assert_matches, cases, clinical_data
from tests.support.signatures import make_dataset, simulate


@pytest.mark.parametrize("case", cases("discrete_time"), ids=str)
def test_targets(case):
    outcome = case.survival()
    cuts = interval_cuts(outcome, case.params["intervals"])
    last, count = interval_of(outcome.time, cuts), len(cuts) - 1
    targets, mask = likelihood_targets(outcome, cuts)
    actual = {
        "cuts": cuts,
        "events": targets.sum(axis=0),
        "at_risk": [(last >= k).sum() for k in range(count)],
        "interval": last + 1,
        "mani_targets": mani_targets(outcome, cuts),
        "likelihood_targets": targets,
        "likelihood_mask": mask,
    }
    if "terms" in case.params:
        actual["linear_model"] = logistic_regression(
            np.column_stack([case.rows()[term] for term in case.params["terms"]]), targets, mask
        )
    assert_matches(actual, case.expected)


def logistic_regression(x, targets, mask):
    """The network's own loss, without a hidden layer."""
    loss, count = masked_likelihood(targets, mask), targets.shape[1]
    means, sds = x.mean(axis=0), x.std(axis=0)
    z = (x - means) / sds

    def linear(weights):
        value, slopes = loss(weights[:count] + (z @ weights[count:])[:, None])
        return value, np.append(slopes.sum(axis=0), slopes.sum(axis=1) @ z)

    found = minimize(linear, np.zeros(count + x.shape[1]), jac=True, method="BFGS", options={"gtol": 1e-10})
    coef = found.x[count:] / sds
    return {"interval_intercepts": found.x[:count] - means @ coef, "coef": coef, "negative_loglik": found.fun}


@pytest.mark.parametrize("masked", [True, False])
def test_the_gradient(masked):
    rng = np.random.default_rng(0)
    x, targets = rng.normal(size=(30, 3)), (rng.random((30, 4)) < 0.3).astype(float)
    loss = (
        masked_likelihood(targets, (rng.random((30, 4)) < 0.7).astype(float))
        if masked
        else squared_error(targets)
    )
    parts = [lambda weights, k=k: objective(weights, x, 2, loss, 0.5)[k] for k in (0, 1)]
    assert check_grad(*parts, rng.normal(size=4 * 2 + 3 * 4)) < 1e-4


@pytest.fixture(scope="module")
def gbsg():
    data = clinical_data("gbsg")
    terms = {name: data[name] for name in ("age", "meno", "size", "grade", "hormon")}
    terms |= {name: np.log1p(data[name]) for name in ("nodes", "pgr", "er")}
    return make_dataset(np.empty((686, 0)), Survival(data["rfstime"], data["status"] == 1), columns=terms)


def held_out(learner, data, times):
    folds, curves = assign_folds(data.outcome, data.patients, 10, 1), np.empty((len(data), len(times)))
    for fold in range(10):
        model = learner.fit(data.take(folds != fold), fold).model
        curves[folds == fold] = model.survival(model.predictors.matrix_of(data.take(folds == fold)), times)
    return folds, curves


def test_the_default_is_accurate_and_calibrated_on_gbsg(gbsg):
    grid, outcome = np.arange(100.0, 1801, 100), gbsg.survival
    folds, curves = held_out(Neural(), gbsg, np.append(grid, 1095))
    assert concordance(outcome, -curves[:, :-1].mean(axis=1), strata=folds).c >= 0.67
    assert mean_over(grid, brier(outcome, curves[:, :-1], Censoring.of(outcome), grid)) <= 0.166
    assert curves[:, -1].mean() == pytest.approx(kaplan_meier(outcome).at(np.array([1095.0]))[0], abs=0.03)


def test_osas_targets_are_too_pessimistic_and_say_so(gbsg):
    fit = Neural(targets="osa", decay=1).fit(gbsg, 1)
    assert fit.model.survival(fit.model.predictors.matrix_of(gbsg), np.array([1095.0])).mean() < 0.5
    assert "far too low" in fit.notes[0].text


def test_curves_fall_and_one_seed_gives_one_model(gbsg):
    first, again, other = (Neural(hidden=4).fit(gbsg, seed).model for seed in (1, 1, 2))
    assert first.model_dump_json() == again.model_dump_json() != other.model_dump_json()
    x, times = first.predictors.matrix_of(gbsg), np.linspace(0, 3000, 400)
    curves = first.survival(np.vstack([x, 1e6 * x]), times)
    assert (curves[:, 0] == 1).all()
    assert (np.diff(curves) <= 0).all()
    assert (curves >= 0).all()
    restored = NetworkModel.model_validate_json(first.model_dump_json())
    assert restored.scores(x[[7, 7]]).tolist() == [first.scores(x)[7]] * 2


def test_genes_are_screened_within_the_fit():
    genes, outcome = simulate(120, 200, 1)
    genes[:, 150] = 0.3 * genes[:, 150] - np.log(outcome.time)
    fit = Neural(hidden=3, genes=5).fit(make_dataset(genes, outcome), 1)
    assert len(fit.selected) == 5
    assert fit.selected[0] == 150
