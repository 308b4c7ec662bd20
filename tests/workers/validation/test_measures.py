"""The measures of a validation follow the kind of model, and the patients behind the rows."""

import numpy as np
import pytest

from outlive_workers.analyses.cox import COX
from outlive_workers.analyses.external_validation import EXTERNAL_VALIDATION
from outlive_workers.analyses.fine_gray import FINE_GRAY
from outlive_workers.analyses.score_evaluation import SCORE_EVALUATION
from outlive_workers.analyses.signature import SIGNATURE
from tests.support.analyses import make_cohort, run
from tests.support.models import gene_cohort, notes_of, values_of
from tests.support.reference import clinical_data


def mgus(**more):
    """Age raises the hazard of progression, yet lowers its incidence: the old die first."""
    data = {name: np.array(values) for name, values in clinical_data("mgus2").items()}
    time = np.where(data["pstat"] == 1, data["ptime"], data["futime"])
    status = np.where(data["pstat"] == 1, 1, 2 * data["death"])
    return make_cohort(time, status, columns={"age": data["age"], **more})


def in_cohort(model, cohort):
    params = {"model": "m", "cohorts": ["c"], "keep_training_patients": True, "resamples": 100}
    return run(EXTERNAL_VALIDATION, None, {"m": model, "c": cohort}, **params)


@pytest.mark.parametrize("analysis", [FINE_GRAY, COX], ids=["fine_gray", "cox"])
def test_with_competing_events_the_slope_is_that_of_the_models_own_hazard(analysis):
    """Fine-Gray was judged by the cause-specific hazard, at a slope of -0.96, and Cox's model got none."""
    fitted = run(analysis, mgus(), terms=["age"])
    (held_out,) = values_of(fitted.tables["validation"], "value", metric="calibration_slope")
    assert held_out == pytest.approx(1, abs=0.2)
    # In its own training patients any model has the slope 1, as precisely as it has its coefficient.
    (term,), own = fitted.tables["coefficients"].rows(), in_cohort(fitted.artifacts[0], mgus())
    assert own.summary["calibration_slope"] == pytest.approx(1)
    assert own.summary["calibration_slope_se"] == pytest.approx(term["se"] / abs(term["coef"]))
    assert "competing events as censored" in notes_of(own)
    assert "competing events as censored" in own.methods


def test_a_risk_beside_competing_events_is_a_cumulative_incidence():
    # From R: coxph on finegray(Surv(time, status) ~ age + id), with its weights and cluster = id.
    coef, relative_se = -0.0166166234016, 0.3427527519978
    risk = 1 - np.exp(-0.2 * np.exp(coef * mgus().variable("age").values))
    result = run(SCORE_EVALUATION, mgus(risk=risk), score="risk", is_risk=True, horizon=120, resamples=100)
    assert result.summary["calibration_slope"] == pytest.approx(1)
    assert result.summary["calibration_slope_se"] == pytest.approx(relative_se)


def test_a_fine_gray_model_has_no_slope_under_delayed_entry():
    cohort, model = mgus(), run(FINE_GRAY, mgus(), terms=["age"], validation=None).artifacts[0]
    time, status, age = cohort.endpoint().time, cohort.endpoint().status, cohort.variable("age").values
    late = make_cohort(time, status, start=time / 10, columns={"age": age})
    assert "calibration_slope" not in in_cohort(model, late).summary


def in_three_rows(time, x, **more):
    """Each patient's event comes three times, which says little more than once."""
    n, rounds = len(time), np.arange(3)[:, None]
    return make_cohort(
        (time + 100 * rounds).ravel(),
        np.ones(3 * n),
        start=np.repeat(100 * rounds, n),
        columns={name: np.tile(values, 3) for name, values in {"x": x, **more}.items()},
        genes=np.tile(x, 3)[:, None],
        ids=[*range(n)] * 3,
    )


def test_the_slopes_interval_allows_for_a_patients_several_events():
    """It took every event for another patient's, though the regression's own errors did not."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=80)
    cohort = in_three_rows(rng.exponential(np.exp(-x)), x)
    fitted = run(COX, cohort, terms=["x"])
    (term,) = fitted.tables["coefficients"].rows()
    se = term["se"] / term["coef"]
    assert in_cohort(fitted.artifacts[0], cohort).summary["calibration_slope_se"] == pytest.approx(se)
    (row,) = (row for row in fitted.tables["validation"].rows() if row["metric"] == "calibration_slope")
    assert row["upper"] - row["value"] == pytest.approx(1.96 * se, rel=0.25)


def test_copies_of_a_patients_row_do_not_narrow_the_pooled_auc():
    """With leave-one-out the AUC is pooled, and its interval counted rows."""
    rng = np.random.default_rng(0)
    kind = np.repeat(["a", "b"], 20)
    x = rng.normal(size=40) + (kind == "b")
    cohorts = make_cohort(columns={"kind": kind}, genes=x[:, None]), in_three_rows(np.ones(40), x, kind=kind)
    results = (run(SIGNATURE, one, outcome="kind", validation={"leave_one_out": True}) for one in cohorts)
    once, thrice = (result.tables["performance"].rows()[0] for result in results)
    assert thrice["auc"] - thrice["lower"] == pytest.approx(once["auc"] - once["lower"], rel=0.15)


def test_a_weighted_learner_is_said_to_be_judged_without_its_weights():
    cohort = gene_cohort(columns={"w": np.tile([1.0, 4.5], 60)})
    result = run(SIGNATURE, cohort, learners=[{"name": "cox", "weights": "w"}], terms=["g0", "w"])
    assert "ignore the case weights" in notes_of(result)
    assert "ignore the case weights" in result.methods
