"""The probability of each of several competing events, by group."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.curves.comparison import SIGNIFICANT, chi_square_columns
from outlive_workers.analyses.curves.groups import GroupParams, Groups, IntervalField
from outlive_workers.analyses.curves.tables import known_at, listed_steps, share_columns
from outlive_workers.analyses.inputs import select
from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis, Figure, Mark, Panel, Remark
from outlive_workers.figures.survival_curves import MOST_BANDS, at_risk_mark, step_marks
from outlive_workers.options import ADVANCED, VariableName
from outlive_workers.result import Highlight, Note, Result, Table, TableColumn, column, info, warning
from outlive_workers.stats.chi_square import ChiSquare, chi_square
from outlive_workers.stats.competing_risks import Incidence, cumulative_incidence, gray_test
from outlive_workers.stats.kaplan_meier import Curve, IntervalKind, any_cause, join, rows_by_group
from outlive_workers.stats.rank_tests import log_rank
from outlive_workers.wording import counted, listed, number, p_value


class CumulativeIncidenceParams(GroupParams):
    times: list[Annotated[float, Field(ge=0)]] = Field(
        [],
        max_length=200,
        title="Incidence at these times",
        description="In the endpoint's unit, counted from any landmark. By default whole years or round "
        "times.",
    )
    strata: VariableName | None = Field(None, title="Stratify the tests by", json_schema_extra=ADVANCED)
    interval: IntervalField = "log"


@dataclass(frozen=True)
class Cause:
    name: str
    events: int
    incidences: list[Incidence]  # per group
    gray: ChiSquare
    log_rank: ChiSquare


def run(params: CumulativeIncidenceParams, context: Context) -> Result:
    selection = select(params, context, [*params.group_names, *filter(None, [params.strata])])
    groups = Groups.of(selection, params.group_names, params.strata)
    curves = groups.curves(any_cause(selection.survival))
    causes = _causes(groups, curves)
    main, kind = causes[0], params.interval
    times = np.unique(params.times) if params.times else selection.usual_times()
    # The headline quotes the latest of those times at which every group is still followed.
    followed = min(float(curve.times[-1]) for curve in curves)
    quoted = max(times[times <= followed], default=followed)
    shares = [incidence.at(np.array([quoted])) for incidence in main.incidences]
    when = selection.duration(quoted)
    highlights = [
        Highlight(
            label=f"Incidence at {when}" + f", {name}" * (len(groups) > 1),
            value=f"{share.values[0]:.1%}",
            detail="95% CI {:.1%} to {:.1%}".format(*np.hstack(share.limits(kind))) if share.se[0] else "",
        )
        for name, share in zip(groups.names, shares, strict=True)
    ]
    each = [
        f"{share.values[0]:.1%}" + f" for {name}" * (len(groups) > 1)
        for name, share in zip(groups.names, shares, strict=True)
    ]
    headline = f"The cumulative incidence of {main.name} at {when} was {listed(each, 3)}"
    if main.gray.df:
        finding = "differed" if main.gray.p < SIGNIFICANT else "did not differ significantly"
        headline += f"; the curves {finding} (Gray's test {p_value(main.gray.p)}{groups.within})"
        highlights.insert(
            0,
            Highlight(
                label="Gray's test",
                value=p_value(main.gray.p),
                detail=f"Chi-square {number(main.gray.chisq)} on {main.gray.df} df",
            ),
        )
    tested = f" Groups were compared by Gray's test{groups.within}." * bool(main.gray.df)
    return Result(
        headline=headline + ".",
        highlights=[selection.count_highlight(), *highlights[:3]],
        summary={
            **selection.summary(),
            "competing_events": sum(cause.events for cause in causes[1:]),
            "p": main.gray.p,
        },
        tables=_tables(groups, curves, causes, times, kind),
        figures={
            "incidence" if cause is main else f"competing_{k}": _figure(
                groups, curves, cause, kind, "" if cause is main else "Competing events"
            )
            for k, cause in enumerate(causes)
        },
        notes=[*selection.notes, *groups.cautions(curves), *_notes(groups, curves, causes, times)],
        methods=f"{selection.methods}Cumulative incidence was estimated by the Aalen-Johansen method, with "
        f"95% confidence intervals on the {kind} scale.{tested}",
        references=[
            "Aalen OO, Johansen S (1978). An empirical transition matrix for non-homogeneous Markov chains "
            "based on censored observations. Scand J Stat 5:141-150.",
            "Gray RJ (1988). A class of K-sample tests for comparing the cumulative incidence of a "
            "competing risk. Ann Stat 16:1141-1154.",
        ],
    )


def _causes(groups: Groups, curves: list[Curve]) -> list[Cause]:
    endpoint, outcome = groups.selection.endpoint, groups.selection.survival
    assert endpoint is not None
    names = [
        endpoint.name,
        *(f"competing event {name}" if len(name) < 3 else name for name in endpoint.competing),
    ]
    lasts = groups.spells[1]
    codes, strata = groups.codes[lasts], None if groups.strata is None else groups.strata[lasts]
    curve_rows = [lasts[rows] for rows in rows_by_group(codes)]
    causes = []
    for status, name in enumerate(names, start=1):
        event = endpoint.status == status
        own = replace(outcome, event=event, competing=(endpoint.status > 0) & ~event)
        gray = hazards = chi_square(0, 0)
        if len(groups) > 1 and event.any():
            test = log_rank(own, groups.codes, groups.strata)
            hazards = ChiSquare(test.chisq, test.df, test.p)
            gray = (
                ChiSquare(np.nan, 0, np.nan)
                if _enters_late(groups)
                else gray_test(join(own, *groups.spells), codes, strata)
            )
        incidences = [
            cumulative_incidence(curve, event[rows]) for curve, rows in zip(curves, curve_rows, strict=True)
        ]
        causes.append(Cause(name, int(event.sum()), incidences, gray, hazards))
    return causes


def _notes(groups: Groups, curves: list[Curve], causes: list[Cause], times: Floats) -> list[Note]:
    notes = []
    if not any(cause.events for cause in causes[1:]):
        notes.append(
            info("There is no competing event here, so the incidence equals 1 minus the Kaplan-Meier curve.")
        )
    if len(groups) > 1 and _enters_late(groups):
        notes.append(
            warning(
                "There is no Gray's test: it needs every patient to be followed in one group from time 0. "
                "Use the cause-specific log-rank test, under Comparison."
            )
        )
    elif len(groups) > 1 and (untested := [cause.name for cause in causes if not cause.gray.df]):
        notes.append(
            warning(f"There is no test of {listed(untested)}: it never came while two groups were at risk.")
        )
    if not all(known_at(curve, times).all() for curve in curves):
        notes.append(info("Follow-up ends before some of the chosen times, which get no estimate."))
    return notes


def _enters_late(groups: Groups) -> bool:
    start = groups.selection.survival.start
    return start is not None and bool(start[groups.spells[0]].any())


def _figure(groups: Groups, curves: list[Curve], cause: Cause, kind: IntervalKind, section: str) -> Figure:
    marks: list[Mark] = []
    highest = 0.0
    for colour, (name, curve, incidence) in enumerate(
        zip(groups.names, curves, cause.incidences, strict=True)
    ):
        limits = incidence.limits(kind) if len(groups) <= MOST_BANDS else None
        marks += [
            *step_marks(incidence.times, incidence.values, limits, 0.0, name, colour),
            at_risk_mark(curve, name, colour),
        ]
        highest = max(highest, incidence.values[-1])
    top = min(1.0, np.ceil(highest * 14) / 10) or 1.0
    remarks = [] if section else [groups.count_remark()]
    if cause.gray.df:
        text = f"Gray's test {p_value(cause.gray.p)}"
        remarks.append(Remark(key="p_value", label="p-value", text=text, shown=True, position=(0.03, 0.95)))
    return Figure(
        title=f"Cumulative incidence of {cause.name}{groups.by}",
        panels=[
            Panel(
                marks=marks,
                x=Axis(label=groups.selection.time_label),
                y=Axis(label="Cumulative incidence", limits=(0, top)),
            )
        ],
        caption="Aalen-Johansen estimates, which allow for the other events. Any bands are pointwise 95% "
        "intervals.",
        section=section,
        remarks=remarks,
    )


def _tables(
    groups: Groups, curves: list[Curve], causes: list[Cause], times: Floats, kind: IntervalKind
) -> dict[str, Table]:
    def read(at: list[Floats]) -> list[TableColumn]:
        """Cause by cause, each group at its own times."""
        blocks = []
        for cause in causes:
            for curve, whole, own in zip(curves, cause.incidences, at, strict=True):
                part = whole.at(own)
                estimates = np.where(known_at(curve, own), [part.values, *part.limits(kind), part.se], np.nan)
                blocks.append([own, curve.number_at_risk(own), *estimates])
        time, at_risk, values, lower, upper, se = np.hstack(blocks)
        labels = groups.label_column([len(own) for own in at])
        return [
            column("cause", "Event", [cause.name for cause in causes for _ in labels.values], "text"),
            labels.model_copy(update={"values": labels.values * len(causes)}),
            column("time", groups.selection.time_label, time),
            column("at_risk", "At risk", at_risk, "integer"),
            *share_columns("incidence", "Incidence", values, lower, upper),
            column("se", "Standard error", se, "percent"),
        ]

    competing = groups.selection.survival.competing
    others = np.bincount(groups.codes, competing) if competing is not None else np.zeros(len(groups))
    steps = listed_steps(curves)[0]
    shown = [curve.times[own] for curve, own in zip(curves, steps, strict=True)]
    tables = {
        "groups": Table(
            title="Patients and events",
            columns=[*groups.count_columns(), column("competing", "Competing events", others, "integer")],
        ),
        "incidence_at": Table(
            title="Cumulative incidence at chosen times",
            columns=read([times] * len(groups)),
            section="Incidence over time",
        ),
        "curve": Table(
            title="The curves, step by step",
            columns=read(shown),
            caption=f"At {sum(map(len, shown)):,} of the "
            f"{counted(sum(len(c.times) for c in curves), 'distinct time')}.",
            section="Incidence over time",
        ),
    }
    if len(groups) > 1:
        names = {"gray": "Gray's test", "logrank": "Cause-specific log-rank"}
        tables["tests"] = Table(
            title=f"Tests of equal groups{groups.within}",
            columns=[
                column("cause", "Event", [cause.name for cause in causes for _ in names], "text"),
                column("test", "Test", [*names] * len(causes), "text", labels=names),
                *chi_square_columns([test for cause in causes for test in (cause.gray, cause.log_rank)]),
            ],
            caption="Gray's test compares the incidence curves. The log-rank test compares the event's "
            "rate among those still free of all events.",
            section="Comparison",
        )
    return tables


CUMULATIVE_INCIDENCE = Analysis(
    name="cumulative_incidence",
    title="Cumulative incidence",
    description="The probability of an event over time when other events compete with it, with Gray's test.",
    question="How long do they survive?",
    params=CumulativeIncidenceParams,
    run=run,
    method="survival-curves",
    quick=True,
    rank=20,
)
