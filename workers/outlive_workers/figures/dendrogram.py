"""Draws a clustering's tree. Leaf k of `leaf_order` stands at position k, like row k of a heat map."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.marks import Axis, Line, Mark, Panel
from outlive_workers.stats.clustering import leaf_order


def dendrogram(
    tree: Floats,
    leaves_on: Literal["x", "y"],
    *,
    labels: Sequence[str] | None = None,
    groups: Ints | None = None,
    group_names: Sequence[str] = (),
    height: Axis = Axis(hidden=True),  # noqa: B008 (frozen)
) -> Panel:
    """`labels` and `groups` are per clustered row. A branch within one group takes its colour; -1 is none."""
    n, order = len(tree) + 1, leaf_order(tree)
    children = tree[:, :2].astype(np.int64)
    places, group = np.empty(2 * n - 1), np.full(2 * n - 1, -1)
    places[order] = np.arange(n)
    if groups is not None:
        group[:n] = groups
    for node, (a, b) in enumerate(children.tolist(), n):
        places[node] = (places[a] + places[b]) / 2
        group[node] = group[a] if group[a] == group[b] else -1

    # Each merge is a bracket of four points, and a gap.
    heights, gaps = np.append(np.zeros(n), tree[:, 2]), np.full(n - 1, np.nan)
    along = np.column_stack([places[children[:, [0, 0, 1, 1]]], gaps])
    up = np.column_stack([heights[children[:, 0]], tree[:, 2], tree[:, 2], heights[children[:, 1]], gaps])
    x, y = (along, up) if leaves_on == "x" else (up, along)
    marks: list[Mark] = []
    for k in np.unique(group[n:]).tolist():
        merges = group[n:] == k
        marks.append(
            Line(
                x=x[merges].ravel(),
                y=y[merges].ravel(),
                name=group_names[k] if k >= 0 and group_names else "",
                colour=k if k >= 0 else "ink" if groups is None else "muted",
                dash="solid",
                width=0.7 if k >= 0 else 0.4,
            )
        )
    names = None if labels is None else [labels[row] for row in order.tolist()]
    leaves = Axis(limits=(-0.5, n - 0.5), categories=names, hidden=names is None)
    return (
        Panel(marks=marks, x=leaves, y=height) if leaves_on == "x" else Panel(marks=marks, x=height, y=leaves)
    )
