"""The smoothed hazard over time, by group."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.curves.groups import GroupParams, Groups, competing_caution
from outlive_workers.analyses.inputs import select
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.figures.hazard_curves import hazard_figure, histogram_figure
from outlive_workers.options import ADVANCED, Level, Options
from outlive_workers.result import Highlight, Note, Result, Table, column, info, warning
from outlive_workers.stats.hazard import (
    GRID_POINTS,
    Boundary,
    Histogram,
    SmoothHazard,
    default_bandwidth,
    default_end,
    hazard_histogram,
    origin,
    smooth_hazard,
)
from outlive_workers.stats.kaplan_meier import Curve
from outlive_workers.wording import listed, number

MOST_BINS = 1000
FEW_EVENTS = 10


class GroupBandwidth(Options):
    level: Level = Field(title="Group", json_schema_extra={"x-column": "group"})
    bandwidth: float = Field(ge=1e-9, title="Bandwidth")


class HazardParams(GroupParams):
    bandwidth: float | None = Field(
        None,
        ge=1e-9,
        title="Bandwidth",
        description="In the endpoint's unit. A larger one gives a smoother curve.",
    )
    bandwidths: list[GroupBandwidth] = Field(
        [], max_length=50, title="Bandwidths of single groups", json_schema_extra=ADVANCED
    )
    max_time: float | None = Field(
        None,
        gt=0,
        title="Estimate up to",
        description="By default the time at which 10 remain at risk in the group.",
        json_schema_extra=ADVANCED,
    )
    boundary: Boundary = Field(
        "both",
        title="Correct the bias at",
        json_schema_extra={
            **ADVANCED,
            "x-labels": {"both": "Both ends", "left": "The start", "none": "Neither end"},
        },
    )
    bin_width: float | None = Field(
        None, gt=0, title="Width of the histogram's bins", json_schema_extra=ADVANCED
    )


def run(params: HazardParams, context: Context) -> Result:
    selection = select(params, context, params.group_names)
    groups = Groups.of(selection, params.group_names)
    curves = groups.curves(selection.survival)
    smooth = _smooth(params, groups, curves)
    histograms = [hazard_histogram(curve.outcome, params.bin_width) for curve in curves]
    per = f"per {selection.unit.removesuffix('s')}" if selection.unit else "per unit of time"
    peaks = [(s.times[s.peak] if s.hazard.any() else np.nan, s.hazard[s.peak]) for s in smooth]
    texts = [
        f"{number(rate)} {per} at {selection.duration(time)}" if rate else "none" for time, rate in peaks
    ]
    peak_remark = groups.remark("peak", "Peak hazard", "Peak", texts)
    bandwidths = listed(list(dict.fromkeys(selection.duration(s.bandwidth) for s in smooth)), 10)
    ends = {
        "both": " with boundary kernels at both ends",
        "left": " with a boundary kernel at the start",
        "none": "",
    }
    return Result(
        headline=_headline(groups, peaks, texts),
        highlights=[
            selection.count_highlight(),
            *(
                Highlight(
                    label="Peak hazard" + f", {name}" * (len(groups) > 1),
                    value=number(rate),
                    detail=f"{per}, at {selection.duration(time)}" if rate else "",
                )
                for name, (time, rate) in list(zip(groups.names, peaks, strict=True))[:3]
            ),
        ],
        summary=selection.summary(),
        tables=_tables(groups, smooth, histograms, peaks, f"Hazard ({per})"),
        figures={
            "hazard": hazard_figure(
                smooth,
                curves,
                groups.names,
                title=f"Hazard{groups.by}",
                labels=(selection.time_label, f"Hazard ({per})"),
                remarks=[peak_remark, groups.count_remark()],
            ),
            "histogram": histogram_figure(
                histograms, smooth, groups.names, (selection.time_label, f"Hazard ({per})")
            ),
        },
        notes=[
            *selection.notes,
            *competing_caution(selection, "the hazard is"),
            *groups.cautions(curves),
            *_notes(groups, curves, smooth, histograms),
        ],
        methods=f"{selection.methods}The hazard was estimated by smoothing the increments of the "
        "Nelson-Aalen estimator with an Epanechnikov kernel (bandwidth "
        f"{bandwidths}){ends[params.boundary]}, with pointwise 95% intervals on the log scale.",
        references=[
            "Müller HG, Wang JL (1994). Hazard rate estimation under random censoring with varying kernels "
            "and bandwidths. Biometrics 50:61-76."
        ],
    )


def _smooth(params: HazardParams, groups: Groups, curves: list[Curve]) -> list[SmoothHazard]:
    ends = [min(params.max_time or default_end(curve), float(curve.times[-1])) for curve in curves]
    spans = [end - origin(curve.outcome) for end, curve in zip(ends, curves, strict=True)]
    for name, span, curve in zip(groups.names, spans, curves, strict=True):
        if span <= 0:
            raise InputError(
                f"{name}: there is no follow-up before {number(min(ends))}, so no hazard can be estimated."
            )
        if params.bin_width and curve.times[-1] - origin(curve.outcome) > MOST_BINS * params.bin_width:
            raise InputError(
                f"Bins of {params.bin_width:g} would be more than {MOST_BINS:,}. Make them wider."
            )
    # One bandwidth for all groups, so that their peaks are flattened alike.
    common = params.bandwidth or default_bandwidth(float(np.median(spans)), int(np.median(groups.events)))
    bandwidths = np.full(len(groups), common)
    levels = Column(
        listed(groups.variables) or "group", np.arange(len(groups), dtype=np.float64), groups.labels
    )
    for own in params.bandwidths:
        bandwidths[levels.matches(own.level)] = own.bandwidth
    return [
        smooth_hazard(curve, bandwidth, end, params.boundary)
        for curve, bandwidth, end in zip(curves, bandwidths.tolist(), ends, strict=True)
    ]


def _headline(groups: Groups, peaks: list[tuple[float, float]], texts: list[str]) -> str:
    top = max(range(len(peaks)), key=lambda k: peaks[k][1])
    if not peaks[top][1]:
        return "The estimated hazard is 0 throughout the chosen times."
    where = f" for {groups.names[top]}" if len(groups) > 1 else ""
    return (
        f"The hazard was highest{where} at {groups.selection.duration(peaks[top][0])}: "
        f"{texts[top].partition(' at ')[0]}."
    )


def _problems(curve: Curve, estimate: SmoothHazard, histogram: Histogram) -> Iterator[str]:
    if curve.events.sum() < FEW_EVENTS:
        yield f"fewer than {FEW_EVENTS} events make the curve unreliable"
    if estimate.times[estimate.peak] > estimate.times[-1] - estimate.bandwidth / 2:
        yield "the peak is at the end of the curve, where few are at risk; do not read much into it"
    if estimate.bandwidth < estimate.times[1] - estimate.times[0]:
        yield "the bandwidth is below the spacing of the curve's points, so events are missed; widen it"
    if histogram.events.sum() < curve.events.sum():
        yield "the histogram leaves out events exactly on its last edge; change the width of the bins"


def _notes(
    groups: Groups, curves: list[Curve], smooth: list[SmoothHazard], histograms: list[Histogram]
) -> list[Note]:
    problems: dict[str, list[str]] = {}
    for name, curve, estimate, histogram in zip(groups.names, curves, smooth, histograms, strict=True):
        for text in _problems(curve, estimate, histogram):
            problems.setdefault(text, []).append(name)
    notes = [
        warning(f"For {listed(names)}, {text}." if len(groups) > 1 else f"{text.capitalize()}.")
        for text, names in problems.items()
    ]
    if not all(np.isfinite(estimate.limits()[1]).all() for estimate in smooth):
        notes.append(info("Where the estimated hazard is 0, or nearly so, it has no confidence interval."))
    return notes


def _tables(
    groups: Groups,
    smooth: list[SmoothHazard],
    histograms: list[Histogram],
    peaks: list[tuple[float, float]],
    label: str,
) -> dict[str, Table]:
    time, hazard, se, lower, upper = np.hstack([[s.times, s.hazard, s.se, *s.limits()] for s in smooth])
    bins = np.hstack([[h.cuts[:-1], h.cuts[1:], h.events, h.person_time, h.hazard] for h in histograms])
    return {
        "peaks": Table(
            title="Peak hazard",
            columns=[
                *groups.count_columns(),
                column("time", groups.selection.time_label, [time for time, _ in peaks], missing="no peak"),
                column("hazard", label, [rate for _, rate in peaks]),
                column("bandwidth", "Bandwidth", [estimate.bandwidth for estimate in smooth]),
            ],
            caption="The height and time of a peak depend on the bandwidth: try more than one.",
        ),
        "curve": Table(
            title="The smoothed hazard",
            columns=[
                groups.label_column(GRID_POINTS),
                column("time", groups.selection.time_label, time),
                column("hazard", label, hazard),
                column("lower", "Lower 95%", lower),
                column("upper", "Upper 95%", upper),
                column("se", "Standard error", se),
            ],
            section="Values",
        ),
        "histogram": Table(
            title="Events per person-time",
            columns=[
                groups.label_column([len(histogram.events) for histogram in histograms]),
                column("from", "From", bins[0]),
                column("to", "Up to", bins[1]),
                column("events", "Events", bins[2], "integer"),
                column("person_time", "Person-time", bins[3]),
                column("hazard", label, np.where(bins[3] > 0, bins[4], np.nan), missing="nobody at risk"),
            ],
            section="Histogram",
        ),
    }


HAZARD = Analysis(
    name="hazard",
    title="Hazard over time",
    description="When the risk is highest: a smoothed curve of the event rate, for all patients or by group.",
    question="How long do they survive?",
    params=HazardParams,
    run=run,
    method="survival-curves",
    quick=True,
    rank=30,
)
