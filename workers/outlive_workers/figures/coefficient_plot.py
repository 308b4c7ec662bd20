"""The coefficients of a gene signature: the largest by name, and all by their place in the matrix."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis, Bars, Figure, Panel, Points, Rule
from outlive_workers.wording import counted

MOST_NAMED, MOST_DRAWN = 20, 2000
LABEL = "Log hazard ratio per sd"


def coefficient_plot(names: Sequence[str], per_sd: Floats) -> Figure:
    used = np.count_nonzero(per_sd)
    drawn = np.argsort(-np.abs(per_sd), kind="stable")[: min(used, MOST_DRAWN)]
    named = drawn[:MOST_NAMED]
    size = 0.6 if len(drawn) > 200 else 1.2
    bars = Panel(marks=[], x=Axis(label=LABEL), y=Axis(categories=[names[j] for j in named], reverse=True))
    points = Panel(
        marks=[Rule(axis="y", value=0, dash="solid")],
        x=Axis(label="Gene's place in the matrix", limits=(0, len(names) + 1)),
        y=Axis(label=LABEL),
        col=1,
    )
    for colour, name, sign in ((1, "Raises the risk", 1), (0, "Lowers the risk", -1)):
        rows, genes = np.flatnonzero(sign * per_sd[named] > 0), drawn[sign * per_sd[drawn] > 0]
        if len(rows):
            bars.marks.append(
                Bars(
                    name=name, colour=colour, centres=rows * 1.0, heights=per_sd[named[rows]], horizontal=True
                )
            )
        if len(genes):
            labels = [names[j] for j in genes]
            points.marks.append(
                Points(colour=colour, x=genes + 1.0, y=per_sd[genes], labels=labels, size=size)
            )
    shown = f"; the {MOST_DRAWN:,} largest are drawn" if used > MOST_DRAWN else ""
    return Figure(
        title="Coefficients of the final fit",
        panels=[bars, points],
        caption=f"The model has {counted(int(used), 'gene')}{shown}. Coefficients are shrunk towards zero.",
        size=(9.0, 4.8),
    )
