"""A forest plot: labelled rows with an estimate and its interval, between columns of text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis, Figure, Mark, Panel, Points, Rule, TextColumn

# Intervals further than this factor from the estimates end in an arrow, so that one cannot squash the rest.
_WIDEST_RATIO = 8.0


@dataclass(frozen=True)
class ForestRow:
    """A row without an estimate, such as a heading or a reference level, shows only its texts."""

    label: str
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    texts: Sequence[str] = ()  # one for each heading; those left out are blank
    # A heading is bold, a level is indented under it, and a summary is bold with a diamond.
    kind: Literal["plain", "heading", "level", "summary"] = "plain"


def interval_text(estimate: float, lower: float, upper: float) -> str:
    """As journals print it: "0.58 (0.42–0.81)", with more decimals where two would hide the interval."""
    if not (math.isfinite(estimate) and math.isfinite(lower) and math.isfinite(upper)):
        return ""
    decimals = min(max(2, 1 - math.floor(math.log10(max(upper - lower, 1e-9) * 2))), 6)

    def show(value: float) -> str:
        return f"{value:.2g}" if abs(value) >= 1e4 or 0 < abs(value) < 0.01 else f"{value:.{decimals}f}"

    return f"{show(estimate)} ({show(lower)}{' to ' if lower < 0 else '–'}{show(upper)})"


def p_text(p: float) -> str:
    """A p-value for a column of them."""
    return "" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def forest_plot(
    title: str,
    rows: Sequence[ForestRow],
    axis_label: str,
    headings: Sequence[str] = (),
    *,
    label_heading: str = "",
    left: int = 0,
    log: bool = True,
    reference: float | None = 1.0,
    caption: str = "",
    section: str = "",
) -> Figure:
    """The first `left` of the text columns stand between the labels and the plot, the others after it."""
    values = np.array([(row.estimate, row.lower, row.upper) for row in rows]).reshape(-1, 3)
    drawn = np.isfinite(values[:, 0]) & (values[:, 0] > 0 if log else True)
    limits = _limits(values[drawn], log, reference)
    # A renderer needs a finite end beyond the axis to draw an arrow.
    values = np.clip(values, 1e-300 if log else -1e300, 1e300)
    summary = np.array([row.kind == "summary" for row in rows], np.bool_)
    marks: list[Mark] = [] if reference is None else [Rule(axis="x", value=reference)]
    for chosen, is_summary in ((drawn & ~summary, False), (drawn & summary, True)):
        if len(at := np.flatnonzero(chosen)):
            marks.append(
                Points(
                    x=values[at, 0],
                    y=at.astype(np.float64),
                    x_lower=values[at, 1],
                    x_upper=values[at, 2],
                    labels=[rows[k].label for k in at.tolist()],
                    symbol="diamond" if is_summary else "square",
                    size=1.7 if is_summary else 1.2,
                    colour="ink" if is_summary else 0,
                )
            )
    bold = [k for k, row in enumerate(rows) if row.kind in ("heading", "summary")]
    columns = [TextColumn(side="left", heading=label_heading, texts=[_label(row) for row in rows], bold=bold)]
    for k, heading in enumerate(headings):
        texts = [row.texts[k] if k < len(row.texts) else "" for row in rows]
        columns.append(TextColumn(side="left" if k < left else "right", heading=heading, texts=texts))
    panel = Panel(
        marks=[*marks, *columns],
        x=Axis(label=axis_label, log=log, limits=limits),
        y=Axis(limits=(-0.6, len(rows) - 0.4), reverse=True, hidden=True),
    )
    characters = sum(2 + max(map(len, [column.heading, *column.texts])) for column in columns)
    size = (min(max(7.0, 2.6 + 0.07 * characters), 9.0), 1.5 + 0.27 * len(rows))
    return Figure(title=title, panels=[panel], caption=caption, section=section, size=size)


def _label(row: ForestRow) -> str:
    return "   " * (row.kind == "level") + row.label


def _limits(values: Floats, log: bool, reference: float | None) -> tuple[float, float] | None:
    anchors = np.append(values[:, 0], [] if reference is None else [reference])
    if not len(anchors):
        return None
    ends = np.append(anchors, values[np.isfinite(values)])
    if log:
        anchors, ends = np.log(anchors), np.log(np.maximum(ends, 1e-300))
        ends = np.clip(ends, anchors.min() - math.log(_WIDEST_RATIO), anchors.max() + math.log(_WIDEST_RATIO))
    margin = 0.06 * np.ptp(ends) or 0.5
    limits = np.array([ends.min() - margin, ends.max() + margin])
    low, high = np.exp(np.clip(limits, -600, 600)) if log else limits
    return float(low), float(high)
