"""A picture of a network with one hidden layer."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis, Figure, Line, Mark, Panel, Points, Text

_MOST_INPUTS = 40
_MOST_LINKS = 600
_WIDTHS = (0.2, 0.5, 0.9, 1.5)


def network_diagram(inputs: Sequence[str], outputs: Sequence[str], hidden: Floats, output: Floats) -> Figure:
    """`hidden` is inputs x units, and `output` units x outputs, without the biases."""
    shown = np.sort(np.argsort(-np.linalg.norm(hidden, axis=1), kind="stable")[:_MOST_INPUTS])
    names = [inputs[k] for k in shown]
    heights = [1 - (np.arange(count) + 0.5) / max(count, 1) for count in (len(shown), *output.shape)]
    links = np.concatenate(
        [
            np.column_stack(
                [np.full(len(a), layer), heights[layer][a], heights[layer + 1][b], weights.ravel()]
            )
            for layer, weights in enumerate([hidden[shown], output])
            for a, b in [np.indices(weights.shape).reshape(2, -1)]
        ]
    )
    links = links[np.argsort(-np.abs(links[:, 3]))[:_MOST_LINKS]]
    strength = np.abs(links[:, 3]) / (np.abs(links[:, 3]).max() or 1)
    grades = np.minimum((strength * len(_WIDTHS)).astype(int), len(_WIDTHS) - 1)
    marks: list[Mark] = []
    for grade, width in reversed(list(enumerate(_WIDTHS))):
        for colour, (name, positive) in enumerate([("Positive weight", True), ("Negative weight", False)]):
            layer, left, right, _ = links[(grades == grade) & ((links[:, 3] > 0) == positive)].T
            if len(layer):
                gap = np.full(len(layer), np.nan)
                x, y = np.column_stack([layer, layer + 1, gap]), np.column_stack([left, right, gap])
                marks.append(Line(x=x.ravel(), y=y.ravel(), width=width, name=name, colour=colour))
    marks += [Points(x=np.full(len(y), float(k)), y=y, size=1.8, colour="ink") for k, y in enumerate(heights)]
    marks += [
        Text(x=np.full(len(names), -0.07), y=heights[0], texts=[name[:28] for name in names], align="right"),
        Text(x=np.full(len(outputs), 2.07), y=heights[2], texts=list(outputs), align="left"),
        Text(x=np.arange(3.0), y=np.full(3, 1.05), texts=["Inputs", "Hidden units", "Hazards"]),
    ]
    margin = 0.2 + 0.04 * min(max(map(len, names), default=0), 28)
    panel = Panel(
        marks=marks, x=Axis(limits=(-margin, 3.3), hidden=True), y=Axis(limits=(-0.1, 1.1), hidden=True)
    )
    fewer = (
        f" The {len(shown)} most weighted of {len(inputs):,} inputs are shown."
        if len(shown) < len(inputs)
        else ""
    )
    return Figure(
        title="The network",
        panels=[panel],
        caption=f"Thicker lines are larger weights. Each output is the hazard in an interval of time.{fewer}",
        size=(7.0, max(4.4, 1 + 0.2 * max(len(names), len(outputs)))),
    )
