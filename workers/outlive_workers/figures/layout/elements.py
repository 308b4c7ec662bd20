"""Marks as the few things that both renderers can draw: styled, thinned and cut to the panel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures import marks
from outlive_workers.figures.layout.drawing import Area, Cells, Columns, Curve, Element, Markers, Symbol
from outlive_workers.figures.layout.palette import Palette
from outlive_workers.figures.layout.scales import Scale
from outlive_workers.figures.layout.thinning import MOST_POINTS, thin_cloud, thin_curve

_LINE_WIDTH = 1.4
_THIN_LINE = 0.9
_MARKER_SIZE = 5.0
_MOST_CELLS_ACROSS = 1200
_MOST_CELLS = 300_000


@dataclass(frozen=True)
class Painter:
    x: Scale
    y: Scale
    palette: Palette

    def elements(self, panel: marks.Panel) -> list[Element]:
        """From the bottom layer to the top one."""
        bars = [mark for mark in panel.marks if isinstance(mark, marks.Bars)]
        # Histograms that lie over one another, or under a curve, must let it show.
        centres = np.concatenate([[], *(mark.centres[mark.heights != 0] for mark in bars)])
        covered = len(np.unique(centres)) < len(centres) or any(
            isinstance(mark, marks.Line) for mark in panel.marks
        )
        crowded = sum(len(mark.x) for mark in panel.marks if isinstance(mark, marks.Points)) > 60
        found: list[Element] = []
        for mark in panel.marks:
            match mark:
                case marks.Line():
                    found.append(self._curve(mark))
                case marks.Band():
                    found.append(self._area(mark))
                case marks.Points():
                    found.extend(self._points(mark, crowded))
                case marks.Bars():
                    found.append(self._columns(mark, 0.45 if covered else 0.9))
                case marks.HeatMap() if mark.values.size:
                    found.append(self._cells(mark))
                case marks.Rule():
                    found.append(self._rule(mark))
        return sorted(found, key=lambda element: (Cells, Columns, Area, Curve, Markers).index(type(element)))

    def _curve(self, mark: marks.Line) -> Curve:
        kept = thin_curve(self.x.share(mark.x), self.y.share(mark.y))
        return Curve(
            name=mark.name,
            colour=self.palette.line(mark.colour),
            x=_drawable(mark.x[kept], self.x),
            y=_drawable(mark.y[kept], self.y),
            width=_LINE_WIDTH * mark.width,
            pattern=self.palette.pattern(mark.colour, mark.dash),
            steps=mark.steps,
        )

    def _rule(self, mark: marks.Rule) -> Curve:
        level = np.full(2, mark.value)
        return Curve(
            colour=self.palette.line(mark.colour),
            x=_drawable(level, self.x) if mark.axis == "x" else np.array(self.x.ends),
            y=_drawable(level, self.y) if mark.axis == "y" else np.array(self.y.ends),
            width=_THIN_LINE,
            pattern=self.palette.pattern(mark.colour, mark.dash),
            hover=False,
        )

    def _area(self, mark: marks.Band) -> Area:
        kept = thin_curve(self.x.share(mark.x), self.y.share(mark.lower), self.y.share(mark.upper))
        x = _drawable(mark.x[kept], self.x)
        lower, upper = (np.clip(edge[kept], self.y.low, self.y.high) for edge in (mark.lower, mark.upper))
        if mark.steps:
            x, lower, upper = np.repeat(x, 2)[1:], np.repeat(lower, 2)[:-1], np.repeat(upper, 2)[:-1]
        defined = np.isfinite(x + lower + upper)
        runs = np.flatnonzero(np.diff(defined, prepend=False, append=False)).reshape(-1, 2)

        def outline(there: Floats, back: Floats) -> Floats:
            parts = [np.r_[np.nan, there[a:b], back[a:b][::-1]] for a, b in runs]
            return np.concatenate([[], *parts])[1:]

        colour = self.palette.line(mark.colour)
        return Area(name=mark.name, colour=colour, x=outline(x, x), y=outline(upper, lower))

    def _points(self, mark: marks.Points, crowded: bool) -> Iterator[Element]:
        yield from self._whiskers(mark, mark.x_lower, mark.x_upper, horizontal=True)
        yield from self._whiskers(mark, mark.y_lower, mark.y_upper, horizontal=False)
        x, y = self.x.share(mark.x), self.y.share(mark.y)
        censor = mark.symbol == "censor"
        kept = np.flatnonzero((np.abs(x - 0.5) <= 0.5 + 1e-9) & (np.abs(y - 0.5) <= 0.5 + 1e-9))
        kept = kept[thin_cloud(x[kept], y[kept], 300 if censor else MOST_POINTS)]
        yield Markers(
            name=mark.name,
            colour=self.palette.line(mark.colour),
            x=mark.x[kept],
            y=mark.y[kept],
            symbol=self.palette.symbol(mark.colour, mark.symbol),
            size=_MARKER_SIZE * mark.size * (1.25 if censor else 1),
            opacity=0.75 if crowded and mark.symbol == "circle" else 1,
            labels=None if mark.labels is None else [mark.labels[k] for k in kept],
            hover=not censor,
        )

    def _whiskers(
        self, mark: marks.Points, lower: Floats | None, upper: Floats | None, horizontal: bool
    ) -> Iterator[Element]:
        if lower is None and upper is None:
            return
        scale, other = (self.x, self.y) if horizontal else (self.y, self.x)
        centre, across = (mark.x, mark.y) if horizontal else (mark.y, mark.x)
        inside = (across >= other.low) & (across <= other.high)
        low, high = (
            (centre if end is None else np.where(np.isnan(end), centre, end))[inside]
            for end in (lower, upper)
        )
        across, colour = across[inside], self.palette.line(mark.colour)

        def oriented(along: Floats, beside: Floats) -> tuple[Floats, Floats]:
            return (along, beside) if horizontal else (beside, along)

        gap = np.full(len(across), np.nan)
        x, y = oriented(
            np.clip(np.column_stack([low, high, gap]).ravel(), scale.low, scale.high),
            np.column_stack([across, across, gap]).ravel(),
        )
        yield Curve(name=mark.name, colour=colour, x=x, y=y, width=1.1, hover=False)
        arrows: list[Symbol] = ["left", "right"] if horizontal else ["down", "up"]
        ends = ((scale.low, low < scale.low), (scale.high, high > scale.high))
        for (edge, cut), arrow in zip(ends, arrows[:: -1 if scale.axis.reverse else 1], strict=True):
            if cut.any():
                x, y = oriented(np.full(cut.sum(), edge), across[cut])
                yield Markers(name=mark.name, colour=colour, x=x, y=y, symbol=arrow, size=5, hover=False)

    def _columns(self, mark: marks.Bars, opacity: float) -> Columns:
        kept = np.isfinite(mark.centres + mark.heights)
        return Columns(
            name=mark.name,
            colour=self.palette.fill(mark.colour),
            centres=mark.centres[kept],
            heights=mark.heights[kept],
            width=mark.width,
            horizontal=mark.horizontal,
            opacity=opacity,
        )

    def _cells(self, mark: marks.HeatMap) -> Cells:
        values = np.atleast_2d(mark.values)
        finite = values[np.isfinite(values)]
        low, high = mark.limits or ((finite.min(), finite.max()) if finite.size else (0, 1))
        if mark.scale == "categories":
            count = int(np.clip(finite.max(initial=0), 0, 999)) + 1
            stops, low, high = self.palette.blocks(count), -0.5, count - 0.5
        else:
            stops = self.palette.gradient(mark.scale)
            if mark.limits is None and mark.scale != "sequential":
                low, high = min(low, -high), max(high, -low)
        counts = np.minimum(values.shape, _MOST_CELLS_ACROSS)
        counts[counts.argmax()] = min(counts.max(), _MOST_CELLS // counts.min())
        y, x = ((np.arange(n) + 0.5) * size / n - 0.5 for n, size in zip(counts, values.shape, strict=True))
        shown = values[np.ix_(np.rint(y).astype(int), np.rint(x).astype(int))]
        limits = (float(low), float(high if high > low else low + max(abs(low), 1)))
        return Cells(x=x, y=y, values=shown, stops=stops, limits=limits)


def _drawable(values: Floats, scale: Scale) -> Floats:
    """Zero on a log axis, and infinity, break a line."""
    return np.where(np.isfinite(values) & (values > (0 if scale.axis.log else -math.inf)), values, np.nan)
