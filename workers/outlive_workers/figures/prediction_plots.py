"""Figures that judge predictions: curves over time, ROC curves, calibration and decision curves."""

from collections.abc import Mapping, Sequence

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.condensing import evenly
from outlive_workers.figures.marks import Axis, Bars, Figure, Line, Mark, Panel, Points, Rule
from outlive_workers.stats.prediction import Roc

MOST_POINTS = 2000
SQUARE = (5.8, 5.2)


def _diagonal(low: float, high: float) -> Line:
    return Line(x=np.array([low, high]), y=np.array([low, high]), colour="muted", dash="dashed")


def _lines(x: Floats, curves: Mapping[str, Floats]) -> list[Mark]:
    return [Line(name=name, colour=k, x=x, y=y) for k, (name, y) in enumerate(curves.items())]


def auc_figure(times: Floats, curves: Mapping[str, Floats], time_label: str, section: str) -> Figure:
    marks = [Rule(axis="y", value=0.5), *_lines(times, curves)]
    return Figure(
        title="AUC over time",
        panels=[Panel(marks=marks, x=Axis(label=time_label), y=Axis(label="Time-dependent AUC"))],
        caption="How well the score tells those with an event by then from those without. Chance is 0.5.",
        section=section,
    )


def brier_figure(
    times: Floats, curves: Mapping[str, Floats], null: Floats, time_label: str, section: str
) -> Figure:
    marks = [*_lines(times, curves), Line(name="Null model", colour="muted", dash="dashed", x=times, y=null)]
    return Figure(
        title="Prediction error over time",
        panels=[Panel(marks=marks, x=Axis(label=time_label), y=Axis(label="Brier score"))],
        caption="Lower is better. The null model gives every patient the same Kaplan-Meier curve.",
        section=section,
    )


def roc_figure(rocs: Mapping[str, Roc], title: str, caption: str, section: str) -> Figure:
    marks: list[Mark] = [_diagonal(0, 1)]
    for colour, (name, roc) in enumerate(rocs.items()):
        if np.isfinite(roc.area):
            drawn = evenly(len(roc.true_positive), MOST_POINTS)
            x, y = roc.false_positive[drawn], roc.true_positive[drawn]
            marks.append(Line(name=f"{name} (AUC {roc.area:.2f})", colour=colour, x=x, y=y))
    x_axis, y_axis = Axis(label="1 − specificity", limits=(0, 1)), Axis(label="Sensitivity", limits=(0, 1))
    panel = Panel(marks=marks, x=x_axis, y=y_axis)
    return Figure(title=title, panels=[panel], caption=caption, section=section, size=SQUARE)


def calibration_figure(points: Mapping[str, Floats], horizon: str, section: str) -> Figure:
    """Each array has a row per group: the predicted risk, the observed one, and its two limits."""
    top = min(1.0, np.floor(10 * max(np.nanmax(rows) for rows in points.values())) / 10 + 0.1)
    marks: list[Mark] = [_diagonal(0, top)]
    for colour, (name, rows) in enumerate(points.items()):
        x, y, lower, upper = rows.T
        whiskers = {"y_lower": lower, "y_upper": upper} if len(points) <= 3 else {}
        marks += [
            Line(name=name, colour=colour, x=x, y=y, width=0.6),
            Points(name=name, colour=colour, x=x, y=y, size=1.2).model_copy(update=whiskers),
        ]
    x_axis = Axis(label=f"Predicted risk by {horizon}", limits=(0, top))
    y_axis = Axis(label=f"Observed risk by {horizon}", limits=(0, top))
    return Figure(
        title="Calibration",
        panels=[Panel(marks=marks, x=x_axis, y=y_axis)],
        caption="Patients are grouped by predicted risk. Above the diagonal, the model is too hopeful.",
        section=section,
        size=SQUARE,
    )


def decision_figure(
    thresholds: Floats, curves: Mapping[str, Floats], treat_all: Floats, horizon: str, section: str
) -> Figure:
    top = max(float(treat_all[0]), 0.01)
    marks = [
        *_lines(thresholds, curves),
        Line(name="Treat all", colour="muted", dash="dashed", x=thresholds, y=treat_all),
        Line(name="Treat none", colour="ink", dash="dotted", x=thresholds, y=np.zeros(len(thresholds))),
    ]
    # Past the last threshold at which anybody is treated, every curve lies on 0.
    used = np.flatnonzero(np.any([curve != 0 for curve in curves.values()], axis=0))
    end = min(1.0, float(thresholds[used.max(initial=0)]) + 0.1)
    x_axis = Axis(label=f"Risk by {horizon} at which one would treat", limits=(0, end))
    return Figure(
        title="Decision curves",
        panels=[Panel(marks=marks, x=x_axis, y=Axis(label="Net benefit", limits=(-0.15 * top, 1.1 * top)))],
        caption="A model helps at the thresholds where its curve lies above treating all and treating none.",
        section=section,
    )


def observed_figure(observed: Floats, predicted: Floats, title: str, section: str) -> Figure:
    drawn = evenly(len(observed), MOST_POINTS)
    marks: list[Mark] = [
        _diagonal(observed.min(), observed.max()),
        Points(x=predicted[drawn], y=observed[drawn]),
    ]
    panel = Panel(marks=marks, x=Axis(label="Predicted"), y=Axis(label="Observed"))
    return Figure(title=title, panels=[panel], section=section, size=SQUARE)


def histogram_figure(
    values: Floats,
    title: str,
    axis_label: str,
    count_label: str,
    *,
    rules: Sequence[float] = (),
    observed: tuple[str, float] | None = None,
    caption: str = "",
) -> Figure:
    """`observed` is a named value to set against the others."""
    counts, edges = np.histogram(values, int(np.clip(2 * np.sqrt(len(values)), 5, 50)))
    colour = "muted" if observed else 0
    bars = Bars(
        centres=(edges[1:] + edges[:-1]) / 2, heights=counts, width=0.92 * np.diff(edges)[0], colour=colour
    )
    marks: list[Mark] = [bars, *(Rule(axis="x", value=value, colour="ink") for value in rules)]
    if observed:
        marks.append(
            Line(name=observed[0], x=np.full(2, observed[1]), y=np.array([0, counts.max()]), width=1.5)
        )
    panel = Panel(marks=marks, x=Axis(label=axis_label), y=Axis(label=count_label))
    return Figure(title=title, panels=[panel], caption=caption)
