"""Predicted curves for chosen or typical patients, and the nomogram."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from outlive_workers.analyses.regression.estimates import Estimates
from outlive_workers.analyses.regression.study import Study
from outlive_workers.arrays import Floats
from outlive_workers.cohort.coding import MOST_TERMS, Coding
from outlive_workers.cohort.column import Column, level_key
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Axis, Figure, Mark, Panel
from outlive_workers.figures.nomogram import Effect, nomogram
from outlive_workers.figures.survival_curves import MOST_BANDS, step_marks
from outlive_workers.options import Level, Options, VariableName
from outlive_workers.result import Result, Table, column, info, warning
from outlive_workers.stats.kaplan_meier import Z, step_values
from outlive_workers.wording import listed, number

PREDICTIONS = "Predictions"
MOST_CURVES = 12
MOST_NOMOGRAM_TERMS = 15
MOST_NOMOGRAM_STRATA = 4


class Setting(Options):
    variable: VariableName = Field(title="Variable")
    value: Level = Field(title="Value")


class Profile(Options):
    """A patient to predict for. A variable that is left out takes its typical value."""

    name: str = Field("", max_length=100, title="Name")
    values: list[Setting] = Field([], max_length=MOST_TERMS, title="Values")


@dataclass(frozen=True)
class Request:
    """Which curves to draw, and at which times to read them."""

    by: str | None
    profiles: Sequence[Profile]
    times: Floats
    time_texts: list[str]
    time_label: str


def add_curves(result: Result, estimates: Estimates, coding: Coding, request: Request) -> None:
    study = estimates.study
    columns = {**({study.stratum.name: study.stratum} if study.stratum else {}), **study.columns}
    typical = {name: _typical(source, _is_stratum(study, name)) for name, source in columns.items()}
    profiles = [_chosen(result, profile, k, columns) for k, profile in enumerate(request.profiles)]
    profiles = profiles or _varied(estimates, coding, columns, request.by)
    marks: list[Mark] = []
    names: list[str] = []
    rows, unsupported = [], []
    for name, chosen in profiles:
        values = typical | chosen
        x = coding.matrix({key: replace(c, values=np.array([values[key]])) for key, c in columns.items()}, 1)[
            0
        ]
        stratum = _stratum_code(study, columns, values)
        hazard = estimates.hazards.predict(x, estimates.variance, stratum)
        if not len(hazard.times) or not hazard.se[-1] < 100 * hazard.values[-1]:
            unsupported.append(name)
            continue
        end = estimates.data.sets.times[estimates.data.sets.bounds[stratum + 1] - 1]
        times = np.append(hazard.times, end)
        total, se = (np.append(part, part[-1]) for part in (hazard.values, hazard.se))
        curve, lower, upper = _on_scale(study, total, se)
        banded = len(profiles) <= MOST_BANDS and not study.subdistribution
        initial = float(study.outcome.competing is None and not study.subdistribution)
        marks += step_marks(times, curve, (lower, upper) if banded else None, initial, name, len(names))
        names.append(name)
        total, se = (
            np.where(request.times > end, np.nan, step_values(times, v, request.times, 0))
            for v in (total, se)
        )
        rows.append([request.times, *_on_scale(study, total, se), total, se])
    if unsupported:
        text = f"No curve is predicted for {listed(unsupported)}: the data hold no events to base it on."
        result.notes.append(info(text))
    if not names:
        return
    used = {v.name for term in coding.terms for v in term.variables} | {
        study.stratum.name if study.stratum else ""
    }
    held = [
        f"{name} {_spelled(columns[name], value)}"
        for name, value in typical.items()
        if name in used and any(name not in chosen for _, chosen in profiles)
    ]
    caption = (
        f"Other variables are held at their median or commonest value: {listed(held, 12)}." if held else ""
    )
    caption += " The values are assumed not to change with time." if study.repeats else ""
    key, label = _scale_name(study)
    y = Axis(label=label, limits=(0, 1) if key == "survival" else None)
    result.figures["predicted"] = Figure(
        title=f"Predicted {label.lower().removesuffix(' probability')}",
        panels=[Panel(marks=marks, x=Axis(label=request.time_label), y=y)],
        caption=caption.strip(),
        section=PREDICTIONS,
    )
    time, value, lower, upper, total, se = np.hstack(rows)
    table = [
        column("profile", "Patient", [name for name in names for _ in request.times], "text"),
        column("time", request.time_label, time),
        column(
            key, label, value, "number" if key == "cumulative_hazard" else "percent", missing="past follow-up"
        ),
    ]
    if not study.subdistribution:
        table += [
            column("lower", "Lower 95%", lower, table[-1].format),
            column("upper", "Upper 95%", upper, table[-1].format),
            *[column("cumulative_hazard", "Cumulative hazard", total)] * (key == "survival"),
            column("cumulative_hazard_se", "SE of the cumulative hazard", se),
        ]
    result.tables["predicted"] = Table(
        title="Predictions at chosen times", section=PREDICTIONS, columns=table
    )


def _scale_name(study: Study) -> tuple[str, str]:
    if study.subdistribution:
        return "incidence", "Cumulative incidence"
    if study.outcome.competing is None:
        return "survival", "Survival probability"
    # With competing events, exp(-H) is nobody's chance of anything.
    return "cumulative_hazard", "Cause-specific cumulative hazard"


def _on_scale(study: Study, hazard: Floats, se: Floats) -> tuple[Floats, Floats, Floats]:
    low, high = np.maximum(hazard - Z * se, 0), hazard + Z * se
    if study.subdistribution:
        return -np.expm1(-hazard), -np.expm1(-low), -np.expm1(-high)
    if study.outcome.competing is None:
        return np.exp(-hazard), np.exp(-high), np.exp(-low)
    return hazard, low, high


def _is_stratum(study: Study, name: str) -> bool:
    return study.stratum is not None and study.stratum.name == name


def _stratum_code(study: Study, columns: dict[str, Column], values: dict[str, float]) -> int:
    if study.stratum is None:
        return 0
    source, value = columns[study.stratum.name], values[study.stratum.name]
    if value not in source.values:
        raise InputError(f"No stratum has {source.name} {_spelled(source, value)}. Choose one that occurs.")
    return int(np.searchsorted(np.unique(source.values), value))


def _spelled(source: Column, value: float) -> str:
    return source.spell(value) if source.levels else source.spellings.get(value) or number(value, 4)


def _typical(source: Column, categorical: bool) -> float:
    if source.levels is None and not categorical:
        return float(np.quantile(source.values, 0.5, method="lower"))
    distinct, counts = np.unique(source.values, return_counts=True)
    return float(distinct[counts.argmax()])


def _in_model(columns: dict[str, Column], name: str) -> Column:
    if name not in columns:
        raise InputError(
            f'Curves cannot be predicted by "{name}": the model has only {listed(list(columns), 10)}.'
        )
    return columns[name]


def _chosen(
    result: Result, profile: Profile, k: int, columns: dict[str, Column]
) -> tuple[str, dict[str, float]]:
    values = {}
    for setting in profile.values:
        source, value = _in_model(columns, setting.variable), level_key(setting.value)
        if source.levels is not None:
            value = source.values_of([setting.value])[0]
        elif isinstance(value, str):
            raise InputError(
                f'"{source.name}" is a number, so a patient cannot have the value "{setting.value}".'
            )
        elif not source.values.min() <= value <= source.values.max():
            text = f"{source.name} {number(value)} lies outside the data, so its curve is an extrapolation."
            result.notes.append(warning(text))
        values[source.name] = value
    described = ", ".join(
        f"{name} {_spelled(columns[name], value)}" for name, value in list(values.items())[:4]
    )
    return profile.name or (f"{k + 1}: {described}" if values else "Typical patient"), values


def _varied(
    estimates: Estimates, coding: Coding, columns: dict[str, Column], by: str | None
) -> list[tuple[str, dict[str, float]]]:
    """By the levels or quartiles of one variable: by default that of the clearest effect."""
    if by is None:
        owners = [term.variables[0].name for term in coding.terms for _ in term.levels()]
        by = owners[int(np.argmin(np.nan_to_num(estimates.p, nan=2)))]
    source = _in_model(columns, by)
    values = np.unique(source.values)
    if source.levels is None and len(values) > 4 and not _is_stratum(estimates.study, by):
        quartiles = np.unique(np.quantile(source.values, [0.25, 0.5, 0.75], method="lower"))
        values = quartiles if len(quartiles) > 1 else values[[0, len(values) // 2]]
    return [(f"{by} {_spelled(source, value)}", {by: value}) for value in values[:MOST_CURVES].tolist()]


def add_nomogram(result: Result, estimates: Estimates, coding: Coding, request: Request) -> None:
    """Only of a model that adds up simple terms and predicts absolute risk."""
    study, fit, sets = estimates.study, estimates.fit, estimates.data.sets
    strata = study.stratum.factor()[1] if study.stratum else ("",)
    obstacles = {
        "interactions": any(len(term.variables) > 1 for term in coding.terms),
        "a hazard ratio that is not estimable": fit.diverging.any(),
        "competing events, for which Fine-Gray regression has one": _scale_name(study)[0]
        == "cumulative_hazard",
        "variables that change with time": study.repeats,
        f"more than {MOST_NOMOGRAM_TERMS} terms": len(coding.terms) > MOST_NOMOGRAM_TERMS,
        f"more than {MOST_NOMOGRAM_STRATA} strata": len(strata) > MOST_NOMOGRAM_STRATA,
    }
    if reasons := [reason for reason, holds in obstacles.items() if holds]:
        result.notes.append(info(f"There is no nomogram for a model with {reasons[0]}."))
        return
    effects = [
        Effect(term.name, fit.coef[group], term.variables[0].levels, term.variables[0].limits)
        for term, group in zip(coding.terms, coding.groups(), strict=True)
        if fit.coef[group].any()
    ]
    at_means = float(fit.coef @ estimates.data.means[fit.columns])
    what = "Risk by" if study.subdistribution else "Survival at"
    log_hazards = {}
    for code, level in enumerate(strata):
        hazards = step_values(*estimates.hazards.baseline(code), request.times, 0)
        within = f", {study.stratum.name} {level}" if study.stratum else ""
        for time, text, hazard in list(zip(request.times, request.time_texts, hazards, strict=True))[:4]:
            if hazard > 0 and time <= sets.times[sets.bounds[code + 1] - 1]:
                log_hazards[f"{what} {text}{within}"] = math.log(hazard) - at_means
    if effects:
        highest = float(estimates.hazards.linear_predictor.max()) + at_means
        figure, table = nomogram(effects, highest, log_hazards, risk=study.subdistribution)
        result.figures["nomogram"], result.tables["nomogram"] = figure, table
