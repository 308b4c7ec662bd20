"""Lines up the endpoints and time units of a model and of the cohorts that judge it."""

from dataclasses import replace

import numpy as np

from outlive_workers.analyses.selection import Selection
from outlive_workers.cohort.cohort import Cohort, TimeUnit, time_factor
from outlive_workers.learners.saved import SavedModel
from outlive_workers.result import Note, info, warning
from outlive_workers.validation.metrics import in_unit, usual_horizon
from outlive_workers.wording import listed


def with_one_endpoint(cohorts: list[Cohort], name: str | None, saved: SavedModel) -> list[Cohort]:
    """Beside a cohort that has the named endpoint, one with a single endpoint may call it otherwise."""
    wanted = saved.target.name if name is None else name
    has = [any(endpoint.name == wanted for endpoint in cohort.endpoints) for cohort in cohorts]
    chosen = []
    for cohort, has_it in zip(cohorts, has, strict=True):
        its_first = not has_it and (name is None or (any(has) and len(cohort.endpoints) == 1))
        chosen.append(replace(cohort, endpoints=(cohort.endpoint(None if its_first else wanted),)))
    return chosen


def endpoint_notes(saved: SavedModel, cohorts: list[Cohort]) -> list[Note]:
    ends = [(f'"{cohort.name}"', cohort.endpoint().name, cohort.endpoint().unit) for cohort in cohorts]
    if saved.training:
        ends.insert(0, ("the model", saved.target.name, saved.target.unit))
    if len(ends) == 1:
        return []
    named = listed([f'{owner} has "{name}"' for owner, name, _ in ends], 51)
    notes = [info(f'Every endpoint is named "{ends[0][1]}". Check that they count the same events.')]
    if len({name.casefold() for _, name, _ in ends}) > 1:
        notes = [
            warning(
                f"The endpoints differ: {named}. If they count other events, their figures are not alike."
            )
        ]
    if len({unit for *_, unit in ends} - {None}) > 1:
        units = listed([f"{unit} for {owner}" for owner, _, unit in ends if unit], 51)
        notes.append(info(f"The time units differ, and were converted: {units}."))
    if saved.training and saved.training.sampled_by_outcome:
        text = (
            "The model's training patients were sampled by their outcome, so its absolute risks are not "
            "judged."
        )
        notes.append(warning(text))
    return notes


def converted(cohort: Cohort, unit: TimeUnit | None, saved: SavedModel, same_unit: bool) -> Cohort:
    endpoint = cohort.endpoint()
    own = endpoint.unit or (saved.target.unit if same_unit else None)
    if own is None or unit is None:
        return cohort
    factor = time_factor(own, unit)
    start = None if endpoint.start is None else in_unit(endpoint.start, factor)
    return replace(
        cohort, endpoints=(replace(endpoint, time=in_unit(endpoint.time, factor), start=start, unit=unit),)
    )


def to_model_time(saved: SavedModel, unit: TimeUnit | None, same_unit: bool) -> float | None:
    """What turns a cohort's times into the model's; None where that would be a guess."""
    return time_factor(unit, saved.target.unit) if unit and saved.target.unit else 1.0 if same_unit else None


def common_horizon(saved: SavedModel, selections: list[Selection], unit: TimeUnit | None) -> float | None:
    """The model's own, unless follow-up in some cohort is shorter."""
    limits = [usual_horizon(s.survival, unit) for s in selections if s.unit == unit]
    if limits and saved.target.horizon and (unit is None or saved.target.unit):
        factor = time_factor(saved.target.unit, unit) if unit and saved.target.unit else 1.0
        limits.append(float(in_unit(np.array(saved.target.horizon), factor)))
    return min(limits, default=None)
