"""The text around one panel, and the margins that it needs."""

from dataclasses import dataclass, field

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures import marks
from outlive_workers.figures.layout import lettering
from outlive_workers.figures.layout.drawing import (
    COLOUR_BAR_WIDTH,
    Align,
    Cells,
    ColourBar,
    DrawnAxis,
    Element,
    Label,
    Spot,
)
from outlive_workers.figures.layout.lettering import LINE_HEIGHT
from outlive_workers.figures.layout.palette import INK, Palette
from outlive_workers.figures.layout.scales import Scale
from outlive_workers.figures.layout.ticks import ticks
from outlive_workers.wording import number

AXIS_LABEL_GAP = 0.5  # relative to the font
PANEL_TEXT_SIZE = 0.85  # relative to the font
LEFT_SHARE: dict[Align, float] = {"left": 0.0, "centre": 0.5, "right": 1.0}
_MOST_NAMES_TO_MAKE_ROOM_FOR = 60


def counts_at(row: marks.AtRisk, times: list[float]) -> Floats:
    return np.append(row.counts, 0)[np.searchsorted(row.times, times)]


def _count_text(count: float) -> str:
    return f"{count:,.0f}" if count == round(count) else number(count)  # fractions come from case weights


@dataclass
class Frame:
    panel: marks.Panel
    x_scale: Scale
    y_scale: Scale
    elements: list[Element]
    palette: Palette
    font: float
    page_width: float
    # Of the panel itself.
    width: float
    height: float

    left: float = 0.0
    right: float = 0.0
    top: float = 0.0
    bottom: float = 0.0
    # The part of `bottom` that the numbers at risk take.
    table_height: float = 0.0
    least_height: float = 0.0
    labels: list[Label] = field(default_factory=list)
    colour_bar: ColourBar | None = None

    def __post_init__(self) -> None:
        at_risk = [mark for mark in self.panel.marks if isinstance(mark, marks.AtRisk)]
        largest = max((row.counts.max(initial=0) for row in at_risk), default=None)
        count_width = 0 if largest is None else lettering.width(_count_text(largest), self.font)
        self.x = self._axis(self.x_scale, self.width, horizontal=True, least_width=count_width)
        self.y = self._axis(self.y_scale, self.height, horizontal=False)
        self.bottom, self.left = self._reach(self.x), self._reach(self.y)
        names = self.y_scale.axis.categories or []
        if not self.y_scale.axis.hidden and len(names) <= _MOST_NAMES_TO_MAKE_ROOM_FOR:
            self.least_height = len(names) * self.font * 0.9
        self._text_columns()
        self._colour_bar()
        if at_risk:
            self._at_risk_table(at_risk, count_width)
        self._overhangs()
        self._title()

    def _axis(self, scale: Scale, length: float, horizontal: bool, least_width: float = 0) -> DrawnAxis:
        label = "" if scale.axis.hidden else lettering.wrap(scale.axis.label, self.font, length + self.font)
        return DrawnAxis(scale, ticks(scale, length, self.font, horizontal, least_width), label)

    def _reach(self, axis: DrawnAxis) -> float:
        gap = AXIS_LABEL_GAP * self.font if axis.label else 0
        return axis.ticks.depth + gap + lettering.height(axis.label, self.font)

    def _add(self, text: str, x: Spot, y: Spot, align: Align, bold: bool = False, colour: str = INK) -> None:
        if text.strip():
            self.labels.append(Label(text, x, y, self.font, colour, align, bold))

    def _text_columns(self) -> None:
        columns = [mark for mark in self.panel.marks if isinstance(mark, marks.TextColumn)]
        left = [column for column in columns if column.side == "left"]
        font, gap = self.font, 1.2 * self.font
        room = min(24 * font, max(0.36 * self.page_width, 13 * font))
        # From the panel outwards.
        for column in [*reversed(left), *(column for column in columns if column.side == "right")]:
            bold = set(column.bold)
            texts = [lettering.wrap(text, font, room, 3, k in bold) for k, text in enumerate(column.texts)]
            width = max((lettering.width(t, font, k in bold) for k, t in enumerate(texts)), default=0)
            heading = lettering.wrap(column.heading, font, max(width, 8 * font), 3, bold=True)
            width = max(width, lettering.width(heading, font, bold=True))
            # Names read from the left; numbers line up on the right.
            align: Align = "left" if left and column is left[0] else "right"
            if column.side == "left":
                self.left += gap + width
                x = Spot(0, -self.left + width * LEFT_SHARE[align])
            else:
                self.right += gap + width
                x = Spot(1, self.right)
            for k, text in enumerate(texts):
                if self.y_scale.low <= k <= self.y_scale.high:
                    self._add(text, x, Spot(k, on_axis=True), align, k in bold)
            self._add(heading, x, Spot(1, lettering.height(heading, font) / 2 + font / 4), align, bold=True)
            self.top = max(self.top, lettering.height(heading, font) + font / 4)
            heights = np.array([lettering.height(text, font) for text in ["", *texts, ""]])
            pitch = max((heights[1:] + heights[:-1]).max() / 2, LINE_HEIGHT * font)
            self.least_height = max(self.least_height, pitch * (self.y_scale.high - self.y_scale.low))

    def _colour_bar(self) -> None:
        maps = [mark for mark in self.panel.marks if isinstance(mark, marks.HeatMap) and mark.values.size]
        drawn = [element for element in self.elements if isinstance(element, Cells)]
        for mark, cells in zip(maps, drawn, strict=True):
            if mark.label and self.colour_bar is None:
                length = min(self.height, 14 * self.font)
                scale = Scale(*cells.limits, marks.Axis(), whole=mark.scale == "categories")
                label = lettering.wrap(mark.label, self.font, max(length, 8 * self.font))
                axis = DrawnAxis(scale, ticks(scale, length, self.font, horizontal=False), label)
                self.colour_bar = ColourBar(cells, label, axis.ticks, self.right + self.font, length)
                self.right += 1.5 * self.font + COLOUR_BAR_WIDTH + self._reach(axis)

    def _at_risk_table(self, rows: list[marks.AtRisk], count_width: float) -> None:
        font, times, start = self.font, self.x.ticks.values, self.bottom
        first_tick = self.x_scale.share(times).min(initial=1) * self.width
        edge = -max(count_width / 2 - first_tick, 0) - font
        room = min(16 * font, max(0.31 * self.page_width, 8 * font))
        names = [lettering.wrap(row.name, font, room) for row in rows]
        self.left = max(self.left, max(lettering.width(name, font) for name in names) - edge)
        self.bottom += 0.4 * font
        line = LINE_HEIGHT * font
        self._add("Number at risk", Spot(0, -self.left), Spot(0, -self.bottom - line / 2), "left", bold=True)
        self.bottom += line
        for row, name in zip(rows, names, strict=True):
            height = max(lettering.height(name, font), line) + 0.1 * font
            y = Spot(0, -self.bottom - height / 2)
            self._add(name, Spot(0, edge), y, "right", colour=self.palette.line(row.colour))
            for time, count in zip(times, counts_at(row, times), strict=True):
                self._add(_count_text(count), Spot(time, on_axis=True), y, "centre")
            self.bottom += height
        self.table_height = self.bottom - start
        self._make_room(self.x_scale.share(times), np.full(len(times), count_width), "centre")

    def _make_room(self, shares: Floats, widths: Floats, align: Align) -> None:
        starts = shares * self.width - widths * LEFT_SHARE[align]
        self.left = max(self.left, -starts.min(initial=0))
        self.right = max(self.right, (starts + widths).max(initial=0) - self.width)

    def _overhangs(self) -> None:
        """Text near an edge of the panel reaches past it."""
        if self.x.ticks.shown and not self.x.ticks.rotated:
            widths = np.array([lettering.width(text, self.x.ticks.size) for text in self.x.ticks.texts])
            self._make_room(self.x_scale.share(self.x.ticks.values), widths, "centre")
        if self.y.ticks.shown:
            self.top, self.bottom = max(self.top, self.font / 2), max(self.bottom, self.font / 2)
        for mark in self.panel.marks:
            if isinstance(mark, marks.Text):
                x, y = self.x_scale.share(mark.x), self.y_scale.share(mark.y)
                inside = np.flatnonzero((np.abs(x - 0.5) <= 0.501) & (np.abs(y - 0.5) <= 0.501))
                texts = [panel_text(mark.texts[k], self.font) for k in inside]
                size = self.font * PANEL_TEXT_SIZE
                self._make_room(x[inside], np.array([lettering.width(t, size) for t in texts]), mark.align)
                halves = np.array([lettering.height(text, size) / 2 for text in texts])
                self.top = max(self.top, (halves - (1 - y[inside]) * self.height).max(initial=0))
                self.bottom = max(self.bottom, (halves - y[inside] * self.height).max(initial=0))

    def _title(self) -> None:
        if title := lettering.wrap(self.panel.title, self.font, self.width, 3, bold=True):
            height = lettering.height(title, self.font)
            self._add(title, Spot(0), Spot(1, self.top + height / 2), "left", bold=True)
            self.top += height


def panel_text(text: str, font: float) -> str:
    return lettering.wrap(text, font * PANEL_TEXT_SIZE, 22 * font, 8)
