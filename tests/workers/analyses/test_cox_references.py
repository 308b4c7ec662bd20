"""Every Cox, stepwise and Fine-Gray result of R, through the analyses themselves."""

import numpy as np
import pytest

from outlive_workers.analyses.cox import COX, CoxParams
from outlive_workers.analyses.fine_gray import FINE_GRAY
from outlive_workers.analyses.regression.estimates import Estimates
from outlive_workers.analyses.regression.study import load_study
from outlive_workers.errors import InputError
from outlive_workers.stats.cox.proportional_hazards import transformed
from tests.support.analyses import run
from tests.support.reference import assert_matches, cases
from tests.support.regression import columns


def settings(case):
    params = case.params
    chosen = {key: params[key] for key in ("ties", "strata", "cluster", "weights", "robust") if key in params}
    new = params.get("newdata", {})
    profiles = [
        {"values": [{"variable": name, "value": value} for name, value in zip(new, row, strict=True)]}
        for row in zip(*new.values(), strict=True)
    ]
    terms = [term.split(":") if ":" in term else term for term in params["terms"]]
    return {**chosen, "terms": terms, "profiles": profiles, "times": params.get("at", []), "validation": None}


def coefficients(result):
    table = columns(result.tables["coefficients"])
    names = [term + (level or "") for term, level in zip(table["term"], table["level"], strict=True)]
    return {"column": names, **table}


def counts(result):
    summary = result.summary
    return {**summary, "n_dropped": summary["flow"]["in_cohort"] - summary["n"]}


def inner_estimates(case):
    """For what R reports and no table shows, such as the whole variance."""

    class Cohorts:
        def cohort(self, _):
            return case.cohort()

    params = CoxParams(cohort="", **settings(case))
    study = load_study(params, Cohorts(), params.terms)[0]
    data = study.prepare(study.matrix())
    return Estimates(study, data, data.fit())


@pytest.mark.parametrize("case", cases("cox"), ids=str)
def test_cox(case):
    expected = case.expected
    if expected["outcome"] in ("error", "no_events"):
        with pytest.raises(InputError, match="one level" if expected["outcome"] == "error" else "0 events"):
            run(COX, case.cohort(), **settings(case))
        return
    result = run(COX, case.cohort(), **settings(case))
    estimates = inner_estimates(case)
    fit, hazards, table = estimates.fit, estimates.hazards, coefficients(result)
    actual = {
        **counts(result),
        **{
            f"{row['test'].replace('likelihood_ratio', 'lr')}_test": row
            for row in result.tables["tests"].rows()
        },
        "outcome": "monotone_likelihood" if fit.diverging.any() else "ok",
        "coefficients": table,
        "variance": estimates.variance,
        "naive_se": fit.se,
        "concordance": {"c": result.summary["concordance"], "se": result.summary["concordance_se"]},
        "term_tests": {
            row["term"]: {t: {k: row[f"{t}_{k}"] for k in ("chisq", "df", "p")} for t in ("wald", "lr")}
            for row in result.tables["terms"].rows()
        },
        "zph": {
            scale: columns(
                run(COX, case.cohort(), **settings(case), time_scale=scale).tables["proportional_hazards"]
            )
            for scale in case.params.get("zph", [])
        },
    }
    if "diverging" in expected:
        actual |= {
            "columns": table["column"],
            "diverging": [hr is None for hr in table["hr"]],
            "sign": np.where(fit.diverging, np.sign(fit.coef), expected["sign"]),
        }
    if "residuals" in expected:
        times = hazards.times[hazards.time_of_event]
        actual["residuals"] = {
            **columns(result.tables["residuals"]),
            "score": hazards.scores(),
            "dfbeta": hazards.clustered_scores(None) @ fit.variance,
            "event_time": times,
            "km_time": transformed(times, estimates.study.outcome, "km"),
            "schoenfeld": hazards.schoenfeld,
            "scaled_schoenfeld": hazards.scaled_schoenfeld(),
        }
    if "predicted" in expected:
        names = {"surv": "survival", "cumhaz": "cumulative_hazard", "se_cumhaz": "cumulative_hazard_se"}
        names |= {"time": "time", "lower_log": "lower", "upper_log": "upper"}
        shown, at = columns(result.tables["predicted"]), len(case.params["at"])
        actual["predicted"] = [
            {theirs: shown[ours][low : low + at] for theirs, ours in names.items()}
            for low in range(0, len(shown["time"]), at)
        ]
    if "baseline_cumhaz" in expected:
        model = result.artifacts[0].model
        at_zero = -model.predictors.clinical_means[None, :]
        actual["baseline_cumhaz"] = -np.log(model.survival(at_zero, np.array(case.params["at"], float))[0])
    assert_matches(actual, expected)


@pytest.mark.parametrize("case", cases("stepwise"), ids=str)
def test_stepwise(case):
    params = case.params
    stepwise = {
        "direction": params["direction"],
        "start": "full" if params["from"] == "full" else "empty",
        "criterion": "bic" if "k" in params else "aic",
    }
    result = run(COX, case.cohort(), **settings(case), stepwise=stepwise)
    path = columns(result.tables["stepwise"])
    signs = {"start": "", "added": "+ ", "removed": "- "}
    steps = [signs[move] + (term or "") for move, term in zip(path["move"], path["term"], strict=True)]
    actual = {
        **counts(result),
        "path": {"step": steps, "aic": path["aic"]},
        "coefficients": coefficients(result),
    }
    assert_matches(actual, case.expected)


@pytest.mark.parametrize("case", cases("fine_gray"), ids=str)
def test_fine_gray(case):
    result = run(FINE_GRAY, case.cohort(), **settings(case))
    assert result.artifacts[0].name.startswith("Fine-Gray regression on ")
    incidence = np.reshape(columns(result.tables["predicted"])["incidence"], (-1, len(case.params["at"])))
    assert_matches(
        {**counts(result), "coefficients": coefficients(result), "predicted_cif": incidence}, case.expected
    )
