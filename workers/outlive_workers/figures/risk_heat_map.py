"""A signature's genes across the patients, ordered by their score."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.condensing import averaged
from outlive_workers.figures.marks import Axis, Figure, HeatMap, Line, Panel

MOST_COLUMNS = 300
MOST_ROWS = 50
SATURATION = 2.5


def risk_heat_map(z: Floats, genes: Sequence[str], scores: Floats, title: str, section: str) -> Figure:
    """`z` is patients x genes, standardised. Genes that rise with the score come first."""
    order = np.argsort(scores, kind="stable")
    rows = np.argsort(-(scores - scores.mean()) @ z, kind="stable")
    cells = averaged(z[np.ix_(order, rows)], MOST_COLUMNS).T
    width = cells.shape[1]
    curve = Line(x=np.arange(width), y=averaged(scores[order], MOST_COLUMNS), colour="ink")
    limits = (-0.5, width - 0.5)
    heat = HeatMap(
        values=cells.round(2), scale="diverging", limits=(-SATURATION, SATURATION), label="z-score"
    )
    fewer = f" Neighbours are averaged into {width} columns." if len(order) > width else ""
    height = 0.6 + 0.15 * len(genes)
    return Figure(
        title=title,
        panels=[
            Panel(marks=[curve], x=Axis(limits=limits, hidden=True), y=Axis(label="Score")),
            Panel(
                marks=[heat],
                x=Axis(label="Patients, from the lowest score to the highest", limits=limits, categories=[]),
                y=Axis(categories=[genes[j] for j in rows], reverse=True),
                row=1,
            ),
        ],
        caption=f"These patients chose the genes, so the pattern is optimistic.{fewer}",
        section=section,
        row_heights=[0.9, height],
        share_x=True,
        size=(7.5, 1.8 + height),
    )
