"""The range of each axis, from the marks, the axes that it shares and the user's options."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures import marks
from outlive_workers.figures.style import FigureStyle

Direction = Literal["x", "y"]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    axis: marks.Axis
    # Everything on it is a whole number, so no tick should fall between two.
    whole: bool = False
    chosen_step: float | None = None
    chosen_ticks: Sequence[float] = ()
    # The first panel with the same axis.
    leader: int = 0

    @property
    def ends(self) -> tuple[float, float]:
        return (self.high, self.low) if self.axis.reverse else (self.low, self.high)

    def share(self, values: Any) -> Floats:
        """How far along the panel each value lies, from 0 to 1."""
        start, stop = _linear(self.ends, self.axis.log)
        return np.asarray((_linear(values, self.axis.log) - start) / (stop - start))

    def value(self, share: float) -> float:
        start, stop = _linear(self.ends, self.axis.log).tolist()
        position = float(start + share * (stop - start))
        return 10**position if self.axis.log else position


def _linear(values: Any, log: bool) -> Floats:
    array = np.asarray(values, dtype=np.float64)
    return np.log10(np.maximum(array, 1e-320)) if log else array


def scales(panels: list[marks.Panel], direction: Direction, shared: bool, style: FigureStyle) -> list[Scale]:
    keys = [(p.col if direction == "x" else p.row) if shared else k for k, p in enumerate(panels)]
    axes: list[marks.Axis] = [getattr(panel, direction) for panel in panels]
    # The user's options are for the first visible axis, and for the others that show the same quantity.
    visible = [axis for axis in axes if not axis.hidden]
    main = next((axis for axis in visible if axis.categories is None), visible[0] if visible else None)
    chosen = [main is not None and not axis.hidden and axis.label == main.label for axis in axes]
    label = getattr(style, f"{direction}_label")
    found = {}
    for key in dict.fromkeys(keys):
        members = [k for k, other in enumerate(keys) if other == key]
        options = style if any(chosen[k] and axes[k].categories is None for k in members) else FigureStyle()
        scale = _scale([panels[k] for k in members], direction, options)
        for k in members:
            changes = {"log": scale.axis.log, "reverse": scale.axis.reverse}
            changes |= {"label": label} if chosen[k] and label is not None else {}
            found[k] = replace(scale, axis=axes[k].model_copy(update=changes), leader=members[0])
    return [found[k] for k in range(len(panels))]


def _scale(panels: list[marks.Panel], direction: Direction, style: FigureStyle) -> Scale:
    axes: list[marks.Axis] = [getattr(panel, direction) for panel in panels]
    drawn = [mark for panel in panels for mark in panel.marks]
    slots = max([len(axis.categories or ()) for axis in axes] + [_slots(mark, direction) for mark in drawn])
    log = any(axis.log for axis in axes) and not slots
    values = _usable([part for mark in drawn for part in _extent(mark, direction)], log)
    stated = _usable([axis.limits for axis in axes if axis.limits], log)
    if len(stated) >= 2:
        # A curve along the top or bottom edge must not lose half its width.
        padding = 0.02 if direction == "y" and not slots else 0
        low, high = _padded(stated.min(), stated.max(), padding, log)
    elif slots:
        low, high = values.min(initial=-0.5), values.max(initial=slots - 0.5)
    else:
        low, high = _padded(values.min(), values.max(), 0.04, log) if len(values) else (0.1, 1.0)
        if len(values) and values.min() == 0 and any(_starts_at_zero(mark, direction) for mark in drawn):
            low = 0.0
    low, high = _chosen_range(low, high, style, direction, log)
    return Scale(
        low,
        high,
        marks.Axis(log=log, reverse=any(axis.reverse for axis in axes)),
        whole=high - low >= 2 and bool((values == np.round(values)).all()),
        chosen_step=getattr(style, f"{direction}_step"),
        chosen_ticks=getattr(style, f"{direction}_ticks"),
    )


def _chosen_range(
    low: float, high: float, style: FigureStyle, direction: Direction, log: bool
) -> tuple[float, float]:
    start, stop = (
        None if value is None or (log and value <= 0) else value
        for value in (getattr(style, f"{direction}_min"), getattr(style, f"{direction}_max"))
    )
    new_low, new_high = low if start is None else start, high if stop is None else stop
    if new_low >= new_high:  # one end was chosen, and lies past the other
        if stop is None:
            new_high = new_low * 10 if log else new_low + (high - low)
        else:
            new_low = new_high / 10 if log else new_high - (high - low)
    return _padded(new_low, new_high, 0, log)


def _usable(parts: list[Any], log: bool) -> Floats:
    values: Floats = np.concatenate([np.ravel(part) for part in [*parts, np.empty(0)]])
    return values[(np.abs(values) < 1e290) & (values > (1e-290 if log else -np.inf))]


def _padded(low: float, high: float, share: float, log: bool) -> tuple[float, float]:
    start, stop = _linear([low, high], log).tolist()
    if stop - start <= 1e-11 * max(abs(start), abs(stop), 1e-200):
        margin = 0.5 if log or start == 0 else abs(start) / 2
    elif share == 0:
        return float(low), float(high)
    else:
        margin = (stop - start) * share
    start, stop = start - margin, stop + margin
    return (10 ** max(start, -300), 10 ** min(stop, 300)) if log else (start, stop)


def _extent(mark: marks.Mark, direction: Direction) -> Iterator[Any]:
    """The values that the axis should reach."""
    match mark:
        case marks.Line() | marks.Text():
            yield getattr(mark, direction)
        case marks.Band():
            yield from [mark.x] if direction == "x" else [mark.lower, mark.upper]
        case marks.Points():
            parts = (getattr(mark, direction + suffix) for suffix in ("", "_lower", "_upper"))
            yield from (part for part in parts if part is not None)
        case marks.Bars() if mark.horizontal == (direction == "x"):
            yield from (mark.heights, 0.0)
        case marks.Bars():
            yield from (mark.centres - mark.width / 2, mark.centres + mark.width / 2)
        case marks.Rule() if mark.axis == direction:
            yield mark.value


def _slots(mark: marks.Mark, direction: Direction) -> int:
    """How many positions 0, 1, ... the mark fills."""
    if isinstance(mark, marks.HeatMap):
        return int(np.atleast_2d(mark.values).shape[direction == "x"])
    return len(mark.texts) if isinstance(mark, marks.TextColumn) and direction == "y" else 0


def _starts_at_zero(mark: marks.Mark, direction: Direction) -> bool:
    if isinstance(mark, marks.Bars):
        return mark.horizontal == (direction == "x")
    return direction == "x" and isinstance(mark, marks.Line) and mark.steps
