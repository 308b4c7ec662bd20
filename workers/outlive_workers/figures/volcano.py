"""Every gene's effect against its significance."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Bools, Floats
from outlive_workers.figures.marks import Axis, Colour, Figure, Mark, Panel, Points, Rule


def volcano_plot(
    names: Sequence[str],
    effects: Floats,
    p: Floats,
    significant: Bools,
    x_label: str,
    sides: tuple[str, str],
    caption: str,
) -> Figure:
    """`sides` name the significant genes whose effect is negative, and those whose effect is positive."""
    heights = -np.log10(np.maximum(p, 1e-300))
    groups: list[tuple[str, Colour, Bools]] = [
        ("Not significant", "muted", ~significant & ~np.isnan(p)),
        (sides[0], 0, significant & (effects < 0)),
        (sides[1], 1, significant & (effects > 0)),
    ]
    marks: list[Mark] = [
        Points(
            name=name,
            colour=colour,
            x=effects[chosen],
            y=heights[chosen],
            labels=[names[j] for j in np.flatnonzero(chosen).tolist()],
            size=0.5 if colour == "muted" else 0.7,
        )
        for name, colour, chosen in groups
        if chosen.any()
    ]
    if significant.any():
        marks.append(Rule(axis="y", value=heights[significant].min()))
    panel = Panel(marks=marks, x=Axis(label=x_label), y=Axis(label="−log10 p"))
    return Figure(title="Volcano plot", panels=[panel], caption=caption)
