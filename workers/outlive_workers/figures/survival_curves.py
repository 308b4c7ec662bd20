"""Step curves with their bands, censor marks and numbers at risk."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.layout.thinning import thin_curve
from outlive_workers.figures.marks import (
    AtRisk,
    Axis,
    Band,
    Colour,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    Remark,
)
from outlive_workers.stats.kaplan_meier import Curve, IntervalKind

MOST_CENSOR_MARKS = 400
MOST_EXACT_COUNTS = 20_000
# Beyond this many curves, their bands hide one another.
MOST_BANDS = 4


def step_marks(
    times: Floats,
    values: Floats,
    limits: tuple[Floats, Floats] | None,
    initial: float,
    name: str,
    colour: Colour,
) -> list[Mark]:
    """A step curve that starts from `initial` at time 0, over its band."""
    x = np.append(0, times)
    heights = np.stack([np.append(initial, part) for part in (values, *(limits or ()))])
    # Where a curve falls to 0 its limits are undefined: the band must still run up to that time.
    heights = np.where(np.isnan(heights), heights[0], heights)
    changes = np.append(True, np.diff(heights).any(axis=0))
    changes[-1] = True
    shown = np.flatnonzero(changes)
    shown = shown[thin_curve(x[shown] / (x[-1] or 1), heights[0, shown])]
    x, (y, *band) = x[shown], heights[:, shown]
    line = Line(x=x, y=y, steps=True, name=name, colour=colour)
    if not band:
        return [line]
    return [Band(x=x, lower=band[0], upper=band[1], steps=True, name=name, colour=colour), line]


def at_risk_mark(curve: Curve, name: str, colour: Colour) -> AtRisk:
    """Exact at every time or, for a huge cohort, at every round time."""
    start = curve.outcome.start
    times = curve.times if start is None else np.union1d(curve.times, start)
    if len(times) > MOST_EXACT_COUNTS:
        end = times[-1]
        per_unit = 10.0 ** np.ceil(np.log10(2000 / end))
        calendar = np.arange(min(end / 30.4375, 2000)) * 30.4375  # months and years, where the unit is days
        times = np.union1d(np.arange(end * per_unit) / per_unit, np.append(calendar, end))
    return AtRisk(times=times, counts=curve.number_at_risk(times), name=name, colour=colour)


def censor_marks(curve: Curve, heights: Floats, name: str, colour: Colour) -> list[Mark]:
    censored = np.flatnonzero(curve.censored > 0)
    if len(censored) > MOST_CENSOR_MARKS:
        cells = np.floor(curve.times[censored] * MOST_CENSOR_MARKS / curve.times[-1])
        censored = censored[np.diff(cells, prepend=-1) > 0]
    points = Points(x=curve.times[censored], y=heights[censored], symbol="censor", name=name, colour=colour)
    return [points] if len(censored) else []


def survival_marks(
    curve: Curve, name: str, colour: Colour, bands: IntervalKind | None = "log", rising: bool = False
) -> list[Mark]:
    """`rising` draws 1 - S, which is an incidence only where no event competes."""
    heights, limits = curve.survival, curve.limits(bands) if bands else None
    if rising:
        heights, limits = 1 - heights, limits and (1 - limits[1], 1 - limits[0])
    return [
        *step_marks(curve.times, heights, limits, 0.0 if rising else 1.0, name, colour),
        *censor_marks(curve, heights, name, colour),
        at_risk_mark(curve, name, colour),
    ]


def survival_figure(
    curves: Sequence[Curve],
    labels: Sequence[str],
    *,
    title: str,
    time_label: str,
    y_label: str = "Survival probability",
    caption: str = "",
    section: str = "",
    remarks: Sequence[Remark] = (),
    bands: IntervalKind | None = "log",
    rising: bool = False,
) -> Figure:
    """Curve k has colour k, in the legend and the numbers at risk alike."""
    bands = bands if len(curves) <= MOST_BANDS else None
    marks = [
        mark
        for colour, (curve, label) in enumerate(zip(curves, labels, strict=True))
        for mark in survival_marks(curve, label, colour, bands, rising)
    ]
    panel = Panel(marks=marks, x=Axis(label=time_label), y=Axis(label=y_label, limits=(0, 1)))
    return Figure(title=title, panels=[panel], caption=caption, section=section, remarks=list(remarks))


def cumulative_hazard_figure(
    curves: Sequence[Curve], labels: Sequence[str], time_label: str, section: str
) -> Figure:
    marks = [
        mark
        for colour, (curve, label) in enumerate(zip(curves, labels, strict=True))
        for mark in step_marks(curve.times, curve.cumulative_hazard()[0], None, 0.0, label, colour)
    ]
    return Figure(
        title="Cumulative hazard",
        panels=[Panel(marks=marks, x=Axis(label=time_label), y=Axis(label="Cumulative hazard"))],
        caption="Nelson-Aalen estimates. A straight line means a constant hazard.",
        section=section,
    )
