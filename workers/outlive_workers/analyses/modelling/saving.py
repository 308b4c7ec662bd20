"""From selected rows to a study, and from its final fit to a saved model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.modelling.tables import estimates_table
from outlive_workers.analyses.modelling.words import fold_notes, validation_methods
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Ints
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Fit, Learner, Model
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.saved import Estimate, SavedModel, Target, Training
from outlive_workers.result import Note, Table
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.outcomes import Classes, Survival
from outlive_workers.validation.engine import Contender, Findings, Study, run_study
from outlive_workers.validation.final import Final, describe_fit, selected_columns
from outlive_workers.validation.folds import Folds, Validation
from outlive_workers.validation.metrics import METRICS, Yardstick
from outlive_workers.validation.overlap import fingerprints, traits
from outlive_workers.validation.performance import Performance
from outlive_workers.validation.risk_groups import GROUP_NAMES, quantile_cuts


def plan_study(
    selection: Selection,
    data: Dataset,
    contenders: Sequence[Contender],
    validation: Validation | None,
    seed: int,
    horizon: float | None = None,
) -> Study:
    """`validation.columns` must have been given to `select`."""
    folds = None
    if validation:
        own = selection.columns[validation.fold_column] if validation.fold_column is not None else None
        folds = Folds(validation, data, seed, own)
    by_outcome = selection.source.sampled_by_outcome
    yardstick = Yardstick.of(data.outcome, horizon, selection.unit, sampled_by_outcome=by_outcome)
    return Study(data, contenders, folds, yardstick, seed)


def save_model(
    selection: Selection,
    study: Study,
    contender: Contender,
    final: Final,
    performance: Performance | None,
    outcome_name: str | None = None,
) -> SavedModel:
    data, source, model = study.data, selection.source, final.fit.model
    variables = {variable.name for term in model.predictors.coding.terms for variable in term.variables}
    gene_terms = {name: selection.columns[name].values for name in sorted(variables - source.columns.keys())}
    stepped = {record.get("variable") for record in source.history}
    columns = selected_columns(final.fit)
    return SavedModel(
        name=f"{contender.title} on {source.name}",
        learner=contender.learner.name,
        title=contender.title,
        settings=contender.learner.model_dump(mode="json", exclude={"name"}),
        tuned={label: value for label, value in final.fit.tuned.items() if np.isfinite(value)},
        methods=contender.learner.methods(),
        model=model,
        target=_target(selection, study, outcome_name),
        training=Training(
            cohorts=[source.name],
            n=selection.flow.patients,
            events=selection.flow.events,
            organism=source.organism,
            sampled_by_outcome=source.sampled_by_outcome,
            seed=study.seed,
        ),
        selected=columns[columns >= 0],
        repeated=_repeated(data.gene_names, model.predictors.positions),
        genes=final.genes,
        gene_terms={name: (values.mean(), values.std(ddof=1)) for name, values in gene_terms.items()},
        columns=[name for name in source.columns if name in variables or name in stepped],
        history=_shareable(source.history),
        cuts=_cuts(final, performance) if isinstance(data.outcome, Survival) else {},
        performance=card_estimates(performance.estimates) if performance else [],
        validation=performance.folds.wording if performance else "",
        fingerprints=fingerprints(traits(selection.ids, final.hashes, data.outcome)),
    )


def _shareable(history: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Steps that choose patients are never repeated, and could name them."""
    return [dict(record) for record in history if record["step"] not in ("subset", "partition")]


def _target(selection: Selection, study: Study, name: str | None) -> Target:
    outcome = study.data.outcome
    if isinstance(outcome, Classes) and selection.survival_past:
        endpoint, time = selection.survival_past
        return Target(
            kind="classes", name=endpoint.name, unit=endpoint.unit, classes=outcome.names, survival_past=time
        )
    if isinstance(outcome, Classes):
        return Target(kind="classes", name=name or "", classes=outcome.names)
    if not isinstance(outcome, Survival) or selection.endpoint is None:
        return Target(kind="number", name=name or "")
    return Target(
        kind="survival",
        name=selection.endpoint.name,
        unit=selection.unit,
        landmark=selection.landmark,
        last_time=float(outcome.time.max()),
        horizon=study.yardstick.horizon,
        competing_events=outcome.competing is not None,
    )


def _repeated(names: Sequence[str], positions: Ints) -> dict[int, tuple[int, int]]:
    if len(set(names)) == len(names):
        return {}
    rows = defaultdict(list)
    for position, name in enumerate(names):
        rows[name].append(position)
    copies = {j: (position, rows[names[position]]) for j, position in enumerate(positions.tolist())}
    return {
        j: (every.index(position), len(every)) for j, (position, every) in copies.items() if len(every) > 1
    }


def _cuts(final: Final, performance: Performance | None) -> dict[int, list[float]]:
    """A gene model spreads its training patients wider than it will spread new ones."""
    scores = final.scores
    if not np.ptp(scores):
        return {}
    if performance and final.genes:
        ranked = [fold.scores for fold in performance.findings.held_out if np.ptp(fold.scores)]
        scores = np.concatenate(ranked) if ranked else scores
    return {groups: quantile_cuts(scores, groups) for groups in GROUP_NAMES}


def card_estimates(estimates: dict[str, Interval]) -> list[Estimate]:
    return [
        Estimate(
            metric=name,
            label=METRICS[name].label,
            value=found.value,
            lower=found.lower if np.isfinite(found.lower) else None,
            upper=found.upper if np.isfinite(found.upper) else None,
        )
        for name, found in estimates.items()
        if np.isfinite(found.value)
    ]


@dataclass(frozen=True)
class Validated:
    """Without validation there is only the model."""

    model: SavedModel
    estimates: dict[str, Interval]
    table: Table | None
    notes: list[Note]
    methods: str


def validate_and_save(
    selection: Selection,
    data: Dataset,
    learner: Learner,
    context: Context,
    seed: int,
    validation: Validation | None,
    *,
    model: Model | None = None,
    title: str | None = None,
    span: tuple[float, float] = (0.0, 0.97),
) -> Validated:
    """For an analysis with one learner. `model` is its fit to all the rows, if the caller has made it."""
    contender = Contender(learner.name, title or learner.title, learner, final=model is None)
    study = plan_study(selection, data, [contender], validation, seed)
    findings = Findings(contender, None, [])
    if study.folds or model is None:
        (findings,) = run_study(study, context.map, span=span)
    final = findings.final if model is None else describe_fit(Fit(model, np.empty(0, np.int64)), data)
    assert final is not None
    if final.refusal:
        raise InputError(final.refusal)
    if not study.folds:
        return Validated(save_model(selection, study, contender, final, None), {}, None, [], "")
    performance = Performance(study, findings)
    return Validated(
        save_model(selection, study, contender, final, performance),
        performance.estimates,
        estimates_table([performance], selection),
        fold_notes([performance]),
        validation_methods(study, selection),
    )
