"""Step curves with their bands, censor marks and numbers at risk."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Floats, Ints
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
from outlive_workers.stats.kaplan_meier import Curve, Interval

# A curve with more steps than this is drawn to within 1 / RESOLUTION of each axis.
RESOLUTION = 1000
MOST_CENSOR_MARKS = 400
MOST_EXACT_COUNTS = 20_000
# Beyond this many curves, their bands hide one another.
MOST_BANDS = 4


def _visible(times: Floats, *heights: Floats) -> Ints:
    """The steps worth drawing: where a height changes visibly, and the two ends."""
    stacked = np.nan_to_num(np.stack(heights), nan=-1)
    if np.count_nonzero(np.diff(stacked[0])) > RESOLUTION:
        stacked = np.rint(stacked * RESOLUTION / max(stacked[0].max(), 1e-9))
    keep = np.append(True, np.diff(stacked).any(axis=0))
    keep[-1] = True
    steps = np.flatnonzero(keep)
    if len(steps) > RESOLUTION and times[-1] > 0:
        cells = np.floor(times[steps] * RESOLUTION / times[-1])
        last_in_cell = np.append(np.diff(cells) > 0, True)
        last_in_cell[0] = True
        steps = steps[last_in_cell]
    return steps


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
    heights = [np.append(initial, part) for part in (values, *(limits or ()))]
    shown = _visible(x, *heights)
    x, (y, *band) = x[shown], [part[shown] for part in heights]
    line = Line(x=x, y=y, steps=True, name=name, colour=colour)
    if not band:
        return [line]
    # Where a curve falls to 0 its limits are undefined: the band must still run up to that time.
    lower, upper = (np.where(np.isnan(edge), y, edge) for edge in band)
    return [Band(x=x, lower=lower, upper=upper, steps=True, name=name, colour=colour), line]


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


def survival_marks(
    curve: Curve, name: str, colour: Colour, bands: Interval | None = "log", censor_marks: bool = True
) -> list[Mark]:
    marks = step_marks(curve.times, curve.survival, curve.limits(bands) if bands else None, 1.0, name, colour)
    censored = np.flatnonzero(curve.censored > 0)
    if len(censored) > MOST_CENSOR_MARKS:
        cells = np.floor(curve.times[censored] * MOST_CENSOR_MARKS / curve.times[-1])
        censored = censored[np.unique(cells, return_index=True)[1]]
    if censor_marks and len(censored):
        x, y = curve.times[censored], curve.survival[censored]
        marks.append(Points(x=x, y=y, symbol="censor", name=name, colour=colour))
    return [*marks, at_risk_mark(curve, name, colour)]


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
    bands: Interval | None = "log",
    censor_marks: bool = True,
) -> Figure:
    """Curve k has colour k, in the legend and the numbers at risk alike."""
    bands = bands if len(curves) <= MOST_BANDS else None
    marks = [
        mark
        for colour, (curve, label) in enumerate(zip(curves, labels, strict=True))
        for mark in survival_marks(curve, label, colour, bands, censor_marks)
    ]
    panel = Panel(marks=marks, x=Axis(label=time_label), y=Axis(label=y_label, limits=(0, 1)))
    return Figure(title=title, panels=[panel], caption=caption, section=section, remarks=list(remarks))
