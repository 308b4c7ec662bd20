"""A figure as a PNG, PDF, SVG or EPS file."""

import io
import math
import threading
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import fontManager
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from outlive_workers.figures.layout import drawing as drawn
from outlive_workers.figures.layout.frame import AXIS_LABEL_GAP
from outlive_workers.figures.layout.lettering import LINE_HEIGHT, TITLE_SIZE
from outlive_workers.figures.layout.page import EDGE, POINTS_PER_INCH, lay_out
from outlive_workers.figures.layout.palette import INK, channels
from outlive_workers.figures.layout.ticks import TICK_GAP, TICK_LENGTH, Ticks
from outlive_workers.figures.marks import Figure
from outlive_workers.figures.style import FigureStyle, FileFormat

MOST_PIXELS = 80_000_000
_LONGEST_SIDE = 60_000
_OUTLINE_OPACITY = 0.5
_SYMBOLS = {"circle": "o", "square": "s", "diamond": "D", "censor": "|"}
_SYMBOLS |= {"left": "<", "right": ">", "up": "^", "down": "v"}
# matplotlib's settings and fonts are shared by all threads.
_LOCK = threading.Lock()


def render(figure: Figure, style: FigureStyle, format: FileFormat) -> bytes:
    drawing = lay_out(figure, style)
    width, height = drawing.width / POINTS_PER_INCH, drawing.height / POINTS_PER_INCH
    dpi = min(style.dpi, math.sqrt(MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
    with _LOCK, mpl.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = paint(drawing, opaque=format == "eps")
        canvas.savefig(stream := io.BytesIO(), format=format, dpi=dpi)
    return stream.getvalue()


def paint(drawing: drawn.Drawing, opaque: bool = False) -> Canvas:
    """`opaque` blends each see-through colour with white, for EPS, which has no transparency."""
    canvas = Canvas(figsize=(drawing.width / POINTS_PER_INCH, drawing.height / POINTS_PER_INCH))
    _Brush(canvas, drawing, opaque).paint()
    return canvas


@cache
def _fonts() -> tuple[list[str], float]:
    """The families to use, and a factor for the size: matplotlib's own font is wider than the layout's."""
    installed = {font.name for font in fontManager.ttflist}
    usual = [name for name in ("Arial", "Liberation Sans", "Arimo", "Helvetica") if name in installed][:1]
    scripts = [
        name for name in ("Noto Sans CJK SC", "Noto Sans CJK JP", "Arial Unicode MS") if name in installed
    ]
    return [*usual, "DejaVu Sans", *scripts], 1.0 if usual else 0.85


def _settings() -> Any:
    return {
        "font.family": _fonts()[0],
        "text.parse_math": False,
        "text.hinting": "none",
        "text.color": INK,
        "lines.scale_dashes": False,
        "pdf.fonttype": 42,  # journals refuse the default, type 3
        "ps.fonttype": 42,
        "svg.fonttype": "none",  # text stays editable
    }


@dataclass
class _Brush:
    canvas: Canvas
    drawing: drawn.Drawing
    opaque: bool

    def paint(self) -> None:
        drawing, keys = self.drawing, {}
        panels = [self._axes(panel.box) for panel in drawing.panels]
        for axes, panel in zip(panels, drawing.panels, strict=True):
            for element in panel.elements:
                if isinstance(element, drawn.Cells):
                    self._cells(axes, element, panel)
                else:
                    keys[id(element)] = self._stroke(axes, element)
            self._axis(axes, "x", panel)
            self._axis(axes, "y", panel)
            for label in panel.labels:
                self._label(axes, label)
        for remark in drawing.remarks:
            font = self._font(remark.size)
            self.canvas.text(remark.x, remark.y, remark.text, transform=panels[0].transAxes, va="top", **font)
        if drawing.title:
            font = self._font(drawing.font * TITLE_SIZE)
            self.canvas.text(
                0.5, 1 - EDGE / drawing.height, drawing.title, ha="center", va="top", weight="bold", **font
            )
        if drawing.legend:
            self._legend(drawing.legend, keys)

    def _font(self, size: float) -> dict[str, Any]:
        return {"fontsize": size * _fonts()[1], "linespacing": LINE_HEIGHT / _fonts()[1]}

    def _axes(self, box: drawn.Box) -> Axes:
        width, height = self.drawing.width, self.drawing.height
        axes = self.canvas.add_axes(
            (box.left / width, box.bottom / height, box.width / width, box.height / height)
        )
        axes.patch.set_visible(False)
        axes.spines[:].set(visible=False, linewidth=drawn.AXIS_WIDTH, color=INK)
        return axes

    def _tint(self, colour: str, opacity: float) -> Any:
        rgb = np.array(channels(colour)) / 255
        return tuple(1 - (1 - rgb) * opacity) if self.opaque else (*rgb, opacity)

    def _stroke(self, axes: Axes, stroke: drawn.Curve | drawn.Markers | drawn.Area | drawn.Columns) -> Artist:
        """Draws it, and returns its key for the legend."""
        if isinstance(stroke, drawn.Curve):
            return axes.plot(
                stroke.x,
                stroke.y,
                color=stroke.colour,
                linewidth=stroke.width,
                linestyle=(0, stroke.pattern) if stroke.pattern else "-",
                drawstyle="steps-post" if stroke.steps else "default",
                solid_capstyle="butt",
                solid_joinstyle="miter" if stroke.steps else "round",
            )[0]
        if isinstance(stroke, drawn.Markers):
            return axes.plot(
                stroke.x,
                stroke.y,
                linestyle="none",
                marker=_SYMBOLS[stroke.symbol],
                markersize=stroke.size,
                markeredgewidth=1 if stroke.symbol == "censor" else 0,
                color=self._tint(stroke.colour, stroke.opacity),
                clip_on=not len(stroke.x),
                zorder=3,
            )[0]
        if isinstance(stroke, drawn.Area):
            colour = self._tint(stroke.colour, drawn.BAND_OPACITY)
            parts = np.split(np.column_stack([stroke.x, stroke.y]), np.flatnonzero(np.isnan(stroke.x)))
            outlines: Any = [part[~np.isnan(part[:, 0])] for part in parts if len(part)]
        else:
            colour = self._tint(stroke.colour, stroke.opacity)
            across = stroke.centres[:, None] + np.array([-0.5, -0.5, 0.5, 0.5]) * stroke.width
            along = stroke.heights[:, None] * np.array([0, 1, 1, 0])
            outlines = np.stack((along, across) if stroke.horizontal else (across, along), axis=-1)
        axes.add_collection(PolyCollection(outlines, facecolors=[colour], linewidths=0), autolim=False)
        if self.opaque and isinstance(stroke, drawn.Area):
            # Above every band and below the curves, so that a covered band still shows its limits.
            edge = self._tint(stroke.colour, _OUTLINE_OPACITY)
            limits = PolyCollection(
                outlines, facecolors="none", edgecolors=[edge], linewidths=0.4, zorder=1.5
            )
            axes.add_collection(limits, autolim=False)
        return Patch(facecolor=colour, linewidth=0)

    def _cells(self, axes: Axes, cells: drawn.Cells, panel: drawn.DrawnPanel) -> None:
        # The first centre lies half a cell from the edge at -0.5.
        image = axes.imshow(
            cells.values,
            cmap=LinearSegmentedColormap.from_list("", cells.stops, N=1024),
            vmin=cells.limits[0],
            vmax=cells.limits[1],
            extent=(-0.5, cells.x[-1] + cells.x[0] + 0.5, -0.5, cells.y[-1] + cells.y[0] + 0.5),
            origin="lower",
            aspect="auto",
            # EPS is not compressed: resampled to the print resolution, a heat map would take 25 MB.
            interpolation="none" if self.opaque else "nearest",
        )
        bar, box = panel.colour_bar, panel.box
        if bar and bar.cells is cells:
            left, bottom = box.left + box.width + bar.shift, box.bottom + box.height - bar.length
            side = self._axes(drawn.Box(left, bottom, drawn.COLOUR_BAR_WIDTH, bar.length))
            self.canvas.colorbar(image, cax=side).outline.set_visible(False)
            self._ticks(side.yaxis, bar.ticks, bar.label)
            side.yaxis.labelpad = 1  # plotly.js sets it this close

    def _axis(self, axes: Axes, direction: str, panel: drawn.DrawnPanel) -> None:
        axis: drawn.DrawnAxis = getattr(panel, direction)
        if axis.scale.axis.log:
            axes.set(**{f"{direction}scale": "log"})
        self._ticks(getattr(axes, f"{direction}axis"), axis.ticks, axis.label)
        axes.set(**{f"{direction}lim": axis.scale.ends})
        framed = not any(isinstance(element, drawn.Cells) for element in panel.elements)
        axes.spines["bottom" if direction == "x" else "left"].set_visible(
            framed and not axis.scale.axis.hidden
        )

    def _ticks(self, axis: Any, ticks: Ticks, label: str) -> None:
        axis.minorticks_off()
        axis.set_tick_params(length=TICK_LENGTH, width=drawn.AXIS_WIDTH, pad=TICK_GAP, colors=INK)
        if ticks.shown:
            placing = {"va": "center"} if axis.axis_name == "y" else {}
            axis.set_ticks(
                ticks.values, ticks.texts, rotation=90 * ticks.rotated, **placing, **self._font(ticks.size)
            )
            for text, link in zip(axis.get_ticklabels(), ticks.links, strict=False):
                text.set_url(link)
        else:
            axis.set_ticks([])
        axis.set_label_text(label, color=INK, **self._font(self.drawing.font))
        axis.labelpad = AXIS_LABEL_GAP * self.drawing.font * 0.8

    def _label(self, axes: Axes, label: drawn.Label) -> None:
        x, y = (axes.transData if spot.on_axis else axes.transAxes for spot in (label.x, label.y))
        inches = label.x.shift / POINTS_PER_INCH, label.y.shift / POINTS_PER_INCH
        self.canvas.text(
            label.x.at,
            label.y.at,
            label.text,
            transform=blended_transform_factory(x, y)
            + ScaledTranslation(*inches, self.canvas.dpi_scale_trans),
            ha=label.align.replace("centre", "center"),
            va="center",
            color=label.colour,
            weight="bold" if label.bold else "normal",
            **self._font(label.size),
        )

    def _legend(self, legend: drawn.Legend, keys: dict[int, Artist]) -> None:
        # matplotlib fills a legend by columns, and the layout by rows.
        entries = [entry for k in range(legend.columns) for entry in legend.entries[k :: legend.columns]]
        size = self._font(self.drawing.font)["fontsize"]
        self.canvas.legend(
            [keys[id(stroke)] for _, stroke in entries],
            [text for text, _ in entries],
            loc="upper left",
            bbox_to_anchor=(legend.left / self.drawing.width, legend.top / self.drawing.height),
            ncols=legend.columns,
            fontsize=size,
            frameon=False,
            borderaxespad=0,
            borderpad=3.5 / size,
            handlelength=22 / size,
            handletextpad=4 / size,
            columnspacing=8 / size,
            labelspacing=5 / size,
        )
