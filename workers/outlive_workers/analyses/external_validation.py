"""A saved model in new cohorts, with nothing refitted."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import OutcomeParams, select_from
from outlive_workers.analyses.modelling import applying, endpoints, exclusions
from outlive_workers.analyses.modelling.aliases import load_aliases
from outlive_workers.analyses.modelling.applying import Applied, Matching
from outlive_workers.analyses.modelling.evaluation import Judging, Times, judge
from outlive_workers.analyses.modelling.evaluation_parts import Entry
from outlive_workers.analyses.modelling.known_classes import select_classes
from outlive_workers.analyses.modelling.training import Horizon
from outlive_workers.analyses.selection import Selection
from outlive_workers.cohort.cohort import Cohort, TimeUnit
from outlive_workers.errors import InputError
from outlive_workers.learners.saved import SavedModel, parse_model
from outlive_workers.options import ADVANCED, CohortId, ColumnName, EndpointName, ModelId, Options
from outlive_workers.result import Result, info, warning
from outlive_workers.stats.outcomes import Numbers
from outlive_workers.validation.external import Case
from outlive_workers.validation.metrics import Yardstick
from outlive_workers.validation.risk_groups import quantile_cuts
from outlive_workers.validation.scored import unsupported, unsupported_text
from outlive_workers.wording import counted, distinct_names, listed


class _Subjects(Options):
    model: ModelId = Field(title="Model")
    cohorts: list[CohortId] = Field(min_length=1, max_length=50, title="Cohorts")
    endpoint: EndpointName | None = Field(
        None, title="Endpoint", description="By default the one named like the model's, or else the first."
    )
    horizon: Horizon = None


class Params(Judging, Matching, _Subjects):
    time_unit: TimeUnit | None = Field(
        None,
        title="Unit of the times",
        description="Of the horizon, the other times and the results. By default the model's.",
        json_schema_extra=ADVANCED,
    )
    same_unit: bool = Field(
        False,
        title="Times are in the model's unit",
        description="Says so where the model or a cohort states no unit.",
        json_schema_extra=ADVANCED,
    )
    grid: Times = Field(
        [],
        max_length=200,
        title="Times of the integrated Brier score",
        description="By default 20 times, evenly up to the horizon.",
        json_schema_extra=ADVANCED,
    )
    outcome: ColumnName | None = Field(
        None,
        title="Outcome column",
        description="For a model of a number or of two classes. By default the one named as in training.",
        json_schema_extra=ADVANCED,
    )
    keep_training_patients: bool = Field(
        False,
        title="Keep the model's training patients",
        description="They are otherwise left out, as they make every figure optimistic.",
        json_schema_extra=ADVANCED,
    )


def run(params: Params, context: Context) -> Result:
    saved, aliases = context.load(params.model, parse_model), load_aliases(params.aliases, context)
    ids = list(dict.fromkeys(params.cohorts))
    cohorts = _named_apart([context.cohort(cohort_id) for cohort_id in ids])
    applied = [applying.apply_model(saved, cohort, params, aliases) for cohort in cohorts]
    notes = [note for one in applied for note in one.notes]
    unit, horizon = None, None
    if saved.target.kind == "survival":
        cohorts = endpoints.with_one_endpoint(cohorts, params.endpoint, saved)
        notes = [*endpoints.endpoint_notes(saved, cohorts), *notes]
        units = [params.time_unit, saved.target.unit, *(cohort.endpoint().unit for cohort in cohorts)]
        unit = next(filter(None, units), None)
        cohorts = [endpoints.converted(cohort, unit, saved, params.same_unit) for cohort in cohorts]
    selections = [_select(saved, cohort, one, params) for cohort, one in zip(cohorts, applied, strict=True)]
    if saved.target.kind == "survival":
        horizon = params.horizon or endpoints.common_horizon(saved, selections, unit)
    entries = [
        _entry(saved, s, one, horizon, unit, params) for s, one in zip(selections, applied, strict=True)
    ]
    result = judge(entries, f'"{saved.name}"', params, context)
    result.summary |= {"model_id": params.model, "model": saved.name, "cohort_ids": ids}
    result.tables |= applying.missing_genes_table(saved, applied)
    result.notes = list(dict.fromkeys([*notes, *result.notes]))
    where = listed([f'"{s.source.name}" ({counted(s.flow.patients, "patient")})' for s in selections], 50)
    opening = f'The model "{saved.name}" was applied without refitting to {where}.'
    result.methods = f"{opening}{applied[0].methods} {result.methods}"
    return result


def _named_apart(cohorts: list[Cohort]) -> list[Cohort]:
    names = distinct_names([cohort.name for cohort in cohorts])
    return [replace(cohort, name=name) for cohort, name in zip(cohorts, names, strict=True)]


def _select(saved: SavedModel, cohort: Cohort, applied: Applied, params: Params) -> Selection:
    selection = exclusions.scorable(_with_outcome(saved, cohort, params), applied.scored)
    if not params.keep_training_patients:
        remedy = (
            'Choose another cohort, or turn on "Keep the model\'s training patients" for optimistic figures.'
        )
        return exclusions.new_patients(saved, selection, applied.hashes, remedy)
    if seen := int(exclusions.training_rows(saved, selection, applied.hashes).sum()):
        count = f"{'' if exclusions.knows_all(saved) else 'At least '}{seen:,} of {len(selection):,} rows"
        text = f"{count} were in the training data, so these figures are optimistic."
        selection = replace(selection, notes=[*selection.notes, warning(text)])
    return selection


def _with_outcome(saved: SavedModel, cohort: Cohort, params: Params) -> Selection:
    target = saved.target
    if target.kind == "survival":
        factor = endpoints.to_model_time(saved, cohort.endpoint().unit, params.same_unit)
        if target.landmark and factor is None:
            raise InputError(f'The model has a landmark, so it and "{cohort.name}" need a time unit.')
        landmark = target.landmark / factor if target.landmark and factor else None
        return select_from(cohort, OutcomeParams(cohort="", landmark=landmark))
    if target.classes:
        given = params.endpoint if target.survival_past else params.outcome
        return select_classes(saved, cohort, given, params.same_unit)
    name = params.outcome or target.name
    selection = select_from(cohort, OutcomeParams(cohort="", outcome=name))
    return replace(selection, known_outcome=Numbers(cohort.variable(name).numbers()[selection.rows]))


def _entry(
    saved: SavedModel,
    selection: Selection,
    applied: Applied,
    horizon: float | None,
    unit: TimeUnit | None,
    params: Params,
) -> Entry:
    name, outcome, rows = selection.source.name, selection.outcome, selection.rows
    # A horizon in a unit means nothing to a cohort without one.
    shared_clock = selection.unit == unit or len(params.cohorts) == 1
    try:
        yardstick = Yardstick.of(
            outcome,
            horizon if selection.unit == unit or (shared_clock and params.horizon) else None,
            selection.unit,
            sampled_by_outcome=selection.source.sampled_by_outcome,
            at=params.times if shared_clock else (),
            grid=params.grid if shared_clock else (),
        )
    except InputError as error:
        raise InputError(f'In "{name}": {error}') from None
    factor, notes = endpoints.to_model_time(saved, selection.unit, params.same_unit), []
    predictions = yardstick.predict(saved.model, applied.scored.x[rows], factor or 1.0)
    if saved.training is None:
        notes.append(
            info(
                "A published signature predicts no absolute risk, so there is no Brier score or calibration."
            )
        )
    elif predictions.survival is not None:
        survival = None
        if factor is None:
            text = (
                "The model or the cohort states no time unit, so there is no Brier score or calibration "
                "plot. If "
                'the units are the same, turn on "Times are in the model\'s unit" (same_unit).'
            )
            notes.append(warning(text))
        elif not saved.training.sampled_by_outcome:
            survival = np.where(unsupported(saved, yardstick.times * factor), np.nan, predictions.survival)
        if factor and unsupported(saved, selection.survival.time.max(keepdims=True) * factor)[0]:
            notes.append(
                info(f"{unsupported_text(saved)} Later follow-up counts only in the ranking measures.")
            )
        predictions = replace(predictions, survival=survival)
    stratum = selection.source.columns.get(str(saved.settings.get("strata") or ""))
    strata = None if stratum is None else stratum.take(rows).factor()[0] + 1
    own = applied.scored.cuts
    cuts = own.get(params.risk_groups) or next(iter(own.values()), None)
    subdistribution = saved.target.competing_events and saved.settings.get("competing") == "subdistribution"
    case = Case(outcome, predictions, yardstick, selection.patients, strata, subdistribution)
    selection = replace(selection, notes=[*selection.notes, *notes])
    if cuts:
        return Entry(name, selection, case, cuts, "the model's own cut-points")
    quantiles = quantile_cuts(predictions.scores, params.risk_groups)
    return Entry(name, selection, case, quantiles, "quantiles of this cohort, for want of the model's own")


EXTERNAL_VALIDATION = Analysis(
    name="external_validation",
    title="External validation",
    description="Test a saved model in other cohorts, with nothing refitted.",
    question="Does a model hold in new patients?",
    params=Params,
    run=run,
    method="models",
    rank=10,
)
