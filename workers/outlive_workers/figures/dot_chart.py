"""Labelled rows, each with a point for every series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis, Colour, Figure, Line, Mark, Panel, Points, Rule, TextColumn


@dataclass(frozen=True)
class Dots:
    name: str
    colour: Colour
    values: Floats  # per row; NaN is not drawn
    limits: tuple[Floats, Floats] | None = None
    # Where the series before it has moved to: a diamond, joined to that one's circle.
    after: bool = False


def dot_chart(
    title: str,
    rows: Sequence[str],
    series: Sequence[Dots],
    x: Axis,
    *,
    reference: float | None = None,
    caption: str = "",
    section: str = "",
) -> Figure:
    marks: list[Mark] = [] if reference is None else [Rule(axis="x", value=reference)]
    lanes = np.cumsum([not dots.after for dots in series])
    for k, dots in enumerate(series):
        # A little apart, so that equal values do not hide each other.
        y = np.arange(len(rows)) + 0.55 * ((lanes[k] - 0.5) / lanes[-1] - 0.5)
        if dots.after:
            ends = np.column_stack([series[k - 1].values, dots.values, np.full(len(rows), np.nan)])
            marks.insert(0, Line(x=ends.ravel(), y=y.repeat(3), colour=dots.colour, dash="solid", width=0.5))
        drawn = np.flatnonzero(np.isfinite(dots.values))
        lower, upper = (end[drawn] for end in dots.limits) if dots.limits else (None, None)
        marks.append(
            Points(
                name=dots.name,
                colour=dots.colour,
                x=dots.values[drawn],
                y=y[drawn],
                x_lower=lower,
                x_upper=upper,
                symbol="diamond" if dots.after else "circle",
                size=1.6,
                labels=[rows[row] for row in drawn.tolist()],
            )
        )
    marks.append(TextColumn(side="left", heading="", texts=list(rows)))
    panel = Panel(marks=marks, x=x, y=Axis(limits=(-0.6, len(rows) - 0.4), reverse=True, hidden=True))
    width = 7.0 if max(map(len, rows)) < 35 else 9.0
    height = max(1.6 + len(rows) * (0.22 + 0.03 * len(series)), 3.6)
    return Figure(title=title, panels=[panel], caption=caption, section=section, size=(width, height))
