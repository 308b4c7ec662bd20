"""Checks of a Cox model: proportional hazards, the shape of each number's effect, and single patients."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.analyses.curves.comparison import chi_square_columns
from outlive_workers.analyses.regression.estimates import Estimates
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.coding import Coding
from outlive_workers.figures.marks import Axis, Band, Figure, Line, Mark, Panel, Points, Rule
from outlive_workers.learners.findings import column_names
from outlive_workers.result import Note, Result, Table, column, info, warning
from outlive_workers.stats.chi_square import ChiSquare
from outlive_workers.stats.cox.inference import no_test
from outlive_workers.stats.cox.proportional_hazards import Transform, drift, transformed
from outlive_workers.stats.kaplan_meier import Z
from outlive_workers.stats.splines import smooth
from outlive_workers.wording import listed, p_value

ASSUMPTION = "Proportional hazards"
RESIDUALS = "Residuals"
MOST_PANELS = 12
MOST_POINTS = 400
MOST_SMOOTHED = 100_000
MOST_RESIDUAL_ROWS = 10_000
MOST_INFLUENTIAL = 10
_GRID = 60

TIME_SCALES = {
    "km": "Time (1 − Kaplan-Meier)",
    "rank": "Rank of time",
    "identity": "Time",
    "log": "Log of time",
}


def check_proportional_hazards(
    result: Result, estimates: Estimates, coding: Coding, transform: Transform
) -> ChiSquare:
    """Add the test and its plots to `result`, and give the global test."""
    hazards, fit = estimates.hazards, estimates.fit
    if transform == "log" and hazards.times.min() <= 0:
        text = "Time 0 has no logarithm, so proportional hazards were not tested. Choose another time scale."
        result.notes.append(warning(text))
        return no_test()
    g = transformed(hazards.times, estimates.study.outcome, transform)
    found = drift(hazards, g)
    tests = {
        term.name: found.test(np.array(group))
        for term, group in zip(coding.terms, coding.groups(), strict=True)
    }
    overall = found.test(np.arange(len(fit.columns)))
    # As in R, a term that was left out of the model has no row.
    rows = [
        (name, test)
        for (name, test), group in zip(tests.items(), coding.groups(), strict=True)
        if not fit.aliased[group].all()
    ]
    rows.append(("GLOBAL", overall))
    result.tables["proportional_hazards"] = Table(
        title="Test of proportional hazards",
        caption="A small p means that the hazard ratio changes with time. GLOBAL tests all terms at once.",
        section=ASSUMPTION,
        columns=[
            column("term", "Term", [name for name, _ in rows], "text"),
            *chi_square_columns([t for _, t in rows]),
        ],
    )
    result.notes += _assumption_notes(estimates, tests, overall)
    if len(testable := np.flatnonzero(found.testable)):
        worst = np.argsort(-(found.score[testable] ** 2) / np.diag(found.variance)[testable])[:MOST_PANELS]
        shown = np.sort(testable[worst])
        result.figures["schoenfeld"] = _schoenfeld(estimates, coding, shown, g, TIME_SCALES[transform])
    return overall


def _assumption_notes(estimates: Estimates, tests: dict[str, ChiSquare], overall: ChiSquare) -> list[Note]:
    if np.isnan(overall.p) and estimates.fit.estimable.any():
        return [info("The events fall at too few distinct times to test proportional hazards for all terms.")]
    failed = [f"{name} ({p_value(test.p)})" for name, test in tests.items() if test.p < 0.05]
    if not failed and not overall.p < 0.05:
        return []
    text = (
        f"The hazard ratio of {listed(failed) or 'some term'} seems to change with time, so the one "
        "reported is an average over follow-up. Look at the residual plot; then use the variable as strata, "
        "set a landmark, or compare restricted means with Kaplan-Meier."
    )
    if estimates.study.weights is not None or estimates.study.clusters is not None:
        text += " As in R, this test takes weights as counts and ignores clusters."
    return [warning(text) if overall.p < 0.05 else info(text)]


def _sample(count: int, most: int = MOST_POINTS) -> Ints:
    """Seeded, as a regular pick could fall in step with the order of the rows."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))


def _dots(x: Floats, y: Floats) -> Points:
    shown = _sample(len(x))
    return Points(x=x[shown], y=y[shown], size=0.5, colour="muted")


def _grid_figure(title: str, caption: str, section: str, panels: Sequence[Panel], dots: int) -> Figure:
    across = 1 if len(panels) == 1 else 2 if len(panels) in (2, 4) else 3
    placed = [p.model_copy(update={"row": k // across, "col": k % across}) for k, p in enumerate(panels)]
    caption += f" {MOST_POINTS} of the {dots:,} points are drawn." if dots > MOST_POINTS else ""
    size = (7.0, 4.4) if across == 1 else (7.0 + 1.5 * (across == 3), 0.3 + 2.7 * (placed[-1].row + 1))
    return Figure(title=title, panels=placed, caption=caption, section=section, size=size)


def _schoenfeld(estimates: Estimates, coding: Coding, shown: Ints, g: Floats, scale: str) -> Figure:
    hazards, fit, labels = estimates.hazards, estimates.fit, column_names(coding)
    x, residuals = g[hazards.time_of_event], hazards.scaled_schoenfeld()[:, shown]
    grid = np.linspace(x.min(), x.max(), _GRID)
    curves, spread = smooth(x, residuals, grid)
    panels = []
    for k, values, curve in zip(shown, residuals.T, curves.T, strict=True):
        margin = Z * np.sqrt(np.maximum(spread, 0) * len(x) * fit.variance[k, k])
        marks: list[Mark] = [
            Band(x=grid, lower=curve - margin, upper=curve + margin),
            _dots(x, values),
            Rule(axis="y", value=fit.coef[k], colour="ink"),
            Line(x=grid, y=curve),
        ]
        panels.append(Panel(marks=marks, title=labels[k], x=Axis(label=scale), y=Axis(label="Coefficient")))
    caption = (
        "The curve estimates the coefficient over time, with its 95% band. If hazards are proportional, it "
        "stays near the dashed line of the fitted coefficient."
    )
    if len(shown) < fit.estimable.sum():
        caption += f" These are the {len(shown)} coefficients that change most."
    return _grid_figure("Scaled Schoenfeld residuals", caption, ASSUMPTION, panels, len(x))


def _trend_panel(x: Floats, y: Floats, x_label: str, y_label: str) -> Panel:
    grid = np.linspace(x.min(), x.max(), _GRID)
    used = _sample(len(x), MOST_SMOOTHED)
    trend = smooth(x[used], y[used], grid)[0]
    marks: list[Mark] = [_dots(x, y), Rule(axis="y", value=0), Line(x=grid, y=trend)]
    return Panel(marks=marks, x=Axis(label=x_label), y=Axis(label=y_label))


def check_residuals(result: Result, estimates: Estimates, coding: Coding) -> None:
    """Add the residual plots and tables. Their `sample` is a row's position, for the caller to name."""
    hazards, study = estimates.hazards, estimates.study
    martingale, deviance, predictor = hazards.martingale, hazards.deviance, hazards.linear_predictor
    numbers = [
        study.columns[term.name]
        for term in coding.terms
        if len(term.variables) == 1 and term.variables[0].levels is None
    ]
    varied = [c for c in numbers if len(np.unique(c.values[_sample(len(predictor))])) > 3][:MOST_PANELS]
    if varied:
        result.figures["martingale"] = _grid_figure(
            "Martingale residuals",
            "A curve that bends away from 0 suggests a non-linear effect: try a logarithm or a spline.",
            RESIDUALS,
            [_trend_panel(c.values, martingale, c.name, "Residual") for c in varied],
            len(predictor),
        )
    marks: list[Mark] = [_dots(predictor, deviance), Rule(axis="y", value=0)]
    result.figures["deviance"] = _grid_figure(
        "Deviance residuals",
        "Far above 0 the event came much sooner than predicted, and far below much later.",
        RESIDUALS,
        [Panel(marks=marks, x=Axis(label="Linear predictor"), y=Axis(label="Deviance residual"))],
        len(predictor),
    )
    result.tables["influence"] = _influence_table(estimates, coding)
    if len(predictor) <= MOST_RESIDUAL_ROWS:
        result.tables["residuals"] = Table(
            title=f"Residuals of each {study.row_name}",
            section=RESIDUALS,
            columns=[
                column("sample", "Patient", range(len(predictor)), "text"),
                column("linear_predictor", "Linear predictor", predictor),
                column("martingale", "Martingale", martingale),
                column("deviance", "Deviance", deviance),
            ],
        )


def _influence_table(estimates: Estimates, coding: Coding) -> Table:
    fit, labels = estimates.fit, column_names(coding)
    used = np.flatnonzero(fit.estimable)
    shifts = estimates.hazards.clustered_scores(None) @ (fit.variance[:, used] / fit.se[used])
    columns = np.abs(shifts).argmax(axis=1)
    largest = shifts[np.arange(len(shifts)), columns]
    rows = np.argsort(-np.abs(largest))[:MOST_INFLUENTIAL]
    at = used[columns[rows]]
    return Table(
        title=f"The most influential {estimates.study.row_name}s",
        caption="How far each moves the coefficient that it moves most (dfbeta). Check them for errors.",
        section=RESIDUALS,
        columns=[
            column("sample", "Patient", rows, "text"),
            column("coefficient", "Coefficient", [labels[k] for k in at], "text"),
            column("dfbeta", "Change", largest[rows] * fit.se[at]),
            column("dfbetas", "In standard errors", largest[rows]),
        ],
    )
