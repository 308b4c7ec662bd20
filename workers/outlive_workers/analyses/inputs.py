"""The parameters that analyses share, and the one way from them to complete rows with an outcome."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.selection import Dropped, Flow, Selection, legend_names
from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.cohort.cohort import Cohort, Endpoint
from outlive_workers.cohort.column import Column
from outlive_workers.cohort.steps.apply import Steps, apply_steps, relatives
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED, CohortId, ColumnName, EndpointName, Level, Options
from outlive_workers.result import Note
from outlive_workers.stats.near_ties import TOLERANCE, merge_near_ties
from outlive_workers.stats.outcomes import Classes, Numbers, Outcome, Survival
from outlive_workers.wording import counted, listed


class CohortParams(Options):
    cohort: CohortId = Field(title="Cohort")
    steps: Steps = Field(
        [],
        title="Prepare the data",
        description="Select patients, merge categories or split a number, for this analysis only.",
        json_schema_extra=ADVANCED,
    )


class EndpointParams(CohortParams):
    endpoint: EndpointName | None = Field(
        None, title="Endpoint", description="By default the cohort's first."
    )
    landmark: float | None = Field(
        None,
        gt=0,
        title="Landmark time",
        description="Keep the patients still followed and event-free at this time, and count time from it.",
        json_schema_extra=ADVANCED,
    )


SurvivalPast = Annotated[
    float | None,
    Field(
        gt=0,
        title="Survival past",
        description="Makes two classes: an event by this time, or none. Those censored earlier are left out.",
    ),
]


class OutcomeParams(EndpointParams):
    outcome: ColumnName | None = Field(
        None,
        title="Outcome column",
        description="A number or two classes, to use instead of an endpoint.",
        json_schema_extra=ADVANCED,
    )
    target: Level | None = Field(
        None,
        title="Target class",
        description="By default the second of the outcome's two classes.",
        json_schema_extra={**ADVANCED, "x-column": "outcome"},
    )
    control: Level | None = Field(
        None,
        title="Control class",
        description="By default all the other classes.",
        json_schema_extra={**ADVANCED, "x-column": "outcome"},
    )
    survival_past: SurvivalPast = Field(None, json_schema_extra={**ADVANCED, "x-placeholder": "Not used"})

    @model_validator(mode="after")
    def _has_one_outcome(self) -> Self:
        if self.survival_past is not None and (self.outcome is not None or self.landmark is not None):
            raise ValueError("survival past a time cannot be combined with an outcome column or a landmark")
        if self.outcome is None and (self.target is not None or self.control is not None):
            raise ValueError("a target or control class needs an outcome column")
        if self.outcome is not None and self.landmark is not None:
            raise ValueError("a landmark needs an endpoint, not an outcome column")
        return self


class _Sieve:
    """Drops rows for one reason after another, and counts them."""

    def __init__(self, n_rows: int) -> None:
        self.keep = np.ones(n_rows, np.bool_)
        self.dropped: list[Dropped] = []

    def drop(self, rows: Bools, reason: str) -> None:
        if count := int(np.count_nonzero(rows & self.keep)):
            self.keep &= ~rows
            self.dropped.append(Dropped(reason=reason, rows=count))
        if not self.keep.any():
            raise InputError(f"No row is left to analyse: {self.reasons()}.")

    def reasons(self) -> str:
        return listed([f"{item.rows:,} with {item.reason}" for item in self.dropped], 10)

    def notes(self) -> list[Note]:
        lost, total = sum(item.rows for item in self.dropped), len(self.keep)
        verb = "was" if lost == 1 else "were"
        text = f"{lost:,} of {counted(total, 'row')} {verb} left out: {self.reasons()}."
        return [Note(level="warning" if lost > total / 10 else "info", text=text)] if lost else []


def select(
    params: CohortParams,
    context: Context,
    variables: Sequence[str] = (),
    *,
    also: Sequence[str] = (),
    weights: str | None = None,
    needs_genes: bool = False,
    needs_events: bool = True,
) -> Selection:
    """The rows that have the outcome, `variables` and `also`. `variables` may not give the outcome away."""
    cohort = context.cohort(params.cohort)
    return select_from(
        cohort,
        params,
        variables,
        also=also,
        weights=weights,
        needs_genes=needs_genes,
        needs_events=needs_events,
    )


def select_from(
    cohort: Cohort,
    params: CohortParams,
    variables: Sequence[str] = (),
    *,
    also: Sequence[str] = (),
    weights: str | None = None,
    needs_genes: bool = False,
    needs_events: bool = True,
    per_patient: bool = False,
) -> Selection:
    """As `select`, for a loaded cohort. `per_patient` keeps one of a patient's (start, stop] rows."""
    source = apply_steps(cohort, params.steps)
    step_notes = source.notes[len(cohort.notes) :]
    methods = "".join(f"{note.text} " for note in step_notes if note.level == "info")
    sieve = _Sieve(len(source))
    origin = np.arange(len(source))
    endpoint, landmark = None, None
    whole_outcome: Outcome | None = None
    past = None
    if isinstance(params, OutcomeParams) and params.outcome is not None:
        _refuse_leaks(variables, relatives(source, params.outcome), "the outcome")
        whole_outcome = _column_outcome(source, params.outcome, params, sieve)
    elif isinstance(params, OutcomeParams) and params.survival_past is not None:
        past = source.endpoint(params.endpoint), params.survival_past
        _refuse_leaks(variables, past[0].sources, f'the endpoint "{past[0].name}"')
        whole_outcome = _survival_classes(source, *past, sieve)
        methods += (
            f'Patients were classed by "{past[0].name}" as {listed(whole_outcome.names).lower()}; '
            "those whose follow-up ended earlier without the event were left out. "
        )
    elif isinstance(params, EndpointParams):
        endpoint, landmark = source.endpoint(params.endpoint), params.landmark
        _refuse_leaks(variables, endpoint.sources, f'the endpoint "{endpoint.name}"')
        _drop_unusable_times(source, endpoint, sieve)
        if landmark:
            at = f"{landmark:.15g} {endpoint.unit or ''}".strip()
            ended = endpoint.time <= landmark + TOLERANCE * max(1, landmark)
            sieve.drop(ended, f"follow-up that ended by the landmark ({at})")
            origin = _rows_at_landmark(source, endpoint, sieve.keep)
            methods += f"Only patients event-free at the landmark of {at} were analysed, from that time on. "

    if per_patient:
        source = _at_baseline(source, sieve)
    columns = {name: source.variable(name) for name in [*variables, *also, *filter(None, [weights])]}
    for name, column in columns.items():
        sieve.drop(column.missing[origin], f"no value for {name}")
    if weights:
        sieve.drop(_checked_weights(source, columns[weights])[origin] == 0, "a weight of 0")
    if needs_genes:
        sieve.drop(source.matrix().without_array()[origin], "no expression data")

    kept = np.flatnonzero(sieve.keep)
    rows = origin[kept]
    outcome = None if whole_outcome is None else _varying(whole_outcome.take(kept))
    events = None
    if endpoint:
        endpoint, outcome = _survival(source, endpoint, kept, landmark)
        events = int(np.count_nonzero(outcome.event))
        if needs_events and not events:
            raise InputError(no_events(endpoint))
    unselected = [Dropped(reason="not selected by the steps", rows=len(cohort) - len(source))]
    repeats = any(known.start is not None for known in source.endpoints)
    flow = Flow(
        in_cohort=len(cohort),
        dropped=[item for item in unselected if item.rows] + sieve.dropped,
        analysed=len(rows),
        patients=int(np.count_nonzero(np.bincount(source.patients[rows]))) if repeats else len(rows),
        events=events,
    )
    columns = {name: column.take(rows) for name, column in columns.items()}
    return Selection(
        source=source,
        rows=rows,
        columns=columns,
        weights=columns[weights].values if weights else None,
        endpoint=endpoint,
        landmark=landmark,
        known_outcome=outcome,
        flow=flow,
        notes=[*step_notes, *sieve.notes()],
        methods=methods,
        survival_past=past,
    )


def no_events(endpoint: Endpoint) -> str:
    return (
        f'The endpoint "{endpoint.name}" has 0 events in {counted(len(endpoint.time), "row")}, so nothing '
        "can be tested or modelled. Check which code means the event."
    )


def _refuse_leaks(variables: Sequence[str], sources: Collection[str], what: str) -> None:
    for name in variables:
        if name in sources:
            raise InputError(
                f'"{name}" is part of {what}, so it cannot also predict it or form its groups. Leave it out.'
            )


def _drop_unusable_times(cohort: Cohort, endpoint: Endpoint, sieve: _Sieve) -> None:
    for times in [endpoint.time] if endpoint.start is None else [endpoint.time, endpoint.start]:
        if len(bad := np.flatnonzero((times < 0) | np.isinf(times))):
            raise InputError(
                f'The endpoint "{endpoint.name}" has a negative or infinite time: {times[bad[0]]:.15g} for '
                f"{cohort.ids[bad[0]]}. Correct it, or leave that patient out."
            )
    sieve.drop(np.isnan(endpoint.time) | np.isnan(endpoint.status), "no time or status")
    if endpoint.start is not None:
        sieve.drop(np.isnan(endpoint.start), "no entry time")
        sieve.drop(endpoint.time <= endpoint.start, "an end that is not after the entry")


def _rows_at_landmark(cohort: Cohort, endpoint: Endpoint, keep: Bools) -> Ints:
    """Per row, its patient's first row past the landmark: later changes of a variable must not count."""
    if endpoint.start is None:
        return np.arange(len(cohort))
    rows = np.flatnonzero(keep)
    rows = rows[np.argsort(endpoint.start[rows], kind="stable")]
    patients, firsts = np.unique(cohort.patients[rows], return_index=True)
    first_row = np.zeros(len(cohort), np.int64)
    first_row[patients] = rows[firsts]
    return first_row[cohort.patients]


def _at_baseline(cohort: Cohort, sieve: _Sieve) -> Cohort:
    """Keeps each patient's first row, and gives it the time and status columns of their last."""
    endpoint = next((known for known in cohort.endpoints if known.start is not None), None)
    if endpoint is None:
        return cohort
    order = np.lexsort([np.nan_to_num(endpoint.time), cohort.patients])
    opens = np.diff(cohort.patients[order], prepend=-1) > 0
    first, last = order[opens][cohort.patients], order[np.append(opens[1:], True)][cohort.patients]
    sieve.drop(first != np.arange(len(cohort)), "an earlier row for the same patient")
    ends = {name: column.take(last) for name, column in cohort.columns.items() if name in endpoint.sources}
    return replace(cohort, columns={**cohort.columns, **ends})


def _survival(
    cohort: Cohort, whole: Endpoint, rows: Ints, landmark: float | None
) -> tuple[Endpoint, Survival]:
    kept = whole.take(rows)
    competing = kept.status > 1 if kept.competing else None
    outcome = merge_near_ties(Survival(kept.time, kept.status == 1, kept.start, competing))
    if outcome.start is not None and len(empty := rows[outcome.time <= outcome.start]):
        raise InputError(
            f"The follow-up of {cohort.ids[empty[0]]} starts and ends at the same time, but for rounding. "
            "Correct that row, or leave it out."
        )
    if landmark:
        # Rounded, or 12.3 - 6 would come just after the 6.3 that a user asks about.
        start = None if outcome.start is None else np.maximum(outcome.start - landmark, 0).round(10)
        outcome = replace(outcome, time=(outcome.time - landmark).round(10), start=start)
    return replace(kept, time=outcome.time, start=outcome.start), outcome


def _checked_weights(cohort: Cohort, column: Column) -> Floats:
    if len(bad := np.flatnonzero(column.numbers() < 0)):
        raise InputError(
            f'Weights cannot be negative, and "{column.name}" is {column.values[bad[0]]:.15g} for '
            f"{cohort.ids[bad[0]]}."
        )
    return column.values


def _column_outcome(cohort: Cohort, name: str, params: OutcomeParams, sieve: _Sieve) -> Classes | Numbers:
    column = cohort.variable(name)
    if name not in cohort.columns:
        raise InputError(
            f'"{name}" is a gene, and would predict itself. The outcome must be a clinical column.'
        )
    sieve.drop(column.missing, f"no value for {name}")
    distinct = np.unique(column.values[sieve.keep])
    if params.target is not None:
        target = column.matches(params.target)
    elif len(distinct) == 2:
        target = column.values == distinct[1] if params.control is None else ~column.matches(params.control)
    elif column.levels is None and params.control is None:
        return Numbers(column.values)
    else:
        classes = listed([column.spell(value) for value in distinct.tolist()])
        raise InputError(
            f'The outcome "{name}" has {counted(len(distinct), "class", "classes")} ({classes}), and two are '
            "needed. Name the target class, and the control class if it is not all the others."
        )
    control = ~target if params.control is None else column.matches(params.control)
    if (target & control).any() or not (control & sieve.keep).any():
        raise InputError(f'The target and the control must be two different classes of "{name}".')
    sieve.drop(~(target | control), f"another class of {name}")
    control_name, target_name = (
        listed(column.take(rows & sieve.keep).factor()[1], 3) for rows in (control, target)
    )
    names = (control_name, target_name)
    return Classes(target, names, tuple(legend_names([name], names)))


def _survival_classes(cohort: Cohort, endpoint: Endpoint, time: float, sieve: _Sieve) -> Classes:
    """The target is an event by that time, so that a higher score is a higher risk here too."""
    if endpoint.start is not None:
        raise InputError(
            f'The endpoint "{endpoint.name}" has entry times, so early events went unseen and survival past '
            "a time does not make two classes. Use a survival model."
        )
    _drop_unusable_times(cohort, endpoint, sieve)
    at, margin = f"{time:.6g} {endpoint.unit or ''}".strip(), TOLERANCE * max(1, time)
    ended = endpoint.time <= time + margin
    sieve.drop((endpoint.time < time - margin) & (endpoint.status == 0), f"follow-up censored before {at}")
    sieve.drop(ended & (endpoint.status > 1), f"a competing event by {at}")
    return Classes(ended & (endpoint.status == 1), (f"Event-free at {at}", f"Event by {at}"))


def _varying(outcome: Outcome) -> Outcome:
    if isinstance(outcome, Classes) and outcome.target.min() == outcome.target.max():
        raise InputError(f'Every complete row is in the class "{outcome.names[int(outcome.target[0])]}".')
    if isinstance(outcome, Numbers) and outcome.values.min() == outcome.values.max():
        raise InputError(f"The outcome is {outcome.values[0]:.15g} in every complete row.")
    return outcome
