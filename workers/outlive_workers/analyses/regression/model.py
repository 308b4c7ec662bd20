"""A multivariable regression from its parameters to its result, for Cox's model and Fine and Gray's."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.regression import diagnostics, tables
from outlive_workers.analyses.regression.estimates import Estimates, coding_notes, problem_notes
from outlive_workers.analyses.regression.forest import headline, model_forest
from outlive_workers.analyses.regression.predictions import (
    MOST_CURVES,
    Profile,
    Request,
    add_curves,
    add_nomogram,
)
from outlive_workers.analyses.regression.saving import keep_model
from outlive_workers.analyses.regression.study import (
    RegressionParams,
    Study,
    Terms,
    load_study,
    model_wording,
)
from outlive_workers.analyses.selection import Selection
from outlive_workers.cohort.coding import Coding
from outlive_workers.learners.cox import Cox, CoxModel, Stepwise, cox_model
from outlive_workers.options import ADVANCED, Seed, VariableName
from outlive_workers.result import Highlight, Result, info, warning
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.cox.proportional_hazards import Transform
from outlive_workers.validation.folds import Validation
from outlive_workers.wording import counted, listed, number, p_value


class ModelParams(RegressionParams):
    terms: Terms = Field(
        min_length=1,
        title="Terms",
        description="Clinical variables or genes.",
    )
    curves_by: VariableName | None = Field(
        None,
        title="Predicted curves by",
        description="A term or the strata. By default the term with the clearest effect.",
        json_schema_extra=ADVANCED,
    )
    profiles: list[Profile] = Field(
        [],
        max_length=MOST_CURVES,
        title="Predicted curves for these patients",
        json_schema_extra=ADVANCED,
    )
    times: list[Annotated[float, Field(ge=0)]] = Field(
        [],
        max_length=200,
        title="Predict at these times",
        description="For the table of predictions and the nomogram. By default whole years or round times.",
        json_schema_extra=ADVANCED,
    )
    validation: Validation | None = Field(
        Validation(),
        title="Cross-validate the saved model",
        description="Any stepwise selection is repeated in each fold.",
        json_schema_extra=ADVANCED,
    )
    seed: Seed = 1


@dataclass(frozen=True)
class _Job:
    study: Study
    stepwise: Stepwise | None
    # The time scale of the test of proportional hazards; None for no diagnostics.
    transform: Transform | None
    request: Request
    patients: int


def run_model(
    params: ModelParams,
    context: Context,
    *,
    stepwise: Stepwise | None = None,
    transform: Transform | None = None,
    subdistribution: bool = False,
) -> Result:
    folds = params.validation.columns if params.validation else []
    study, selection, notes = load_study(
        params, context, params.terms, also=folds, subdistribution=subdistribution
    )
    times = np.unique(params.times) if params.times else selection.usual_times()
    texts = [selection.duration(time) for time in times]
    request = Request(params.curves_by, params.profiles, times, texts, selection.time_label)
    job = _Job(study, stepwise, transform, request, selection.flow.patients)
    ((result, model),) = context.map(_analyse, job, [None], "Fitting the model", (0.0, 0.5))
    _name_patients(result, selection)
    result.summary = selection.summary() | result.summary
    result.highlights.insert(0, selection.count_highlight())
    result.notes[:0] = notes
    if selection.source.sampled_by_outcome:
        text = (
            "These patients were sampled by their outcome: the predicted curves and nomogram are not risks."
        )
        result.notes.append(warning(text))
    name = "Fine-Gray subdistribution hazards" if subdistribution else "Cox proportional hazards"
    names = listed([term.name for term in study.coding.terms], 30)
    result.methods = (
        f"{selection.methods}A {name} model of {names} was fitted to the "
        f"{counted(len(selection), study.row_name)} with complete data, {model_wording(params, study)}. "
        f"Intervals are 95% Wald intervals.{result.methods}"
    )
    learner = Cox(
        stepwise=stepwise,
        ties=params.ties,
        strata=params.strata,
        weights=params.weights,
        competing="subdistribution" if subdistribution else "cause_specific",
    )
    c = keep_model(result, selection, study, learner, model, params.validation, params.seed, context)
    apparent = result.summary["concordance"]
    result.summary["c_index"] = c.value
    if np.isfinite(c.value) and np.isfinite(apparent):
        detail = f"{apparent:.3f} in the training data"
        result.highlights.insert(
            1, Highlight(label="Cross-validated C", value=f"{c.value:.3f}", detail=detail)
        )
    elif np.isfinite(apparent):
        detail = "In the training data, so optimistic"
        result.highlights.insert(1, Highlight(label="Harrell's C", value=f"{apparent:.3f}", detail=detail))
    return result


def _name_patients(result: Result, selection: Selection) -> None:
    """The worker knows the rows only by position."""
    for table in result.tables.values():
        if (first := table.columns[0]).name == "sample":
            first.values[:] = [selection.source.ids[row] for row in selection.rows[first.values].tolist()]


def _analyse(job: _Job, _: None) -> tuple[Result, CoxModel]:
    study = job.study
    data = study.prepare(study.matrix())
    search = job.stepwise.search(data, study.coding) if job.stepwise else None
    kept = search.groups if search else list(range(len(study.coding.terms)))
    coding = Coding(terms=[study.coding.terms[k] for k in kept])
    estimates = Estimates(study, data, search.fit if search else data.fit())
    with_curves = study.subdistribution or study.outcome.competing is None
    model = cox_model(estimates.hazards, coding, study.stratum, with_curves)
    result = Result(
        headline=headline(estimates, coding, job.patients),
        tables={"coefficients": tables.coefficients_table(estimates, coding)},
        notes=[*problem_notes(estimates, coding), *coding_notes(study, coding)],
    )
    if coding.terms:
        result.figures["forest"] = model_forest(estimates, coding)
    if len(study.coding.terms) > 1:
        result.tables["univariable"] = tables.side_by_side_table(estimates, kept)
    if search and job.stepwise:
        result.tables["stepwise"] = tables.stepwise_table(
            search, study.coding, job.stepwise.criterion.upper()
        )
        result.methods += f" {job.stepwise.wording()}"
        dropped = [term.name for k, term in enumerate(study.coding.terms) if k not in kept]
        verdict = f"left out {listed(dropped, 12)}" if dropped else "kept every term"
        text = (
            f"Stepwise selection {verdict}. P-values after a selection are too small, and intervals too "
            "narrow: judge the model by its cross-validated C."
        )
        result.notes.append(info(text))
    _add_fit(result, estimates, coding)
    if job.transform and coding.terms:
        overall = diagnostics.check_proportional_hazards(result, estimates, coding, job.transform)
        if np.isfinite(overall.p):
            verdict = "In doubt" if overall.p < 0.05 else "Not rejected"
            detail = f"Global test, {p_value(overall.p)}"
            result.highlights.append(Highlight(label="Proportional hazards", value=verdict, detail=detail))
            result.methods += " Proportional hazards were tested by Grambsch and Therneau's score test."
    if estimates.fit.estimable.any():
        if job.transform:
            diagnostics.check_residuals(result, estimates, coding)
        add_curves(result, estimates, coding, job.request)
        add_nomogram(result, estimates, coding, job.request)
    return result, model


def _add_fit(result: Result, estimates: Estimates, coding: Coding) -> None:
    study, fit = estimates.study, estimates.fit
    found = concordance(
        study.outcome,
        estimates.hazards.linear_predictor,
        strata=study.strata(),
        weights=study.weights,
        clusters=study.clusters,
    )
    result.summary |= {
        "terms": [term.name for term in coding.terms],
        "df": fit.df,
        "loglik": fit.loglik,
        "loglik_null": fit.null_loglik,
        "aic": fit.aic(),
        "concordance": found.c,
        "concordance_se": found.se,
        "robust": study.robust,
    }
    if not fit.df:
        return
    tests = tables.overall_tests(estimates)
    result.tables["tests"] = tables.tests_table(tests, study)
    result.tables["terms"] = tables.terms_table(estimates, coding)
    label, main = (
        ("Wald test", tests["wald"]) if study.robust else ("Likelihood ratio test", tests["likelihood_ratio"])
    )
    if np.isfinite(main.p):
        detail = f"χ² {number(main.chisq)} on {main.df:,} df"
        result.highlights.append(Highlight(label=label, value=p_value(main.p), detail=detail))
    if np.isnan(tests["wald"].p) and not fit.diverging.any():
        text = "The whole model has no Wald test: its terms are nearly collinear, or the clusters too few."
        result.notes.append(info(text))
