"""A neural network on clinical terms, set against Cox regression and Kaplan-Meier on the same folds."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import EndpointParams
from outlive_workers.analyses.modelling import figures, tables, verdict, words
from outlive_workers.analyses.modelling.saving import plan_study, save_model
from outlive_workers.analyses.modelling.training import (
    Horizon,
    describe_data,
    load_training,
    name_contenders,
)
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Floats
from outlive_workers.cohort.coding import MOST_TERMS
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Axis, Figure, Line, Mark, Panel, Points
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.cox import Cox
from outlive_workers.learners.data import Dataset, centre
from outlive_workers.learners.linear import Baseline, LinearModel
from outlive_workers.learners.neural import NetworkSettings, Neural
from outlive_workers.options import ADVANCED, Seed, VariableName
from outlive_workers.result import Highlight, Result, Table, column
from outlive_workers.stats.kaplan_meier import kaplan_meier
from outlive_workers.validation.engine import run_study
from outlive_workers.validation.folds import Validation
from outlive_workers.validation.performance import Performance

POINTS = 201


class _Terms(EndpointParams):
    terms: list[VariableName] = Field(
        min_length=1, max_length=MOST_TERMS, title="Inputs", description="Clinical variables or genes."
    )


class NeuralNetworkParams(NetworkSettings, _Terms):
    patient: str | None = Field(
        None,
        max_length=500,
        title="Show this patient",
        description="The id of the patient whose predicted curve is drawn. By default the first.",
    )
    validation: Validation = Field(Validation(), title="Cross-validation", json_schema_extra=ADVANCED)
    horizon: Horizon = None
    seed: Seed = 1


class _KaplanMeier(Learner):
    """Gives every patient the curve of the training set. Any useful model must beat it."""

    name: str = "kaplan_meier"
    title: ClassVar[str] = "Kaplan-Meier"
    uses_genes: ClassVar[bool] = False

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        curve = kaplan_meier(data.survival)
        baseline = Baseline(times=curve.times, hazard=-np.log(np.maximum(curve.survival, 1e-300)))
        predictors = centre(replace(data, terms=())).all_predictors
        return Fit(
            LinearModel(predictors=predictors, weights=np.empty(0), baseline=baseline), np.empty(0, np.int64)
        )

    def methods(self) -> str:
        return "The Kaplan-Meier curve of the training set served as the model without predictors."


def run(params: NeuralNetworkParams, context: Context) -> Result:
    network = Neural(genes=0, **params.model_dump(include=set(NetworkSettings.model_fields)))
    learners = [network, Cox(), _KaplanMeier()]
    # Loaded as for Cox, which reads no matrix: a patient without an array still counts.
    selection, data = load_training(params, context, params.terms, learners[1:], params.validation)
    if params.patient is not None and params.patient not in selection.ids:
        raise InputError(f'No patient "{params.patient}" is among the {len(selection):,} with complete data.')
    row = 0 if params.patient is None else selection.ids.index(params.patient)
    contenders = name_contenders(learners)
    study = plan_study(selection, data, contenders, params.validation, params.seed, params.horizon)
    findings = run_study(study, context.map, span=(0.0, 0.9))
    performances = [Performance(study, one) for one in findings]
    (ours, cox, _), final = performances, findings[0].final
    assert final is not None
    if final.refusal:
        raise InputError(final.refusal)
    times = np.linspace(0, data.survival.time.max(), POINTS)
    curves = context.map(_predict, (data, row, times, params.seed), learners, "Predicting", (0.9, 0.98))
    by_title = {learner.title: curve for learner, curve in zip(learners, curves, strict=True)}
    checks, plots = figures.diagnostics(performances, selection)
    size = int(final.fit.tuned.get("Hidden units", params.hidden or 0))
    drawn = {name: f.model_copy(update={"section": "Network"}) for name, f in final.fit.figures.items()}
    all_tables = {
        "performance": tables.performance_table(performances, selection),
        "measures": tables.estimates_table(performances, selection),
        "differences": tables.differences_table([(ours, other) for other in performances[1:]], selection),
        **checks,
        "patient": Table(
            title="The patient's predicted survival",
            section="Network",
            columns=[
                column("time", selection.time_label, times),
                *(column(one.name, one.title, by_title[one.title], "percent") for one in learners),
            ],
        ),
    }
    return Result(
        headline=_headline(*performances),
        highlights=[
            selection.count_highlight(),
            verdict.interval_highlight("Network's out-of-fold C", ours.estimates["c_index"]),
            verdict.interval_highlight("Cox model's", cox.estimates["c_index"]),
            Highlight(
                label="Hidden units", value=f"{size}", detail="" if params.hidden else "By cross-validation"
            ),
        ],
        summary={
            **selection.summary(),
            **{name: found.value for name, found in ours.estimates.items()},
            "hidden": size,
            "horizon": study.yardstick.horizon,
            "patient": selection.ids[row],
        },
        tables=tables.with_titles(all_tables, study),
        figures={"patient": _patient_figure(selection, row, times, by_title), **drawn, **plots},
        notes=[
            *selection.notes,
            *final.fit.notes,
            *(
                n
                for n in words.fold_notes([ours, cox])
                if not any(own.text in n.text for own in final.fit.notes)
            ),
        ],
        methods=" ".join(
            [
                describe_data(selection, data).strip(),
                *(learner.methods() for learner in learners),
                words.validation_methods(study, selection),
            ]
        ),
        references=[*Neural.references, *Cox.references, *words.validation_references(study)],
        artifacts=[
            save_model(selection, study, one.findings.contender, one.findings.final, one)
            for one in (ours, cox)
            if one.findings.final and not one.findings.final.refusal
        ],
    )


def _predict(shared: tuple[Dataset, int, Floats, int], learner: Learner) -> Floats:
    """From a model fitted without the patient."""
    data, row, times, seed = shared
    own = np.arange(len(data)) == row
    model = learner.fit(data.take(~own), seed).model
    curve = model.survival(model.predictors.matrix_of(data.take(own)), times)
    assert curve is not None
    return np.asarray(curve[0])


def _headline(network: Performance, cox: Performance, nobody: Performance) -> str:
    c = network.estimates["c_index"]
    if np.isnan(c.value):
        return verdict.headline([network])
    gain = network.difference(cox, "c_index")
    rank = "better than" if gain.lower > 0 else "worse than" if gain.upper < 0 else "about as well as"
    worse = network.difference(nobody, "integrated_brier").value > 0
    return (
        f"The network ranks held-out patients {rank} Cox regression (C {c.value:.3f} against "
        f"{cox.estimates['c_index'].value:.3f})"
        f"{', and its curves are less accurate than one Kaplan-Meier curve for all' if worse else ''}."
    )


def _patient_figure(selection: Selection, row: int, times: Floats, curves: dict[str, Floats]) -> Figure:
    end, event = float(selection.survival.time[row]), bool(selection.survival.event[row])
    marks: list[Mark] = [
        Line(x=times, y=curve, name=title, colour=k, steps=k > 0, width=1.0 if k else 1.6)
        for k, (title, curve) in enumerate(curves.items())
    ]
    x, y = np.array([0, end, times[-1]]), np.array([1.0, 0, 0]) if event else np.array([1.0, 1, np.nan])
    marks.append(Line(x=x, y=y, steps=True, name="Observed", colour="ink", dash="dotted"))
    if not event:
        marks.append(Points(x=x[1:2], y=y[1:2], symbol="censor", name="Observed", colour="ink", size=1.5))
    what = "had the event" if event else "was censored"
    return Figure(
        title="One patient's predicted survival",
        panels=[
            Panel(
                marks=marks,
                x=Axis(label=selection.time_label),
                y=Axis(label="Survival probability", limits=(0, 1)),
            )
        ],
        caption=(
            f"Patient {selection.ids[row]} {what} at {selection.duration(end)}. The models were fitted "
            "without this patient. Kaplan-Meier is the curve of all the others."
        ),
    )


NEURAL_NETWORK = Analysis(
    name="neural_network",
    title="Neural network",
    description="Whether a small neural network predicts survival better than Cox regression does.",
    question="Which factors matter?",
    params=NeuralNetworkParams,
    run=run,
    method="neural",
    rank=70,
)
