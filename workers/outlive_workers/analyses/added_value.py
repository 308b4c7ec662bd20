"""Whether genes add to what the clinic already knows."""

from dataclasses import replace
from typing import Any

from pydantic import ConfigDict, Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import EndpointParams
from outlive_workers.analyses.modelling import applying, exclusions, figures, tables, verdict, words
from outlive_workers.analyses.modelling.aliases import load_aliases
from outlive_workers.analyses.modelling.saving import plan_study, save_model
from outlive_workers.analyses.modelling.training import (
    GeneLearner,
    Horizon,
    Terms,
    describe_data,
    load_training,
)
from outlive_workers.analyses.selection import Selection
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.learners.cox import Cox
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.ridge import Ridge
from outlive_workers.learners.saved import SavedModel, parse_model
from outlive_workers.options import ModelId, Seed
from outlive_workers.result import Result
from outlive_workers.stats.intervals import Interval
from outlive_workers.validation.engine import Contender, run_study
from outlive_workers.validation.folds import Validation
from outlive_workers.validation.performance import Performance

_SCORE = "the model's score"


class _Subjects(EndpointParams):
    terms: Terms = Field(min_length=1, description="What the clinic already knows, such as age and stage.")
    model: ModelId | None = Field(
        None,
        title="Saved model",
        description="Judge this model's fixed score, in patients who are new to it, in place of the learner.",
        json_schema_extra={"x-survival": True},
    )
    learner: GeneLearner = Field(Ridge(), json_schema_extra={"x-when": {"model": False}})
    validation: Validation = Field(Validation(), title="Cross-validation")
    horizon: Horizon = None
    seed: Seed = 1


def _match_only_a_model(schema: dict[str, Any]) -> None:
    for name in applying.Matching.model_fields:
        schema["properties"][name]["x-when"] = {"model": True}


class Params(applying.Matching, _Subjects):
    model_config = ConfigDict(json_schema_extra=_match_only_a_model)


def run(params: Params, context: Context) -> Result:
    saved = None if params.model is None else context.load(params.model, parse_model)
    learner = Cox() if saved else params.learner
    selection, data = load_training(params, context, params.terms, [learner], params.validation)
    clinical = data.terms
    if saved:
        selection, data = _with_score(saved, selection, clinical, params, context)
    elif not data.gene_names:
        raise InputError(
            f'"{selection.source.name}" has no expression matrix. Choose a saved model to judge.'
        )
    genes = "Score" if saved else "Genes"
    contenders = [
        Contender("clinical", "Clinical alone", Cox(), clinical, final=not saved),
        Contender("genes", f"{genes} alone", learner, data.terms[len(clinical) :], final=not saved),
        Contender("both", f"Clinical and {genes.lower()}", learner, final=not saved),
    ]
    study = plan_study(selection, data, contenders, params.validation, params.seed, params.horizon)
    performances = [Performance(study, one) for one in run_study(study, context.map)]
    alone, only_genes, both = performances
    gain, brier = both.difference(alone, "c_index"), both.difference(alone, "integrated_brier")
    horizon = words.horizon_text(study.yardstick, selection)
    more_tables, more_figures = figures.diagnostics(performances, selection)
    drawn = {"comparison": figures.comparison_figure(performances)}
    risks = {one.title: one.risk for one in performances if one.risk is not None}
    if risks:
        drawn["decision_curves"], more_tables["net_benefit"] = figures.decision_curves(
            selection.survival, risks, study.yardstick.horizon, horizon, ""
        )
    all_tables = {
        "performance": tables.performance_table(performances, selection),
        "differences": tables.differences_table(
            [(both, alone), (both, only_genes), (only_genes, alone)], selection
        ),
        "metrics": tables.estimates_table(performances, selection),
        "folds": tables.folds_table(performances, selection),
        **more_tables,
        "scores": tables.scores_table(performances, selection),
    }
    subject = f'The score of "{saved.name}"' if saved else "The genes"
    return Result(
        headline=_headline(subject, bool(saved), alone.estimates["c_index"], both.estimates["c_index"], gain),
        highlights=[
            verdict.interval_highlight("Gain in C", gain, "+z.3f"),
            *[verdict.interval_highlight("Change in integrated Brier score", brier, "+z.3f")] * bool(risks),
            selection.count_highlight(),
        ],
        summary={
            **selection.summary(),
            "c_index": {one.key: one.estimates["c_index"].value for one in performances},
            "c_index_gain": vars(gain),
            "integrated_brier_change": vars(brier),
            **({"model_id": params.model, "cohort_ids": [params.cohort]} if saved else {}),
        },
        tables=tables.with_titles(all_tables, study),
        figures=drawn | more_figures,
        notes=[*selection.notes, *words.fold_notes(performances)],
        methods=(
            f"{describe_data(selection, data)}A Cox model of the clinical terms was compared with "
            f"{'the fixed score' if saved else 'the genes'} alone and with both, on the same patients and "
            f"folds. {learner.methods()} {words.validation_methods(study, selection)}"
            + f" Net benefit was taken at {horizon} from the out-of-fold risks."
            * bool(risks)
        ),
        references=[*learner.references, *words.validation_references(study), *[words.VICKERS] * bool(risks)],
        artifacts=[
            save_model(selection, study, one.findings.contender, final, one)
            for one in performances
            if (final := one.findings.final) and not final.refusal
        ],
    )


def _with_score(
    saved: SavedModel,
    selection: Selection,
    terms: tuple[tuple[str, ...], ...],
    params: Params,
    context: Context,
) -> tuple[Selection, Dataset]:
    applied = applying.apply_model(saved, selection.source, params, load_aliases(params.aliases, context))
    remedy = "Leave the model out to judge its learner by cross-validation, or choose another cohort."
    selection = exclusions.new_patients(
        saved, exclusions.scorable(selection, applied.scored), applied.hashes, remedy
    )
    score = Column(_SCORE, applied.scored.scores[selection.rows])
    selection = replace(
        selection, columns={**selection.columns, _SCORE: score}, notes=[*selection.notes, *applied.notes]
    )
    return selection, selection.dataset([*terms, (_SCORE,)], genes=False)


def _headline(subject: str, singular: bool, alone: Interval, both: Interval, gain: Interval) -> str:
    s = "s" if singular else ""
    finding = f"add{s} nothing clear to the clinical model"
    if gain.lower > 0:
        finding = f"add{s} to the clinical model"
    elif gain.upper < 0:
        finding = f"make{s} the clinical model worse"
    return (
        f"{subject} {finding}: out-of-fold C goes from {alone.value:.3f} to {both.value:.3f}, a change of "
        f"{gain.text('+z.3f')}."
    )


ADDED_VALUE = Analysis(
    name="added_value",
    title="Added value",
    description="Compare clinical factors alone, genes alone and both, with decision curves.",
    question="Does a model hold in new patients?",
    params=Params,
    run=run,
    method="validation",
    rank=20,
)
