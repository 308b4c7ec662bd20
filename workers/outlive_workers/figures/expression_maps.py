"""Pictures of an expression matrix: the Eisen plot, the chip, one gene, and the clustered heat map."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.condensing import averaged
from outlive_workers.figures.dendrogram import dendrogram
from outlive_workers.figures.marks import Axis, Colour, Figure, HeatMap, Line, Mark, Panel, Points
from outlive_workers.stats.clustering import leaf_order

Scheme = Literal["green_red", "blue_red"]

MOST_ROWS, MOST_COLUMNS = 600, 500
# The palette's nearest to the original's yellow.
_AMBER = 4


@dataclass(frozen=True)
class Shading:
    scheme: Scheme
    label: str
    limits: tuple[float, float]

    @classmethod
    def around_mean(cls, scheme: Scheme, label: str, values: Floats) -> Shading:
        """A few extreme values saturate, or they would leave all the others one colour."""
        some = values[:: max(1, len(values) // 100)]
        mean = float(some.mean())
        reach = float(np.quantile(np.abs(some - mean), 0.9) or np.ptp(some) or 1)
        return cls(scheme, label, (mean - reach, mean + reach))

    def heat_map(self, cells: Floats) -> HeatMap:
        digits = 3 - math.floor(math.log10(self.limits[1] - self.limits[0] or 1))
        scale: Literal["green_red", "diverging"] = "green_red" if self.scheme == "green_red" else "diverging"
        return HeatMap(values=cells.round(digits), scale=scale, limits=self.limits, label=self.label)


@dataclass(frozen=True)
class Group:
    name: str
    colour: Colour
    rows: Ints


@dataclass(frozen=True)
class _Slots:
    """Places along an axis. Beyond `most`, neighbours share one."""

    names: Sequence[str]
    most: int

    def __len__(self) -> int:
        return min(len(self.names), self.most)

    def place(self, positions: Floats) -> Floats:
        return (positions + 0.5) * len(self) / len(self.names) - 0.5

    def axis(self, label: str = "", *, reverse: bool = False) -> Axis:
        names = list(self.names) if len(self.names) <= self.most else []
        return Axis(label=label, limits=(-0.5, len(self) - 0.5), categories=names, reverse=reverse)

    @property
    def hidden(self) -> Axis:
        return Axis(limits=(-0.5, len(self) - 0.5), hidden=True)


def _matrix(values: Floats, genes: _Slots, samples: _Slots, shading: Shading) -> tuple[Panel, str]:
    """Genes in rows, and a sentence for the caption if neighbours had to be averaged."""
    cells = averaged(averaged(values, samples.most).T, genes.most)
    panel = Panel(marks=[shading.heat_map(cells)], x=samples.axis(), y=genes.axis(reverse=True))
    return panel, " Neighbouring cells are averaged." * (cells.size < values.size)


def _strip(groups: Sequence[Group], order: Ints, samples: _Slots) -> Panel:
    """Colours each sample's place by its group."""
    marks: list[Mark] = []
    for group in groups:
        edges = np.flatnonzero(np.diff(np.isin(order, group.rows), prepend=False, append=False))
        runs = samples.place(edges.reshape(-1, 2).astype(np.float64) - 0.5)
        x = np.column_stack([runs, np.full(len(runs), np.nan)])
        if x.size:
            marks.append(Line(name=group.name, colour=group.colour, x=x.ravel(), y=0 * x.ravel(), width=4))
    return Panel(marks=marks, x=samples.hidden, y=Axis(limits=(-1, 1), hidden=True))


def _at(panel: Panel, row: int, col: int = 0) -> Panel:
    return panel.model_copy(update={"row": row, "col": col})


def eisen_plot(
    title: str,
    values: Floats,
    genes: Sequence[str],
    samples: Sequence[str],
    groups: Sequence[Group],
    shading: Shading,
    caption: str,
) -> Figure:
    """`values` is samples x genes. The groups stand from left to right."""
    order = np.concatenate([group.rows for group in groups])
    across, down = _Slots([samples[row] for row in order], MOST_COLUMNS), _Slots(genes, MOST_ROWS)
    panel, remark = _matrix(values[order], down, across, shading)
    borders = across.place(np.unique(np.cumsum([len(group.rows) for group in groups]))[:-1] - 0.5)
    ends = np.array([-0.5, len(down) - 0.5])
    panel.marks.extend(Line(x=np.full(2, x), y=ends, colour=_AMBER, dash="solid", width=2) for x in borders)
    height = float(np.clip(0.16 * len(genes), 1.2, 6.5))
    return Figure(
        title=title,
        panels=[_strip(groups, order, across), _at(panel, 1)],
        caption=caption + remark,
        row_heights=[0.12, height],
        share_x=True,
        size=(7.5, height + 1.2),
    )


def chip_width(n_genes: int) -> int:
    return math.ceil(math.sqrt(1.4 * n_genes))


def chip_plot(title: str, values: Floats, marked: Ints, names: Sequence[str], shading: Shading) -> Figure:
    """One sample's genes as squares, row by row. `names` are those of the marked genes."""
    width = chip_width(len(values))
    cells = np.append(values, np.full(-len(values) % width, np.nan)).reshape(-1, width)
    marks: list[Mark] = [shading.heat_map(cells)]
    if len(marked):
        x, y = marked % width, marked // width
        size = float(np.clip(70 / width, 0.5, 2))
        # A dot within a ring shows on every shade.
        rings: list[tuple[Colour, float]] = [("ink", 1.6 * size), (_AMBER, size)]
        marks += [Points(colour=colour, x=x, y=y, labels=list(names), size=wide) for colour, wide in rings]
    return Figure(
        title=title,
        panels=[Panel(marks=marks, x=Axis(hidden=True), y=Axis(hidden=True, reverse=True))],
        caption="Each square is a gene, in the order of the file. Dots mark the patterns' genes.",
        size=(7.5, 5.2),
    )


def gene_plot(
    title: str,
    label: str,
    values: Floats,
    normalised: Floats,
    curve: tuple[Floats, Floats],
    samples: Sequence[str],
    groups: Sequence[Group],
) -> Figure:
    """A gene's value in each sample, and where each falls on the controls' cumulative distribution."""
    by_sample: list[Mark] = []
    on_curve: list[Mark] = [Line(x=curve[0], y=curve[1], colour="ink", width=0.7)]
    placed = 1
    for group in (group for group in groups if len(group.rows)):
        rows, names = group.rows, [samples[row] for row in group.rows]
        common = Points(
            name=group.name, colour=group.colour, labels=names, x=values[rows], y=normalised[rows]
        )
        on_curve.append(common)
        by_sample.append(common.model_copy(update={"x": placed + np.arange(len(rows)), "y": values[rows]}))
        placed += len(rows)
    share = Axis(label="Share of controls below", limits=(-0.02, 1.02))
    return Figure(
        title=title,
        panels=[
            Panel(marks=by_sample, x=Axis(label="Sample"), y=Axis(label=label)),
            Panel(marks=on_curve, x=Axis(label=label), y=share, col=1),
        ],
        caption="The curve is the controls' distribution. A sample's height on it is its normalised value.",
        size=(7.5, 3.6),
    )


def _tree(tree: Floats, leaves_on: Literal["x", "y"], slots: _Slots) -> Panel:
    panel = dendrogram(tree, leaves_on)
    marks = [m.model_copy(update={leaves_on: slots.place(getattr(m, leaves_on))}) for m in panel.marks]
    heights = {"x": Axis(hidden=True, reverse=True)} if leaves_on == "y" else {}
    return panel.model_copy(update={"marks": marks, leaves_on: slots.hidden, **heights})


def clustered_map(
    values: Floats,
    genes: Sequence[str],
    samples: Sequence[str],
    trees: tuple[Floats, Floats],
    groups: Sequence[Group],
    shading: Shading,
    caption: str,
) -> Figure:
    """`trees` are those of the genes and of the samples."""
    gene_order, order = map(leaf_order, trees)
    down = _Slots([genes[j] for j in gene_order], MOST_ROWS)
    across = _Slots([samples[row] for row in order], MOST_COLUMNS)
    panel, remark = _matrix(values[np.ix_(order, gene_order)], down, across, shading)
    above = [_tree(trees[1], "x", across), *[_strip(groups, order, across)] * bool(groups)]
    height = float(np.clip(0.16 * len(genes), 2, 6.5))
    return Figure(
        title="Genes and samples, clustered",
        panels=[
            *(_at(one, row, 1) for row, one in enumerate(above)),
            _at(_tree(trees[0], "y", down), len(above)),
            _at(panel, len(above), 1),
        ],
        caption=caption + remark,
        row_heights=[0.9, *[0.12] * bool(groups), height],
        col_widths=[1, 5.5],
        share_x=True,
        share_y=True,
        size=(8.0, height + 2.1),
    )
