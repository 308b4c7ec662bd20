"""Judges a score that is already a column, exactly as it is given."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import EndpointParams, select
from outlive_workers.analyses.modelling.evaluation import Judging, judge
from outlive_workers.analyses.modelling.evaluation_parts import Entry
from outlive_workers.analyses.modelling.training import Horizon
from outlive_workers.arrays import Floats
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED, VariableName
from outlive_workers.result import Result, info
from outlive_workers.validation.external import Case
from outlive_workers.validation.metrics import Predictions, Yardstick, log_cumulative_hazard
from outlive_workers.validation.risk_groups import quantile_cuts


class _Score(EndpointParams):
    score: VariableName = Field(
        title="Score",
        description="A column in which a higher value means a higher risk.",
        json_schema_extra={"x-column-type": "number"},
    )
    horizon: Horizon = None
    cuts: list[float] = Field(
        [],
        max_length=3,
        title="Cut-points",
        description=(
            "Between the risk groups; a score equal to a cut goes up. By default the score's quantiles."
        ),
        json_schema_extra=ADVANCED,
    )
    is_risk: bool = Field(
        False,
        title="The score is a predicted risk",
        description="A probability of the event by the horizon. This adds the Brier score and calibration.",
        json_schema_extra=ADVANCED,
    )


class Params(Judging, _Score):
    pass


def run(params: Params, context: Context) -> Result:
    selection = select(params, context, [params.score])
    outcome, scores = selection.survival, selection.columns[params.score].numbers()
    yardstick = Yardstick.of(
        outcome,
        params.horizon,
        selection.unit,
        sampled_by_outcome=selection.source.sampled_by_outcome,
        at=params.times,
    )
    if params.is_risk:
        predictions = _as_risk(scores, yardstick, params)
        yardstick = replace(yardstick, grid=np.empty(0))
        note = "The score is a risk at the horizon alone, so the Brier score is given only there."
    else:
        predictions, yardstick = Predictions(scores, log_hazard=scores), replace(yardstick, null=None)
        note = (
            "A score gives no absolute risk, so there is no Brier score or calibration plot. The calibration "
            "slope is its log hazard ratio per unit, which should be 1 only for a Cox model's linear "
            "predictor."
        )
    cuts = sorted(set(params.cuts)) or quantile_cuts(scores, params.risk_groups)
    cuts_from = "the given cut-points" if params.cuts else "the score's quantiles in this cohort"
    case = Case(outcome, predictions, yardstick, selection.patients, subdistribution=params.is_risk)
    result = judge(
        [Entry(selection.source.name, selection, case, cuts, cuts_from)], f'"{params.score}"', params, context
    )
    result.notes += [
        info(note),
        info("If the score was made from these patients, every figure is optimistic."),
    ]
    result.methods = f'{selection.methods}The score "{params.score}" was evaluated as given. {result.methods}'
    return result


def _as_risk(scores: Floats, yardstick: Yardstick, params: Params) -> Predictions:
    if params.horizon is None:
        raise InputError("A predicted risk needs its horizon: give the time by which it holds.")
    if scores.min() < 0 or scores.max() > 1:
        raise InputError(
            f'A risk lies between 0 and 1, and "{params.score}" runs from {scores.min():g} to '
            f"{scores.max():g}."
        )
    survival = (
        None
        if yardstick.null is None
        else np.where(yardstick.times == params.horizon, 1 - scores[:, None], np.nan)
    )
    return Predictions(scores, survival, log_cumulative_hazard(1 - scores))


SCORE_EVALUATION = Analysis(
    name="score_evaluation",
    title="Evaluate a score",
    description="Learn how well a score that is already a column ranks the patients, exactly as it is given.",
    question="Does a model hold in new patients?",
    params=Params,
    run=run,
    method="models",
    quick=True,
    rank=30,
)
