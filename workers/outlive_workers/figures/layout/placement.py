"""Puts text inside a panel where it covers neither the data nor other text."""

import math
from collections.abc import Iterator

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures import marks
from outlive_workers.figures.layout import lettering
from outlive_workers.figures.layout.drawing import (
    Area,
    Cells,
    Columns,
    Curve,
    DrawnPanel,
    Label,
    Markers,
    Spot,
)
from outlive_workers.figures.layout.frame import LEFT_SHARE, PANEL_TEXT_SIZE, panel_text
from outlive_workers.figures.layout.palette import Palette, channels

_GRID = 64
# What it costs to cover one cell of the grid.
_BAND, _DATA, _TEXT = 0.02, 1.0, 1000.0
_MOST_PRINTED_CELLS = 900


class Room:
    """What lies where in a panel. Positions are top left corners, and all lengths shares of the panel."""

    def __init__(self, panel: DrawnPanel) -> None:
        self._panel = panel
        self._cost = np.zeros((_GRID, _GRID))
        for element in panel.elements:
            match element:
                case Curve(steps=True):
                    self._trace(np.repeat(element.x, 2)[1:], np.repeat(element.y, 2)[:-1], _DATA)
                case Curve():
                    self._trace(element.x, element.y, _DATA)
                case Area():
                    self._trace(element.x, element.y, _BAND)
                case Markers():
                    self._dot(panel.x.scale.share(element.x), panel.y.scale.share(element.y), _DATA)
                case Columns():
                    sides = np.concatenate([element.centres + k * element.width for k in (-0.5, 0, 0.5)])
                    along = np.outer(np.tile(element.heights, 3), [0, 1, np.nan]).ravel()
                    across = np.repeat(sides, 3)
                    x, y = (along, across) if element.horizontal else (across, along)
                    self._trace(x, y, _DATA)
                case Cells():
                    self._cost += _DATA

    def _trace(self, x: Floats, y: Floats, cost: float) -> None:
        x, y = np.clip(self._panel.x.scale.share(x), -1, 2), np.clip(self._panel.y.scale.share(y), -1, 2)
        lengths = np.nan_to_num(np.hypot(np.diff(x), np.diff(y)))
        if len(x):
            travelled = np.append(0, np.cumsum(lengths))
            stops = np.linspace(0, travelled[-1], min(int(travelled[-1] * _GRID * 2) + 2, 50_000))
            self._dot(np.interp(stops, travelled, x), np.interp(stops, travelled, y), cost)

    def _dot(self, x: Floats, y: Floats, cost: float) -> None:
        inside = (np.abs(x - 0.5) <= 0.5) & (np.abs(y - 0.5) <= 0.5)
        cells = tuple(np.minimum(shares[inside] * _GRID, _GRID - 1).astype(int) for shares in (x, y))
        self._cost[cells] = np.maximum(self._cost[cells], cost)

    def _under(self, x: float, y: float, width: float, height: float) -> Floats:
        first = np.maximum(np.floor(np.array([x, y - height]) * _GRID), 0).astype(int)
        last = np.maximum(np.ceil(np.array([x + width, y]) * _GRID), 0).astype(int)
        return self._cost[first[0] : last[0], first[1] : last[1]]

    def is_free(self, x: float, y: float, width: float, height: float) -> bool:
        return not self._under(x, y, width, height).any()

    def take(self, x: float, y: float, width: float, height: float) -> None:
        self._under(x, y, width, height)[:] = _TEXT

    def nearest(self, x: float, y: float, width: float, height: float) -> tuple[float, float]:
        """The emptiest place, and among equally empty ones the closest to (x, y)."""
        across, down = (min(int(side * _GRID) + 2, _GRID - 2) for side in (width, height))
        sums = np.pad(self._cost.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
        covered = (
            sums[across:, down:] - sums[:-across, down:] - sums[across:, :-down] + sums[:-across, :-down]
        )
        lefts = (np.arange(covered.shape[0]) + 0.5) / _GRID
        tops = (np.arange(covered.shape[1]) + down - 0.5) / _GRID
        cost = (covered + np.hypot(lefts[:, None] - x, tops - y))[1:-1, 1:-1]  # keeps clear of the axes
        i, j = np.unravel_index(cost.argmin(), cost.shape)
        return float(lefts[i + 1]), float(tops[j + 1])


def panel_labels(source: marks.Panel, panel: DrawnPanel, palette: Palette, font: float) -> Iterator[Label]:
    """A text that would cover an earlier one moves up or down, and is left out if there is still no room."""
    size = font * PANEL_TEXT_SIZE
    taken = np.empty((0, 4))
    for mark in source.marks:
        if not isinstance(mark, marks.Text):
            continue
        x, y = panel.x.scale.share(mark.x), panel.y.scale.share(mark.y)
        for k in np.flatnonzero((np.abs(x - 0.5) <= 0.501) & (np.abs(y - 0.5) <= 0.501)):
            text = panel_text(mark.texts[k], font)
            width, half = lettering.width(text, size) + 1, lettering.height(text, size) * 0.38
            left = x[k] * panel.box.width - width * LEFT_SHARE[mark.align]
            for shift in (0, size, -size) if text.strip() else ():
                middle = y[k] * panel.box.height + shift
                box = np.array([left, middle - half, left + width, middle + half])
                overlaps = ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1).any()
                if not overlaps and (shift == 0 or half <= middle <= panel.box.height - half):
                    taken = np.vstack([taken, box])
                    level = panel.y.scale.value(middle / panel.box.height) if shift else float(mark.y[k])
                    at = Spot(float(mark.x[k]), on_axis=True), Spot(level, on_axis=True)
                    yield Label(text, *at, size, palette.line(mark.colour), mark.align)
                    break


def cell_labels(source: marks.Panel, panel: DrawnPanel, font: float) -> Iterator[Label]:
    """The values of a heat map, where they are asked for and can be read."""
    maps = [mark for mark in source.marks if isinstance(mark, marks.HeatMap) and mark.values.size]
    for mark, cells in zip(maps, (e for e in panel.elements if isinstance(e, Cells)), strict=True):
        if not mark.print_values or cells.values.size > _MOST_PRINTED_CELLS:
            continue
        known = {at: float(value) for at, value in np.ndenumerate(cells.values) if np.isfinite(value)}
        whole = all(value.is_integer() for value in known.values())
        decimals = 0 if whole else max(2 - math.floor(math.log10(np.ptp(cells.limits) * 1.1)), 0)
        texts = {at: f"{value:z,.{decimals}f}".replace("-", "−") for at, value in known.items()}
        widest = max((lettering.width(text, 1) for text in texts.values()), default=1)
        rows, columns = cells.values.shape
        size = min(font * PANEL_TEXT_SIZE, panel.box.width / columns / widest * 0.9, panel.box.height / rows)
        if size < font / 2:
            continue
        positions = np.interp([position for position, _ in cells.stops], [0, 1], cells.limits)
        brightness = [np.dot(channels(colour), (0.3, 0.59, 0.11)) for _, colour in cells.stops]
        for (i, j), text in texts.items():
            colour = "#ffffff" if np.interp(cells.values[i, j], positions, brightness) < 135 else "#000000"
            yield Label(text, Spot(j, on_axis=True), Spot(i, on_axis=True), size, colour)
