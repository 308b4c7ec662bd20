"""A figure for plotly.js, in plain JSON types.

The plotly package builds the page and the heat maps. Long arrays, and the parts that a figure has dozens of,
are added as dictionaries: it would copy them value by value, or turn them into base64. The tests have it
validate the whole.
"""

import html
import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np
import plotly.graph_objects as go
from pydantic_core import to_jsonable_python

from outlive_workers.arrays import Floats
from outlive_workers.figures.layout import drawing as drawn
from outlive_workers.figures.layout.frame import AXIS_LABEL_GAP
from outlive_workers.figures.layout.lettering import TITLE_SIZE
from outlive_workers.figures.layout.page import EDGE, is_shown, lay_out, switch
from outlive_workers.figures.layout.palette import INK, ON_DARK, channels
from outlive_workers.figures.layout.ticks import TICK_LENGTH, Ticks
from outlive_workers.figures.marks import Figure
from outlive_workers.figures.style import FigureStyle

Json = dict[str, Any]

_PIXELS = 96 / 72  # per point
_CLEAR = "rgba(0,0,0,0)"
_SYMBOLS = {"censor": "line-ns", **{way: f"triangle-{way}" for way in ("left", "right", "up", "down")}}


def render(figure: Figure, style: FigureStyle | None = None) -> Json:
    """`layout.meta` tells the page the least width, the colours for a dark page, and which options apply."""
    style = style or FigureStyle()
    drawing = lay_out(figure, style)
    inner = drawing.inner
    data, labels, axes = [], [], Json()
    for k, panel in enumerate(drawing.panels):
        suffix = _suffix(k)
        traces = [*(_trace(element, panel, drawing) for element in panel.elements), *_text_traces(panel)]
        for trace in traces or [{"type": "scatter", "x": [], "y": []}]:  # no trace, no axes
            data.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"})
        labels += [_label(label, panel, suffix) for label in panel.labels if not label.among_data]
        axes |= {f"xaxis{suffix}": _axis("x", k, drawing), f"yaxis{suffix}": _axis("y", k, drawing)}
    layout = go.Layout(
        height=round(drawing.height * _PIXELS),
        margin={
            "l": inner.left * _PIXELS,
            "r": (drawing.width - inner.left - inner.width) * _PIXELS,
            "t": (drawing.height - inner.bottom - inner.height) * _PIXELS,
            "b": inner.bottom * _PIXELS,
            "autoexpand": False,
        },
        font={
            "family": 'Arial, Helvetica, "Liberation Sans", sans-serif',
            "size": drawing.font * _PIXELS,
            "color": INK,
        },
        paper_bgcolor=_CLEAR,
        plot_bgcolor=_CLEAR,
        barmode="overlay",
        hovermode="closest",
        showlegend=drawing.legend is not None,
    ).to_plotly_json()
    if drawing.title:
        layout["title"] = _title(drawing)
    if drawing.legend:
        layout["legend"] = _legend(drawing.legend, drawing)
    layout["meta"] = {
        "width": math.ceil(drawing.width * _PIXELS - 1e-6),
        "fixed": style.width is not None,
        "dark": ON_DARK,
        "remarks": [{"key": r.key, "label": r.label, "shown": is_shown(r, style)} for r in figure.remarks],
        "has": sorted({option for panel in figure.panels for m in panel.marks if (option := switch(m))}),
    }
    annotations = [_remark(remark) for remark in drawing.remarks]
    whole = {"data": data, "layout": layout | axes | {"shapes": labels, "annotations": annotations}}
    # The layout computes with NumPy, whose scalars cannot be sent as JSON.
    return dict(to_jsonable_python(whole, fallback=lambda scalar: scalar.item()))


def _suffix(panel: int) -> str:
    return str(panel + 1) if panel else ""


def _text(text: str) -> str:
    """plotly.js would read tags, $formulas$ and %{templates}."""
    escaped = html.escape(text, quote=False)
    return escaped.replace("$", "&#36;").replace("%{", "%&#123;").replace("\n", "<br>")


def _numbers(values: Floats) -> list[Any]:
    cells = values.astype(object)
    cells[~np.isfinite(values)] = None
    return list(cells.tolist())


def _trace(element: drawn.Element, panel: drawn.DrawnPanel, drawing: drawn.Drawing) -> Json:
    if isinstance(element, drawn.Cells):
        return _heat_map(element, panel, drawing)
    entries = [stroke.name for _, stroke in drawing.legend.entries] if drawing.legend else []
    trace: Json = {"name": _text(element.name), "showlegend": element.in_legend}
    if drawing.legend and element.name in entries:
        rank = entries.index(element.name)
        trace |= {
            "name": _text(drawing.legend.entries[rank][0]),
            "legendgroup": str(rank),
            "legendrank": rank,
        }
    hover = "%{x}, %{y}<extra>" + ("%{fullData.name}" if element.name else "") + "</extra>"
    if isinstance(element, drawn.Columns):
        x, y = (
            (element.heights, element.centres) if element.horizontal else (element.centres, element.heights)
        )
        trace |= {
            "type": "bar",
            "orientation": "h" if element.horizontal else "v",
            "width": element.width,
            "marker": {"color": element.colour, "opacity": element.opacity, "line": {"width": 0}},
            "hovertemplate": hover,
        }
        return trace | {"x": _numbers(x), "y": _numbers(y)}
    trace |= {"type": "scatter", "mode": "lines", "x": _numbers(element.x), "y": _numbers(element.y)}
    if isinstance(element, drawn.Area):
        fill = "rgba({},{},{},{})".format(*channels(element.colour), drawn.BAND_OPACITY)
        return trace | {"fill": "toself", "fillcolor": fill, "line": {"width": 0}, "hoverinfo": "skip"}
    if isinstance(element, drawn.Curve):
        trace["line"] = {
            "color": element.colour,
            "width": element.width * _PIXELS,
            "dash": ",".join(f"{length * _PIXELS:.1f}px" for length in element.pattern) or "solid",
            "shape": "hv" if element.steps else "linear",
        }
    else:
        trace |= {"mode": "markers", "cliponaxis": False, "marker": _marker(element)}
        if element.labels:
            trace["text"], hover = [_text(label) for label in element.labels], "%{text}<br>" + hover
    return trace | ({"hovertemplate": hover} if element.hover else {"hoverinfo": "skip"})


def _marker(markers: drawn.Markers) -> Json:
    censor = markers.symbol == "censor"
    return {
        "symbol": _SYMBOLS.get(markers.symbol, markers.symbol),
        "size": markers.size * _PIXELS * (0.7 if censor else 1),  # its strokes are 1.4 times the size
        "color": markers.colour,
        "opacity": markers.opacity,
        "line": {"width": _PIXELS if censor else 0, "color": markers.colour},
    }


def _heat_map(cells: drawn.Cells, panel: drawn.DrawnPanel, drawing: drawn.Drawing) -> Json:
    bar, box, inner = panel.colour_bar, panel.box, drawing.inner
    trace = go.Heatmap(
        zmin=cells.limits[0],
        zmax=cells.limits[1],
        colorscale=cells.stops,
        showscale=bar is not None and bar.cells is cells,
        hoverongaps=False,
        hovertemplate="%{x}<br>%{y}<br>%{z:.3~g}<extra></extra>",
    )
    if bar and bar.cells is cells:
        trace.colorbar = {
            "title": {"text": _text(bar.label), "side": "right", "font": {"size": drawing.font * _PIXELS}},
            "x": min((box.left + box.width - inner.left) / inner.width, 1),
            "xanchor": "left",
            "xpad": bar.shift * _PIXELS,
            "y": min((box.bottom + box.height - inner.bottom) / inner.height, 1),
            "yanchor": "top",
            "ypad": 0,
            "lenmode": "pixels",
            "len": bar.length * _PIXELS,
            "thickness": drawn.COLOUR_BAR_WIDTH * _PIXELS,
            "outlinewidth": 0,
            "ticks": "outside",
            "ticklen": TICK_LENGTH * _PIXELS,
            "tickcolor": INK,
            "tickvals": bar.ticks.values,
            "ticktext": bar.ticks.texts,
        }
    values = {"x": _numbers(cells.x), "y": _numbers(cells.y), "z": _numbers(cells.values)}
    return dict(trace.to_plotly_json()) | values


def _axis(direction: str, index: int, drawing: drawn.Drawing) -> Json:
    panel, inner = drawing.panels[index], drawing.inner
    if direction == "x":
        axis, start, length = (
            panel.x,
            (panel.box.left - inner.left) / inner.width,
            panel.box.width / inner.width,
        )
    else:
        axis, start = panel.y, (panel.box.bottom - inner.bottom) / inner.height
        length = panel.box.height / inner.height
    scale, ticks = axis.scale, axis.ticks
    framed = not any(isinstance(element, drawn.Cells) for element in panel.elements)
    settings = {
        "anchor": ("y" if direction == "x" else "x") + _suffix(index),
        "domain": [max(start, 0), min(start + length, 1)],
        "type": "log" if scale.axis.log else "linear",
        "range": [math.log10(end) if scale.axis.log else float(end) for end in scale.ends],
        "visible": not scale.axis.hidden,
        "title": {
            "text": _text(axis.label),
            "standoff": AXIS_LABEL_GAP * drawing.font * _PIXELS,
            "font": {"size": drawing.font * _PIXELS},
        },
        "tickmode": "array",
        "tickvals": ticks.values,
        "ticktext": _tick_texts(ticks),
        "showticklabels": ticks.shown,
        "ticks": "outside" if ticks.shown else "",
        "ticklen": TICK_LENGTH * _PIXELS,
        "tickcolor": INK,
        "tickangle": -90 if ticks.rotated else 0,
        "tickfont": {"size": ticks.size * _PIXELS},
        "ticklabeloverflow": "allow",
        "hoverformat": ",.4~r",
        "showline": framed,
        "linecolor": INK,
        # Tables beside the panel would not follow a zoom.
        "fixedrange": any(getattr(text, direction).on_axis and not text.among_data for text in panel.labels),
        "showgrid": False,
        "zeroline": False,
    }
    return settings | ({"matches": direction + _suffix(scale.leader)} if scale.leader != index else {})


def _tick_texts(ticks: Ticks) -> list[str]:
    return [
        f'<a href="{html.escape(link)}">{_text(text)}</a>' if link else _text(text)
        for text, link in zip_longest(ticks.texts, ticks.links)
    ]


def _text_traces(panel: drawn.DrawnPanel) -> Iterator[Json]:
    if labels := [label for label in panel.labels if label.among_data]:
        sides = {"left": "middle right", "centre": "middle center", "right": "middle left"}
        yield {
            "type": "scatter",
            "mode": "text",
            "x": [label.x.at for label in labels],
            "y": [label.y.at for label in labels],
            "text": [_text(label.text) for label in labels],
            "textposition": [sides[label.align] for label in labels],
            "textfont": {
                "size": [float(label.size) * _PIXELS for label in labels],
                "color": [label.colour for label in labels],
            },
            "cliponaxis": False,
            "hoverinfo": "skip",
            "showlegend": False,
        }


def _label(label: drawn.Label, panel: drawn.DrawnPanel, suffix: str) -> Json:
    """The label of an invisible shape: as an annotation it could be dragged, like the remarks."""
    shape: Json = {"type": "rect", "line": {"width": 0}}
    # Tied to an axis, it would be clipped at the panel's edge.
    for name, spot, axis in (("x", label.x, panel.x), ("y", label.y, panel.y)):
        shape |= {
            f"{name}ref": f"{name}{suffix} domain",
            f"{name}sizemode": "pixel",
            f"{name}anchor": float(axis.scale.share(spot.at) if spot.on_axis else spot.at),
            f"{name}0": float(spot.shift) * _PIXELS,
            f"{name}1": float(spot.shift) * _PIXELS,
        }
    shape["label"] = {
        "text": _text(label.text),
        "font": {
            "size": float(label.size) * _PIXELS,
            "color": label.colour,
            "weight": 700 if label.bold else 400,
        },
        "xanchor": label.align.replace("centre", "center"),
        "yanchor": "middle",
        "padding": 0,
    }
    return shape


def _remark(remark: drawn.DrawnRemark) -> Json:
    return {
        "name": remark.key,
        "text": _text(remark.text),
        "xref": "x domain",
        "yref": "y domain",
        "x": remark.x,
        "y": remark.y,
        "xanchor": "left",
        "yanchor": "top",
        "align": "left",
        "borderpad": 0,
        "showarrow": False,
        "font": {"size": remark.size * _PIXELS},
    }


def _title(drawing: drawn.Drawing) -> Json:
    size = drawing.font * TITLE_SIZE
    return {
        "text": _text(drawing.title),
        "font": {"size": size * _PIXELS, "weight": 700},
        "x": 0.5,
        "y": 1 - (EDGE + size) / drawing.height,
        "yanchor": "bottom" if "\n" not in drawing.title else "top",
    }


def _legend(legend: drawn.Legend, drawing: drawn.Drawing) -> Json:
    inner = drawing.inner
    left = (legend.left - inner.left) / inner.width
    right = left + legend.width / inner.width
    # The page may stretch the figure, so the legend holds on to the side that it stands near.
    place: Json = {"x": right, "xanchor": "right"} if left > 1 - right else {"x": left, "xanchor": "left"}
    if legend.side == "right":
        place = {"xref": "container", "x": 1, "xanchor": "right"}
    elif legend.side != "inside":
        place = {"x": 0, "xanchor": "left"}
    return place | {
        "y": float(np.clip((legend.top - inner.bottom) / inner.height, -2, 3)),
        "yanchor": "top",
        "orientation": "h" if legend.columns > 1 else "v",
        "traceorder": "normal",
        "tracegroupgap": 0,
        "maxheight": drawing.height * _PIXELS,
        "bgcolor": _CLEAR,
    }
