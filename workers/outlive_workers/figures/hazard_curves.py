"""Smoothed hazards with their bands, and hazard histograms."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.figures.marks import Axis, Band, Bars, Figure, Line, Mark, Panel, Remark
from outlive_workers.figures.survival_curves import MOST_BANDS, at_risk_mark
from outlive_workers.stats.hazard import Histogram, SmoothHazard
from outlive_workers.stats.kaplan_meier import Curve


def hazard_figure(
    estimates: Sequence[SmoothHazard],
    curves: Sequence[Curve],
    names: Sequence[str],
    *,
    title: str,
    labels: tuple[str, str],
    remarks: list[Remark],
) -> Figure:
    """`labels` are those of the x and y axes."""
    # Upper limits explode where the hazard nears 0, so they may raise the axis only so far.
    peak = max(estimate.hazard.max() for estimate in estimates) or 1.0
    highest = max(np.nan_to_num(estimate.limits()[1]).max() for estimate in estimates)
    top = 1.05 * float(np.clip(highest, peak, 1.75 * peak) if len(estimates) <= MOST_BANDS else peak)
    marks: list[Mark] = []
    for colour, (estimate, curve, name) in enumerate(zip(estimates, curves, names, strict=True)):
        lower, upper = estimate.limits()
        # So far below its standard error, the upper limit soars as the estimate falls and says nothing.
        upper = np.where(estimate.hazard >= estimate.se / 2, np.minimum(upper, 10 * top), np.nan)
        if len(estimates) <= MOST_BANDS:
            marks.append(Band(x=estimate.times, lower=lower, upper=upper, name=name, colour=colour))
        marks += [
            Line(x=estimate.times, y=estimate.hazard, name=name, colour=colour),
            at_risk_mark(curve, name, colour),
        ]
    return Figure(
        title=title,
        panels=[Panel(marks=marks, x=Axis(label=labels[0]), y=Axis(label=labels[1], limits=(0, top)))],
        caption="Kernel estimates. Any bands are pointwise 95% intervals, left out where the hazard is "
        "near 0.",
        remarks=remarks,
    )


def histogram_figure(
    histograms: Sequence[Histogram],
    estimates: Sequence[SmoothHazard],
    names: Sequence[str],
    labels: tuple[str, str],
) -> Figure:
    across = 1 if len(names) == 1 else 2 if len(names) <= 4 else 3
    panels = [
        Panel(
            marks=[
                Bars(
                    centres=bins.cuts[:-1] + bins.width / 2,
                    heights=bins.hazard,
                    width=0.94 * bins.width,
                    colour="muted",
                ),
                Line(x=estimate.times, y=estimate.hazard, colour=k),
            ],
            x=Axis(label=labels[0]),
            y=Axis(label="" if k % across else labels[1]),
            title=name if len(names) > 1 else "",
            row=k // across,
            col=k % across,
        )
        for k, (bins, estimate, name) in enumerate(zip(histograms, estimates, names, strict=True))
    ]
    return Figure(
        title="Hazard histogram",
        panels=panels,
        caption="Bars are events per person-time, and the line is the smoothed hazard. Late bars rest on "
        "few patients.",
        section="Histogram",
        share_x=True,
        share_y=True,
        size=(7.0, max(3.6, 2.4 * (panels[-1].row + 1))),
    )
