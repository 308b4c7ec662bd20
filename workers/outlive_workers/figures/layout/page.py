"""Arranges the panels, their text and the legend on a page that holds them all."""

from dataclasses import dataclass, replace

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures import marks
from outlive_workers.figures.layout import legend as legends
from outlive_workers.figures.layout import lettering
from outlive_workers.figures.layout.drawing import Box, Drawing, DrawnPanel, DrawnRemark, Legend, Markers
from outlive_workers.figures.layout.elements import Painter
from outlive_workers.figures.layout.frame import Frame
from outlive_workers.figures.layout.palette import Palette
from outlive_workers.figures.layout.placement import Room, cell_labels, panel_labels
from outlive_workers.figures.layout.scales import scales
from outlive_workers.figures.style import FigureStyle, LegendPosition, RemarkStyle

POINTS_PER_INCH = 72
EDGE = 6.0
_SMALLEST_FONT = 5.0
_REMARK_SIZE = 0.9  # relative to the font


def switch(mark: marks.Mark) -> str | None:
    """The option of FigureStyle that hides this mark."""
    if isinstance(mark, marks.Points) and mark.symbol == "censor":
        return "censor_marks"
    return {"band": "bands", "at_risk": "at_risk"}.get(mark.mark)


def is_shown(remark: marks.Remark, style: FigureStyle) -> bool:
    chosen = style.remarks.get(remark.key, RemarkStyle()).shown
    return remark.shown if chosen is None else chosen


def lay_out(figure: marks.Figure, style: FigureStyle) -> Drawing:
    """The page grows to hold its text. Where the user chose its size, the text shrinks first."""
    page, font = _Page(figure, style), style.font_size
    while True:
        drawing = page.draw(font)
        fits = all(
            chosen is None or points <= chosen * POINTS_PER_INCH + 0.01
            for chosen, points in ((style.width, drawing.width), (style.height, drawing.height))
        )
        if fits or font <= _SMALLEST_FONT:
            break
        font = max(font - 1, _SMALLEST_FONT)
    for source, panel in zip(page.panels, drawing.panels, strict=True):
        panel.labels += [*panel_labels(source, panel, page.palette, font), *cell_labels(source, panel, font)]
    for _, stroke in drawing.legend.entries if drawing.legend else ():
        stroke.in_legend = True
    return drawing


@dataclass(frozen=True)
class _Tracks:
    """The columns of the grid from the left, or its rows from the top."""

    starts: Floats
    sizes: Floats
    total: float


def _tracks(
    index: list[int],
    needs: list[tuple[float, float, float]],
    weights: list[float] | None,
    outer: tuple[float, float],
    total: float,
    least: float,
    font: float,
) -> _Tracks:
    """`needs` holds each panel's margin before, margin after and least size. `total` grows if it must."""
    count = max(index) + 1
    before, after, smallest = most = np.zeros((3, count))
    np.maximum.at(most.T, index, needs)
    # Panels with nothing between them, such as a heat map and its dendrogram, stand close.
    before[1:] += np.where(before[1:] + after[:-1] > font / 2, font, 0.3 * font)
    shares = np.array([*(weights or []), *[1.0] * count][:count])
    shares /= shares.sum()
    margins = before.sum() + after.sum() + sum(outer)
    sizes = shares * max(total - margins, least, (smallest / shares).max())
    starts = outer[0] + np.cumsum(before + sizes + after) - sizes - after
    return _Tracks(starts, sizes, float(sizes.sum() + margins))


class _Page:
    def __init__(self, figure: marks.Figure, style: FigureStyle) -> None:
        self.figure, self.style, self.palette = figure, style, Palette(style)
        self.panels = [
            panel.model_copy(
                update={"marks": [m for m in panel.marks if getattr(style, switch(m) or "", True)]}
            )
            for panel in figure.panels or [marks.Panel(marks=[])]
        ]
        self.x = scales(self.panels, "x", figure.share_x, style)
        self.y = scales(self.panels, "y", figure.share_y, style)
        self.elements = [
            Painter(x, y, self.palette).elements(panel)
            for panel, x, y in zip(self.panels, self.x, self.y, strict=True)
        ]
        names = [mark.name for panel in self.panels for mark in panel.marks if isinstance(mark, marks.Series)]
        self.named = legends.named_strokes([e for some in self.elements for e in some], style.legend, names)
        self.remarks = [remark for remark in figure.remarks if remark.text and is_shown(remark, style)]

    def draw(self, font: float) -> Drawing:
        position = self.style.legend
        # Among a cloud of points, a legend's dots would pass for data.
        may_enter = len(self.panels) == 1 and not any(isinstance(stroke, Markers) for stroke in self.named)
        if self.named and (position in legends.CORNERS or (position == "auto" and may_enter)):
            drawing = self._arrange(font, None)
            box = drawing.panels[0].box
            legend = legends.measure(self.named, "top_right", font, box.width)
            if legend.height < box.height:
                room = Room(drawing.panels[0])
                if position == "auto":
                    drawing.remarks = self._remarks(drawing, room)
                drawing.legend = legends.in_corner(legend, position, box, room)
                if position != "auto":
                    drawing.remarks = self._remarks(drawing, room)
                if drawing.legend:
                    return drawing
            position = "auto"
        drawing = self._arrange(font, position if self.named else None)
        if self.remarks:
            drawing.remarks = self._remarks(drawing, Room(drawing.panels[0]))
        return drawing

    def _remarks(self, drawing: Drawing, room: Room) -> list[DrawnRemark]:
        box, size = drawing.panels[0].box, drawing.font * _REMARK_SIZE
        chosen = {remark.key: self.style.remarks.get(remark.key, RemarkStyle()) for remark in self.remarks}
        drawn = []
        # Those that the user placed stay put, and the others make way.
        for remark in sorted(self.remarks, key=lambda remark: chosen[remark.key].x is None):
            most_lines = max(int(0.9 * box.height / (size * lettering.LINE_HEIGHT)), 1)
            text = lettering.wrap(remark.text, size, 0.9 * box.width, most_lines)
            width, height = lettering.width(text, size) / box.width, lettering.height(text, size) / box.height
            x, y = chosen[remark.key].x, chosen[remark.key].y
            if x is None or y is None:
                near_x, near_y = room.nearest(*remark.position, width, height)
                x, y = near_x if x is None else x, near_y if y is None else y
            x = float(np.clip(x, -box.left / box.width, (drawing.width - box.left) / box.width - width))
            y = float(
                np.clip(y, height - box.bottom / box.height, (drawing.height - box.bottom) / box.height)
            )
            room.take(x, y, width, height)
            drawn.append(DrawnRemark(remark.key, text, x, y, size))
        return drawn

    def _arrange(self, font: float, outside: LegendPosition | None) -> Drawing:
        figure, style, panels = self.figure, self.style, self.panels
        width = (style.width or figure.size[0]) * POINTS_PER_INCH
        height = (style.height or figure.size[1]) * POINTS_PER_INCH
        title_size = font * lettering.TITLE_SIZE
        title = lettering.wrap(style.title, title_size, width - 2 * EDGE, bold=True)
        title_height = lettering.height(title, title_size) + (font / 2 if title else 0)
        cols, rows = [panel.col for panel in panels], [panel.row for panel in panels]
        unframed = [(0.0, 0.0, 0.0)] * len(panels)
        across = _tracks(cols, unframed, figure.col_widths, (0.12 * width, 0), width, 0, font)
        down = _tracks(rows, unframed, figure.row_heights, (0, 0.15 * height), height, 0, font)
        # Ticks and line breaks depend on a panel's size, and its size on them. Margins only grow, so it ends.
        needs = np.zeros((len(panels), 6))
        for attempt in range(6):
            frames = [
                Frame(
                    panel,
                    x,
                    y,
                    elements,
                    self.palette,
                    font,
                    width,
                    across.sizes[panel.col],
                    down.sizes[panel.row],
                )
                for panel, x, y, elements in zip(panels, self.x, self.y, self.elements, strict=True)
            ]
            found = np.array([(f.left, f.right, 0, f.top, f.bottom, f.least_height) for f in frames])
            if attempt and (found <= needs + 0.5).all():
                break
            needs = np.maximum(needs, found)
            outer = {"left": EDGE, "right": EDGE, "above": EDGE + title_height, "below": EDGE}
            least_width = (max(cols) + 1) ** 0.7 * (13 if style.width is None else 9) * font
            legend = None
            if outside:
                room = max(width - 2 * EDGE - needs[:, 0].max() - needs[:, 1].max(), least_width)
                legend = legends.measure(self.named, outside, font, room)
                outer[legend.side] += legend.width + font / 2 if legend.side == "right" else legend.height
            least_height = (max(rows) + 1) ** 0.7 * 4 * font
            wanted = height
            if style.height is None:  # the figure's own height allows for a table of about two rows
                wanted += title_height + max(max(f.table_height for f in frames) - 4.6 * font, 0)
                wanted += legend.height if legend and legend.side != "right" else 0
                least_height = max(least_height, 0.4 * height)
            if legend and legend.side == "right":
                least_height = max(least_height, legend.height - needs[:, 4].min() / 2)
                least_width *= 1.6 if style.width is None else 1
            sides, ends = (outer["left"], outer["right"]), (outer["above"], outer["below"])
            across = _tracks(cols, needs[:, :3].tolist(), figure.col_widths, sides, width, least_width, font)
            down = _tracks(rows, needs[:, 3:].tolist(), figure.row_heights, ends, wanted, least_height, font)

        def box(first_col: int, last_col: int, first_row: int, last_row: int) -> Box:
            left, right = across.starts[first_col], across.starts[last_col] + across.sizes[last_col]
            top, bottom = down.starts[first_row], down.starts[last_row] + down.sizes[last_row]
            return Box(float(left), float(down.total - bottom), float(right - left), float(bottom - top))

        drawn = [
            DrawnPanel(box(col, col, row, row), f.x, f.y, f.elements, f.labels, f.colour_bar)
            for col, row, f in zip(cols, rows, frames, strict=True)
        ]
        drawing = Drawing(across.total, down.total, font, title, box(0, -1, 0, -1), drawn)
        drawing.legend = legend and _outside(legend, drawing, title_height)
        return drawing


def _outside(legend: Legend, drawing: Drawing, title_height: float) -> Legend:
    inner = drawing.inner
    if legend.side == "right":
        return replace(legend, left=drawing.width - EDGE - legend.width, top=inner.bottom + inner.height)
    top = drawing.height - EDGE - title_height if legend.side == "above" else EDGE + legend.height
    return replace(legend, left=inner.left, top=top)
