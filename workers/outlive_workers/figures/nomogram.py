"""A nomogram: a scale of points for each predictor, and scales that turn their total into a prediction."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis, Figure, Line, Mark, Panel, Text, TextColumn
from outlive_workers.result import Table, column

SECTION = "Nomogram"

_SHARES = np.array([0.5, 0.1, 0.9, 0.3, 0.7, 0.2, 0.8, 0.4, 0.6, 0.05, 0.95, 0.01, 0.99, 0.02, 0.98])
_TICK = 0.11
_CHARACTER = 1.5  # roughly, in points of the top scale


@dataclass(frozen=True)
class Effect:
    """A factor with a coefficient for each level after the first, or a number with its range."""

    name: str
    coef: Floats
    levels: Sequence[str] | None
    limits: tuple[float, float] | None

    def ends(self) -> Floats:
        """Its lowest and highest share of the linear predictor."""
        values = np.append(0, self.coef) if self.levels else self.coef * np.array(self.limits)
        return np.array([values.min(), values.max()])


@dataclass(frozen=True)
class _Scale:
    """On the top scale's 0 to 100. Where labels would collide, the earlier wins."""

    name: str
    positions: Floats
    texts: Sequence[str]
    ends: tuple[float, float]
    # Whether a label may move below the line.
    two_sided: bool = False
    # Whether those that still find no room go on a further line, as every level must be named.
    complete: bool = False


@dataclass(frozen=True)
class _Row:
    name: str
    ends: tuple[float, float]
    # The position, the side (-1 is above the line) and the text of each.
    labels: list[tuple[float, int, str]]


def nomogram(
    effects: Sequence[Effect], highest: float, log_hazards: Mapping[str, float], risk: bool
) -> tuple[Figure, Table]:
    """`highest` is the largest linear predictor seen, and `log_hazards` the log cumulative hazard at 0."""
    per_point = max(float(np.ptp(effect.ends())) for effect in effects) / 100
    lowest = sum(float(effect.ends()[0]) for effect in effects)
    predictors = [_predictor_scale(effect, per_point) for effect in effects]
    most = max((highest - lowest) / per_point, 100) * (1 - 1e-9)
    step = _round_step(most / 10)
    totals = np.arange(math.ceil(most / step) + 1, dtype=np.float64) * step
    shrink = 100 / totals[-1]
    tens = np.arange(0.0, 101, 10)
    scales = [
        _Scale("Points", tens, _numbers(tens), (0, 100)),
        *predictors,
        _Scale("Total points", totals * shrink, _numbers(totals), (0, 100)),
    ]
    for name, log_hazard in log_hazards.items():
        at = (np.log(-np.log(1 - _SHARES if risk else _SHARES)) - log_hazard - lowest) / per_point * shrink
        inside = (at >= 0) & (at <= 100)
        if inside.any():
            texts = [f"{share:.0%}" for share in _SHARES[inside]]
            scales.append(_Scale(name, at[inside], texts, (at[inside].min(), at[inside].max())))
    parts = [list(_rows(scale)) for scale in scales]
    rows = [row for part in parts for row in part]
    bold = [0, sum(map(len, parts[: len(effects) + 1]))]
    names = TextColumn(side="left", heading="", texts=[row.name for row in rows], bold=bold)
    panel = Panel(
        marks=[*(mark for k, row in enumerate(rows) for mark in _draw(row, k)), names],
        x=Axis(limits=(-7, 107), hidden=True),
        y=Axis(limits=(-0.7, len(rows) - 0.5), reverse=True, hidden=True),
    )
    figure = Figure(
        title="Nomogram",
        panels=[panel],
        caption="Read each variable's points on the top scale, and the prediction under their total.",
        section=SECTION,
        size=(7.5, 0.5 + 0.55 * len(rows)),
    )
    table = Table(
        title="Points of the nomogram",
        caption="Between the listed values of a number, points change in a straight line.",
        section=SECTION,
        columns=[
            column("term", "Variable", [scale.name for scale in predictors for _ in scale.texts], "text"),
            column("value", "Value", [text for scale in predictors for text in scale.texts], "text"),
            column("points", "Points", np.concatenate([scale.positions for scale in predictors])),
        ],
    )
    return figure, table


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)


def _numbers(values: Floats) -> list[str]:
    return [f"{value + 0.0:,.10g}" for value in values]


def _predictor_scale(effect: Effect, per_point: float) -> _Scale:
    low, high = effect.ends()
    length = (high - low) / per_point
    if effect.levels:
        positions = (np.append(0, effect.coef) - low) / per_point
        return _Scale(effect.name, positions, effect.levels, (0, length), two_sided=True, complete=True)
    assert effect.limits is not None
    first, last = effect.limits
    step = _round_step((last - first) / max(length / 8, 2))
    if float(first).is_integer() and float(last).is_integer():
        step = max(step, 1)
    values = np.arange(math.ceil(first / step), math.floor(last / step) + 1, dtype=np.float64) * step
    if len(values) < 2:
        values = np.array([float(f"{first:.3g}"), float(f"{last:.3g}")]).clip(first, last)
    positions = (values * effect.coef - low) / per_point
    return _Scale(effect.name, positions, _numbers(values), (0, length), two_sided=True)


def _rows(scale: _Scale) -> Iterator[_Row]:
    name, waiting = scale.name, list(zip(scale.positions.tolist(), scale.texts, strict=True))
    while waiting:
        row, crowded = _Row(name, scale.ends, []), []
        for position, text in waiting:
            sides = [side for side in (-1, 1)[: 1 + scale.two_sided] if _has_room(row, position, side, text)]
            if sides:
                row.labels.append((position, sides[0], text))
            elif scale.complete:
                crowded.append((position, text))
        yield row
        name, waiting = f"{scale.name}, continued", crowded


def _has_room(row: _Row, position: float, side: int, text: str) -> bool:
    return all(
        abs(position - at) > _CHARACTER * (len(text) + len(other)) / 2 + 1
        for at, its_side, other in row.labels
        if its_side == side
    )


def _draw(row: _Row, level: int) -> list[Mark]:
    x, y = [*row.ends, np.nan], [level, level, np.nan]
    for position, side, _ in row.labels:
        x += [position, position, np.nan]
        y += [level, level + side * _TICK, np.nan]
    positions, sides, texts = zip(*row.labels, strict=True)
    return [
        Line(x=np.array(x), y=np.array(y), colour="ink", width=0.6, dash="solid"),
        Text(x=np.array(positions), y=level + 0.27 * np.array(sides), texts=list(texts)),
    ]
