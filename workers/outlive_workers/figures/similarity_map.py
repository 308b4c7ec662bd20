"""A matrix of similarities as a heat map, plain or clustered."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.condensing import averaged
from outlive_workers.figures.dendrogram import dendrogram
from outlive_workers.figures.marks import Axis, Figure, HeatMap, Panel
from outlive_workers.stats.clustering import leaf_order

MOST_CELLS_A_SIDE = 250
MOST_PRINTED = 10


def _panel(similarity: Floats, names: Sequence[str], row: int = 0) -> Panel:
    count = len(similarity)
    heat = HeatMap(
        values=similarity.round(2 if count <= MOST_PRINTED else 3),
        limits=(0, 1),
        label="Similarity",
        print_values=count <= MOST_PRINTED,
    )
    x = Axis(categories=list(names), limits=(-0.5, count - 0.5))
    return Panel(marks=[heat], x=x, y=Axis(categories=list(names), reverse=True), row=row)


def similarity_map(
    similarity: Floats, names: Sequence[str], title: str, caption: str, section: str = ""
) -> Figure:
    return Figure(title=title, panels=[_panel(similarity, names)], caption=caption, section=section)


def clustered_map(similarity: Floats, names: Sequence[str], title: str) -> Figure:
    from scipy.cluster import hierarchy

    count, caption = len(names), "Ordered by average-linkage clustering of 1 − similarity."
    tree = hierarchy.linkage(np.maximum(1 - similarity[np.triu_indices(count, 1)], 0), "average")
    order = leaf_order(tree)
    ordered = similarity[np.ix_(order, order)]
    if count > MOST_CELLS_A_SIDE:
        cells = averaged(averaged(ordered, MOST_CELLS_A_SIDE).T, MOST_CELLS_A_SIDE).T
        caption += f" Neighbours are averaged into {MOST_CELLS_A_SIDE} rows and columns."
        return Figure(title=title, panels=[_panel(cells, [])], caption=caption, size=(7.0, 6.2))
    side = float(np.clip(2.5 + 0.14 * count, 4.5, 8.0))
    return Figure(
        title=title,
        panels=[dendrogram(tree, "x"), _panel(ordered, [names[k] for k in order], row=1)],
        caption=caption,
        row_heights=[0.8, side],
        share_x=True,
        size=(max(side + 1, 7.0), side + 0.8),
    )
