"""Which strokes stand in the legend, and how much room it takes."""

import math
from dataclasses import replace

from outlive_workers.figures.layout import lettering
from outlive_workers.figures.layout.drawing import (
    Area,
    Box,
    Cells,
    Columns,
    Curve,
    Element,
    Legend,
    Markers,
    Stroke,
)
from outlive_workers.figures.layout.placement import Room
from outlive_workers.figures.style import LegendPosition

CORNERS = ("top_right", "bottom_left", "top_left", "bottom_right")
_MOST_ENTRIES = 60
_MOST_ENTRIES_ABOVE = 6
# plotly.js fixes the size of a legend's parts, whatever the font; these leave room for them.
_KEY_WIDTH = 35.0
_LEAST_ROW = 12.0
_ROW_GAP = 2.25


def named_strokes(elements: list[Element], position: LegendPosition, order: list[str]) -> list[Stroke]:
    """For each name, the stroke that shows it best."""
    strokes = [element for element in elements if not isinstance(element, Cells)]
    telling = [s for s in strokes if not isinstance(s, Curve | Markers) or s.hover]
    best: dict[str, Stroke] = {}
    for stroke in sorted(telling, key=lambda s: (Curve, Markers, Columns, Area).index(type(s))):
        best.setdefault(stroke.name, stroke)
    alone = len({stroke.colour for stroke in telling}) < 2 and len(best) < 2
    if position == "none" or (position == "auto" and alone) or len(best) > _MOST_ENTRIES:
        return []
    return [best[name] for name in dict.fromkeys(order) if name and name in best]


def measure(strokes: list[Stroke], position: LegendPosition, font: float, room: float) -> Legend:
    """`room` is the width of the panels. An automatic legend outside goes above them, unless it is long."""
    beside = position == "right" or (position == "auto" and len(strokes) > _MOST_ENTRIES_ABOVE)
    longest = min(18 * font, 0.45 * room) if beside or position in CORNERS else room - _KEY_WIDTH - 10
    entries = [(lettering.wrap(stroke.name, font, longest), stroke) for stroke in strokes]
    widths = [lettering.width(text, font) + _KEY_WIDTH for text, _ in entries]
    heights = [max(lettering.height(text, font), _LEAST_ROW) + _ROW_GAP for text, _ in entries]
    column = Legend(entries, 1, max(widths), sum(heights) + 7.5, "inside")
    if position in CORNERS:
        return column
    one_row = sum(widths) + 10 <= room
    if beside:
        return replace(column, side="right")
    columns = len(entries) if one_row else max(int(room / (max(widths) + 5)), 1)
    height = math.ceil(len(entries) / columns) * max(heights) + 7.5
    return Legend(
        entries, columns, min(sum(widths), room), height, "below" if position == "below" else "above"
    )


def in_corner(legend: Legend, position: LegendPosition, panel: Box, room: Room) -> Legend | None:
    """The legend in the chosen corner or, if it is automatic, in the first that is empty."""
    width, height = legend.width / panel.width, legend.height / panel.height
    for corner in CORNERS if position == "auto" else (position,):
        x = 0.99 - width if corner.endswith("right") else 0.02
        y = 0.99 if corner.startswith("top") else 0.02 + height
        if position != "auto" or (max(width, height) < 0.6 and room.is_free(x, y, width, height)):
            room.take(x, y, width, height)
            return replace(legend, left=panel.left + x * panel.width, top=panel.bottom + y * panel.height)
    return None
