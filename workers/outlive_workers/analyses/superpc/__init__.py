"""Supervised principal components from the gene scores to a test set, as R's superpc lays the steps out."""

import numpy as np

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.superpc.figures import make_figures
from outlive_workers.analyses.superpc.models import save_models
from outlive_workers.analyses.superpc.outcome_models import OutcomeModel, fit_models
from outlive_workers.analyses.superpc.params import OtherCohort, Params
from outlive_workers.analyses.superpc.patients import find_patients
from outlive_workers.analyses.superpc.tables import make_tables
from outlive_workers.analyses.superpc.workflow import SHRINKAGES, Workflow, run_workflow
from outlive_workers.learners.superpc_settings import REFERENCES
from outlive_workers.result import Highlight, Note, Result, info, warning
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.outcomes import Numbers
from outlive_workers.wording import counted, listed, number, p_value


def run(params: Params, context: Context) -> Result:
    patients = find_patients(params, context)
    flow = run_workflow(params, patients, context)
    models = fit_models(flow)
    c = flow.test_c("score")
    made = make_tables(flow, models)
    listing = made["genes"].rows()
    genes, reduced = [row["gene"] for row in listing], [row["gene"] for row in listing if row["reduced"]]
    summary = {
        "n_training": len(patients.training),
        "n_test": len(patients.test),
        "threshold": flow.threshold,
        "s0": flow.split.scores.s0,
        "genes": len(genes),
        "components": len(flow.components.coef),
        "singular_values": flow.components.singular_values,
        "training_coefficients": flow.components.coef,
        "shrinkage": flow.reduction.shrinkage,
        "reduced_genes": len(reduced),
        "c_index": c.value,
        "p": models["score"].test.p,
    }
    highlights = [
        Highlight(
            label="C on the test set",
            value=f"{c.value:.3f}" if np.isfinite(c.value) else "undefined",
            detail=c.limits(),
        ),
        Highlight(
            label="Genes", value=f"{len(genes):,}", detail=f"at the threshold {number(flow.threshold)}"
        ),
        Highlight(label="Reduced predictor", value=counted(len(reduced), "gene")),
    ]
    if isinstance(flow.outcome, Numbers):
        error = np.mean((flow.outcome.values - flow.predicted) ** 2)
        r_squared, rmse = 1 - error / flow.outcome.values.var(), np.sqrt(error)
        summary |= {"r_squared": r_squared, "rmse": rmse}
        highlights.insert(
            0, Highlight(label="R² on the test set", value=f"{r_squared:.3f}", detail=f"RMSE {number(rmse)}")
        )
    return Result(
        headline=_headline(flow, models, c),
        highlights=highlights,
        summary=patients.selection.summary() | patients.summary | summary,
        tables=made,
        figures=make_figures(flow, models),
        notes=[*patients.notes, *flow.notes, *_notes(flow, models)],
        gene_lists={"selected": genes, "reduced": reduced},
        gene_universes={"": list(patients.training.gene_names)},
        methods=_methods(flow),
        references=list(REFERENCES),
        artifacts=[*save_models(flow)],
    )


def _headline(flow: Workflow, models: dict[str, OutcomeModel], c: Interval) -> str:
    model, subject = models["score"], flow.params.outcome or "survival"
    start = f"A score from {counted(len(flow.components.genes), 'gene')}"
    where = f"in {counted(len(flow.patients.test), 'test patient')}"
    if np.isnan(model.test.p) or np.isnan(c.value):
        return f"{start} could not be tested {where}: their scores or outcomes do not differ enough."
    if model.test.p >= 0.05:
        verdict = f"showed no clear relation to {subject}"
    else:
        verdict = f"predicted {subject}" if model.fit.coef[0] > 0 else f"pointed the wrong way for {subject}"
    text = f"{start} {verdict} {where} (C = {c.value:.2f}, {p_value(model.test.p)})."
    if "added" in models and np.isfinite(p := models["added"].test.p):
        adds = "added" if p < 0.05 else "did not clearly add"
        text += f" Its components {adds} to {listed(list(flow.patients.test.clinical))} ({p_value(p)})."
    return text


def _notes(flow: Workflow, models: dict[str, OutcomeModel]) -> list[Note]:
    params, patients, notes = flow.params, flow.patients, []
    if (count := len(flow.components.coef)) < params.components:
        notes.append(info(f"The genes that passed span only {counted(count, 'component')}."))
    if params.shrinkage is None and flow.reduction.shrinkage == 0 and params.signs == "both":
        notes.append(info("No shrinkage did better than none, so the reduced predictor keeps every gene."))
    if gaps := sum(int(np.isnan(data.genes).sum()) for data in (patients.training, patients.test)):
        notes.append(info(f"The gene's training mean stands in for {counted(gaps, 'missing value')}."))
    if empty := params.groups - len(np.unique(flow.groups["score"])):
        shifted = isinstance(params.test, OtherCohort) and not params.test.rescale
        advice = ' If the test cohort was measured differently, choose "Another platform".' * shifted
        notes.append(warning(f"No test patient falls in {empty} of the {params.groups} groups.{advice}"))
    failed = {
        term: None
        for model in models.values()
        for term, se in zip(model.terms, model.fit.se, strict=False)
        if np.isnan(se)
    }
    if failed:
        text = "A term may be constant there, repeat others, or order the outcomes perfectly."
        notes.append(warning(f"{listed(list(failed))} could not be estimated in the test set. {text}"))
    if params.threshold is not None or params.shrinkage is not None:
        text = "The test results hold only if the threshold and shrinkage were not picked by looking at them."
        notes.append(info(text))
    return notes


def _methods(flow: Workflow) -> str:
    params, patients = flow.params, flow.patients
    chosen = f", the best of {SHRINKAGES} values in cross-validation" * (params.shrinkage is None)
    competing = f", alone and beside {listed(list(patients.test.clinical), 50)}" * bool(params.terms)
    return (
        f"{patients.selection.methods}{patients.methods} All choices were made on the "
        f"{len(patients.training):,} training patients. {params.describe()} At the threshold "
        f"{number(flow.threshold)}, {len(flow.components.genes):,} genes were kept. The reduced predictor "
        f"soft-thresholded their importances by {number(flow.reduction.shrinkage)}{chosen}. The outcome of "
        f"the {len(patients.test):,} test patients was regressed on the components{competing}, and on "
        f"{params.groups} groups cut at training quantiles."
    )


SUPERPC = Analysis(
    name="superpc",
    title="Supervised principal components",
    description="Build a score from the genes most related to survival or a number, and test it.",
    question="Which genes predict the outcome?",
    params=Params,
    run=run,
    method="superpc",
    rank=30,
)
