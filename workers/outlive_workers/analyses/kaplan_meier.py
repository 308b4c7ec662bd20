"""Kaplan-Meier curves, and the comparison of groups."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.curves import comparison, tables
from outlive_workers.analyses.curves.comparison import SIGNIFICANT, TEST_NAMES, HazardRatios, ratio_label
from outlive_workers.analyses.curves.groups import (
    GroupParams,
    Groups,
    IntervalField,
    competing_caution,
    time_text,
)
from outlive_workers.analyses.inputs import no_events, select
from outlive_workers.arrays import Floats
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Figure, Remark
from outlive_workers.figures.survival_curves import cumulative_hazard_figure, survival_figure
from outlive_workers.options import ADVANCED, ColumnName, VariableName
from outlive_workers.result import Highlight, Result, Table, info, interval_columns, warning
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.kaplan_meier import Curve, any_cause, join, median_follow_up, spells
from outlive_workers.stats.rank_tests import Weighting, rank_tests
from outlive_workers.stats.risk_sets import risk_sets
from outlive_workers.wording import counted, listed, number, p_value


class KaplanMeierParams(GroupParams):
    times: list[Annotated[float, Field(ge=0)]] = Field(
        [],
        max_length=200,
        title="Survival at these times",
        description="In the endpoint's unit, counted from any landmark. By default whole years or round "
        "times.",
    )
    strata: VariableName | None = Field(
        None,
        title="Stratify the tests by",
        description="Compares the groups within each of its categories, such as a centre.",
        json_schema_extra=ADVANCED,
    )
    test: Weighting = Field(
        "logrank",
        title="Main test",
        description="Quoted in the summary and on the plot. All five are listed.",
        json_schema_extra={**ADVANCED, "x-labels": {str(key): name for key, name in TEST_NAMES.items()}},
    )
    interval: IntervalField = "log"
    plot: Literal["survival", "events"] = Field(
        "survival",
        title="Draw",
        json_schema_extra={
            **ADVANCED,
            "x-labels": {"survival": "Survival, falling from 1", "events": "Events, rising from 0"},
        },
    )
    trend_scores: list[float] = Field(
        [],
        max_length=50,
        title="Scores for the trend test",
        description="One for each group, in order. By default 1, 2, 3 and so on.",
        json_schema_extra=ADVANCED,
    )
    restricted_mean_to: float | None = Field(
        None,
        gt=0,
        title="Restricted mean up to",
        description="By default the last time at which every group is still followed.",
        json_schema_extra=ADVANCED,
    )
    weights: ColumnName | None = Field(
        None,
        title="Case weights",
        description="Whole numbers count patients. Other weights, such as inverse probabilities, get robust "
        "variances.",
        json_schema_extra={**ADVANCED, "x-column-type": "number"},
    )


def run(params: KaplanMeierParams, context: Context) -> Result:
    variables = [*params.group_names, *filter(None, [params.strata])]
    selection = select(params, context, variables, weights=params.weights, needs_events=False)
    outcome = selection.survival
    competing = competing_caution(selection, "the curves and tests are")
    if competing and params.plot == "events":
        raise InputError(
            "With competing events, 1 minus the Kaplan-Meier curve overstates the share of patients who have "
            "the event. Use the analysis Cumulative incidence."
        )
    groups = Groups.of(selection, params.group_names, params.strata)
    curves = groups.curves(outcome)
    medians = [Interval(curve.median(), *curve.median_limits(params.interval)) for curve in curves]
    times = np.unique(params.times) if params.times else selection.usual_times()
    horizon = params.restricted_mean_to or min(float(curve.times[-1]) for curve in curves)
    follow_up = _follow_up(groups)
    result = Result(
        headline=_describe(groups, curves, medians),
        highlights=[selection.count_highlight()],
        summary={**selection.summary(), "median_follow_up": follow_up, "restricted_mean_to": horizon},
        tables={"groups": tables.groups_table(groups, curves, medians)},
        notes=[*selection.notes, *competing, *groups.cautions(curves)],
        methods=selection.methods + _methods(params, curves),
        references=[
            "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete observations. J Am Stat "
            "Assoc 53:457-481."
        ],
    )
    remarks = [
        groups.remark("medians", "Median survival", "Median", [_median_text(median) for median in medians]),
        groups.count_remark(),
        Remark(
            key="follow_up", label="Median follow-up", text=f"Median follow-up: {_time(groups, follow_up)}"
        ),
    ]
    if len(groups) == 1:
        median = medians[0]
        result.summary["median"] = median.value
        result.highlights.append(
            Highlight(label="Median survival", value=_time(groups, median.value), detail=_limits_text(median))
        )
    else:
        remarks += _compare(params, groups, medians, result)
    result.highlights.append(
        Highlight(label="Median follow-up", value=_time(groups, follow_up), detail="By reverse Kaplan-Meier")
    )
    result.tables |= {
        "survival_at": tables.survival_at_table(groups, curves, times, params.interval),
        "curve": tables.life_table(groups, curves, params.interval),
        **tables.restricted_mean_tables(groups, curves, horizon),
    }
    result.figures = _figures(params, groups, curves, remarks)
    _explain_gaps(groups, curves, medians, np.append(times, horizon), result)
    return result


def _follow_up(groups: Groups) -> float:
    outcome, weights = groups.selection.survival, groups.selection.weights
    if groups.patients is not None:
        firsts, lasts = spells(any_cause(outcome), groups.patients)
        outcome, weights = join(outcome, firsts, lasts), None if weights is None else weights[lasts]
    return median_follow_up(outcome, weights)


def _survival(groups: Groups) -> str:
    competing = groups.selection.survival.competing
    return "cause-specific survival" if competing is not None and competing.any() else "survival"


def _time(groups: Groups, time: float) -> str:
    return time_text(time) if np.isnan(time) else groups.selection.duration(time)


def _limits_text(median: Interval) -> str:
    return "" if np.isnan(median.lower) else f"95% CI {number(median.lower)} to {time_text(median.upper)}"


def _median_text(median: Interval, value: str = "") -> str:
    limits = _limits_text(median)
    return (value or time_text(median.value)) + (f" ({limits})" if limits else "")


def _describe(groups: Groups, curves: list[Curve], medians: list[Interval]) -> str:
    """The headline, where there is no test."""
    flow = groups.selection.flow
    patients = counted(flow.patients, "patient")
    if not flow.events:
        return f"There was no event in {patients}, so {_survival(groups)} stays at 100%."
    counts = f"{counted(flow.events, 'event')} in {patients}"
    if len(groups) > 1:
        return f"There were {counts}, and the {len(groups)} groups could not be compared."
    if np.isnan(medians[0].value):
        end = groups.selection.duration(curves[0].times[-1])
        return (
            f"Median {_survival(groups)} was not reached: the curve ends on {curves[0].survival[-1]:.0%} at "
            f"{end}, with {counts}."
        )
    return (
        f"Median {_survival(groups)} was {_median_text(medians[0], _time(groups, medians[0].value))}, with "
        f"{counts}."
    )


def _compare(
    params: KaplanMeierParams, groups: Groups, medians: list[Interval], result: Result
) -> list[Remark]:
    """Adds the tests and ratios to the result, and returns them as text for the plot."""
    selection = groups.selection
    sets = risk_sets(selection.survival, groups.strata)
    tests = rank_tests(sets, groups.codes, list(TEST_NAMES), selection.weights, groups.patients)
    test, name = tests[params.test], TEST_NAMES[params.test]
    result.tables["tests"] = comparison.tests_table(groups, tests)
    result.summary |= {"test": params.test, "chisq": test.chisq, "df": test.df, "p": test.p}
    if not test.df:
        within = f" in one category of {params.strata}" if params.strata else ""
        result.notes.append(
            warning(f"There is no test: no event came while two groups were at risk{within}.")
        )
        return []
    if test.df < len(groups) - 1:
        text = (
            f"The test has {test.df} df for {len(groups)} groups: some were never at risk beside the others "
            "at an event."
        )
        result.notes.append(warning(text))
    if params.trend_scores and len(params.trend_scores) != len(groups):
        raise InputError(
            f"The trend test needs {len(groups)} scores, one for each of {listed(groups.labels, 10)}."
        )
    if params.trend_scores or (len(groups) > 2 and len(groups.variables) == 1):
        scores = np.array(params.trend_scores or range(1, len(groups) + 1), dtype=np.float64)
        result.tables["trend"] = comparison.trend_table(groups, tests, scores)

    ratios = HazardRatios.of(groups, sets)
    result.tables["hazard_ratios"] = ratios.table()
    result.notes += ratios.notes()
    in_sentence = name.replace("Log", "log")
    finding = "differed" if test.p < SIGNIFICANT else "did not differ significantly"
    result.headline = (
        f"{_survival(groups).capitalize()} {finding}{groups.by} ({in_sentence} "
        f"{p_value(test.p)}{groups.within})"
    )
    if len(groups) <= 3 and not all(np.isnan(median.value) for median in medians):
        each = [
            f"{_time(groups, m.value)} for {group}" for m, group in zip(medians, groups.names, strict=True)
        ]
        result.headline += f": the median was {listed(each)}"
    result.headline += "."
    detail = f"Chi-square {number(test.chisq)} on {test.df} df"
    result.highlights.append(Highlight(label=f"{name} test", value=p_value(test.p), detail=detail))
    result.methods += (
        f" Groups were compared by the {in_sentence} test{groups.within}, and hazard ratios come from a Cox "
        "model with Efron's method for ties."
    )
    result.references.append(
        "Peto R, Peto J (1972). Asymptotically efficient rank invariant test procedures. J R Stat Soc A "
        "135:185-207."
    )
    remarks = [
        Remark(key="p_value", label="p-value", text=f"{name} {p_value(test.p)}", shown=True),
        ratios.remark(),
    ]
    if len(groups) == 2:
        result.highlights.append(ratios.highlight())
        result.summary["hazard_ratio"] = ratios.ratios[0].value
        if selection.weights is None and groups.patients is None:
            remarks.append(_add_odds_ratio(groups, result))
    return remarks


def _add_odds_ratio(groups: Groups, result: Result) -> Remark:
    ratio = comparison.event_odds_ratio(groups)
    result.tables["odds_ratio"] = Table(
        title=f"Odds ratio of an observed event, {groups.names[1]} against {groups.names[0]}",
        columns=interval_columns("odds_ratio", "Odds ratio", [ratio], "not estimable"),
        caption="The mid-p estimate, which needs events and censorings in both groups. It ignores "
        "follow-up time and strata, and is not a hazard ratio.",
        section="Comparison",
    )
    text = f"OR of an observed event {ratio_label(ratio)}"
    return Remark(key="odds_ratio", label="Odds ratio", text=text, position=(0.03, 0.29))


def _explain_gaps(
    groups: Groups, curves: list[Curve], medians: list[Interval], times: Floats, result: Result
) -> None:
    def where(flags: list[bool]) -> str:
        names = [name for name, flag in zip(groups.names, flags, strict=True) if flag]
        return f" for {listed(names)}" if len(groups) > 1 else ""

    if (endpoint := groups.selection.endpoint) and not groups.events.any():
        result.notes.append(warning(no_events(endpoint)))
    elif any(open_ended := [bool(np.isnan(median.value)) for median in medians]):
        result.notes.append(
            info(f"The median is not reached{where(open_ended)}: survival never falls to 50%.")
        )
    if any(short := [not tables.known_at(curve, times).all() for curve in curves]):
        result.notes.append(
            info(f"Follow-up{where(short)} ends before some of the chosen times, which get no estimate.")
        )


def _figures(
    params: KaplanMeierParams,
    groups: Groups,
    curves: list[Curve],
    remarks: list[Remark],
) -> dict[str, Figure]:
    rising, time_label = params.plot == "events", groups.selection.time_label
    what = _survival(groups).capitalize()
    figure = survival_figure(
        curves,
        groups.names,
        title=("Cumulative events" if rising else what) + groups.by,
        time_label=time_label,
        y_label="Probability of the event" if rising else f"{what} probability",
        caption="Kaplan-Meier estimates. Marks show censoring, and any bands are pointwise 95% intervals."
        + " Patients count as at risk only after their entry time." * (curves[0].outcome.start is not None),
        remarks=remarks,
        bands=params.interval,
        rising=rising,
    )
    hazard = cumulative_hazard_figure(curves, groups.names, time_label, section="Survival over time")
    return {"survival": figure, "cumulative_hazard": hazard}


def _methods(params: KaplanMeierParams, curves: list[Curve]) -> str:
    entry = ", allowing for delayed entry" * (curves[0].outcome.start is not None)
    weighted = f", weighted by {params.weights}" if params.weights else ""
    variance = "a robust" if curves[0].robust else "Greenwood's"
    return (
        f"Survival was estimated by the Kaplan-Meier method{entry}{weighted}, with 95% confidence intervals "
        f"from {variance} variance on the {params.interval} scale. Median follow-up is the reverse "
        "Kaplan-Meier estimate."
    )


KAPLAN_MEIER = Analysis(
    name="kaplan_meier",
    title="Kaplan-Meier curves",
    description="Survival over time for all patients or by group, with medians, the log-rank test and "
    "hazard ratios.",
    question="How long do they survive?",
    params=KaplanMeierParams,
    run=run,
    method="survival-curves",
    quick=True,
    rank=10,
)
