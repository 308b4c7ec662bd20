"""The hazard ratio along a continuous marker, as a restricted cubic spline."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.curves.comparison import chi_square_columns
from outlive_workers.analyses.regression.estimates import Estimates, name_of_test, problem_notes, ratios
from outlive_workers.analyses.regression.study import (
    RegressionParams,
    Study,
    Terms,
    load_study,
    model_wording,
)
from outlive_workers.analyses.regression.tables import DETAILS
from outlive_workers.arrays import Floats
from outlive_workers.cohort.coding import Coding
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Axis, Band, Bars, Figure, Line, Mark, Panel, Points, Remark, Rule
from outlive_workers.learners.cox import COX_1972
from outlive_workers.options import ADVANCED, VariableName
from outlive_workers.result import Highlight, Note, Result, Table, column, info
from outlive_workers.stats.chi_square import ChiSquare
from outlive_workers.stats.splines import place_knots, spline_basis
from outlive_workers.wording import listed, number, p_value

POINTS = 101
BARS = 30
# The share of patients left undrawn at each end, where a few outliers would squash the rest.
TAIL = 0.01
TEST_LABELS = {"overall": "Any association", "nonlinear": "Non-linearity"}


class SplineParams(RegressionParams):
    marker: VariableName = Field(
        title="Marker", description="A number or a gene.", json_schema_extra={"x-column-type": "number"}
    )
    terms: Terms = Field([], title="Adjusted for")
    knots: int = Field(
        4, ge=3, le=7, title="Knots", description="More allow more bends.", json_schema_extra=ADVANCED
    )
    reference: float | None = Field(
        None,
        title="Reference value",
        description="Where the hazard ratio is 1. By default the median.",
        json_schema_extra=ADVANCED,
    )


@dataclass(frozen=True)
class _Curve:
    values: Floats
    ratios: tuple[Floats, Floats, Floats]
    tests: dict[str, ChiSquare]
    notes: list[Note]


def run(params: SplineParams, context: Context) -> Result:
    marker = params.marker
    if any(isinstance(term, list) and len(term) > 1 and marker in term for term in params.terms):
        raise InputError(
            f'An interaction with "{marker}" cannot be adjusted for. Use a step to select a subgroup.'
        )
    study, selection, notes = load_study(params, context, [marker, *params.terms])
    values = study.columns[marker].numbers()
    distinct = len(np.unique(values))
    if distinct < 4:
        raise InputError(
            f'"{marker}" has only {distinct} distinct values, too few for a curve. Use Cox regression.'
        )
    knots = place_knots(values, min(params.knots, distinct - 1))
    if len(knots) < params.knots:
        notes.append(info(f"{marker} has {distinct} distinct values, which allow only {len(knots)} knots."))
    reference = float(np.median(values)) if params.reference is None else params.reference
    if not values.min() <= reference <= values.max():
        span = f"{number(values.min())} to {number(values.max())}"
        raise InputError(f'The reference value lies outside the values of "{marker}", {span}.')
    (curve,) = context.map(_fit, study, [(knots, reference)], "Fitting the spline")
    overall, bend = curve.tests["overall"], curve.tests["nonlinear"]
    finding = "was not clearly associated with the hazard"
    if overall.p < 0.05:
        shape = (
            "not along a straight line" if bend.p < 0.05 else "with no clear departure from a straight line"
        )
        finding = f"was associated with the hazard, {'but ' * (bend.p < 0.05)}{shape}"
    adjusted = listed([term.name for term in study.coding.terms[1:]], 30)
    adjusted = f", adjusted for {adjusted}" if adjusted else ""
    texts = {
        name: p_value(test.p) if np.isfinite(test.p) else "no test" for name, test in curve.tests.items()
    }
    hr, lower, upper = curve.ratios
    return Result(
        headline=f"{marker} {finding} (overall {texts['overall']}; non-linearity {texts['nonlinear']}).",
        highlights=[
            selection.count_highlight(),
            Highlight(label="Any association", value=texts["overall"]),
            Highlight(label="Non-linearity", value=texts["nonlinear"]),
        ],
        summary=selection.summary()
        | {"knots": knots.tolist(), "reference": reference, "p_overall": overall.p, "p_nonlinear": bend.p},
        tables={
            "tests": Table(
                title="Tests",
                caption=f"Each is a {name_of_test(study)}: against no effect, and against a straight line.",
                columns=[
                    column("test", "Test", list(curve.tests), "text", labels=TEST_LABELS),
                    *chi_square_columns(list(curve.tests.values())),
                ],
            ),
            "curve": Table(
                title=f"{study.ratio_name} against {marker} {number(reference)}",
                section=DETAILS,
                columns=[
                    column("value", marker, curve.values),
                    column("hr", study.ratio_name, hr),
                    column("hr_lower", "Lower 95%", lower),
                    column("hr_upper", "Upper 95%", upper),
                ],
            ),
        },
        figures={"spline": _figure(study, marker, curve, reference, texts, adjusted)},
        notes=[*notes, *curve.notes],
        methods=(
            f"{selection.methods}{marker} entered a Cox model as a restricted cubic spline with knots at "
            f"{listed([number(knot) for knot in knots], 7)}{adjusted}, {model_wording(params, study)}. "
            f"Association and non-linearity were tested by the {name_of_test(study)}."
        ),
        references=[
            COX_1972,
            "Durrleman S, Simon R (1989). Flexible regression models with cubic splines. "
            "Statistics in Medicine 8:551-561.",
        ],
    )


def _fit(study: Study, shape: tuple[Floats, float]) -> _Curve:
    knots, reference = shape
    x, marker = study.matrix(), study.coding.terms[0].name
    # The marker goes last: if the other terms explain it, it is the one without an estimate.
    data = study.prepare(np.hstack([x[:, 1:], spline_basis(x[:, 0], knots)]))
    estimates = Estimates(study, data, data.fit())
    others, own = np.split(estimates.fit.columns, [x.shape[1] - 1])
    if estimates.fit.aliased[own[0]]:
        raise InputError(
            f'"{marker}" adds nothing to the strata and the other terms. Remove the one that repeats it.'
        )
    if estimates.fit.diverging[own].any():
        raise InputError(
            f'The curve of "{marker}" has no finite estimate: a part of its range has no events, or it '
            "orders the events perfectly. Use fewer knots, or Cox regression."
        )
    low, high = np.quantile(x[:, 0], [TAIL, 1 - TAIL])
    grid = np.union1d(
        np.linspace(min(low, knots[0], reference), max(high, knots[-1], reference), POINTS), [reference]
    )
    contrasts = spline_basis(grid, knots) - spline_basis(np.array([reference]), knots)
    variances = np.einsum("ij,ij->i", contrasts @ estimates.variance[np.ix_(own, own)], contrasts)
    return _Curve(
        grid,
        ratios(contrasts @ estimates.fit.coef[own], np.sqrt(np.maximum(variances, 0))),
        {"overall": estimates.test(own), "nonlinear": estimates.test(own[1:])},
        problem_notes(estimates, Coding(terms=study.coding.terms[1:]), others),
    )


def _histogram(values: Floats, low: float, high: float) -> tuple[Floats, Floats]:
    edges = np.linspace(low, high, BARS + 1)
    if (values == np.rint(values)).all():
        # Each bar must span equally many whole numbers, or their heights would alternate.
        width = np.ceil((high - low + 1) / BARS)
        edges = np.arange(np.floor(low) - 0.5, high + width, width)
    return np.histogram(values, edges)[0].astype(np.float64), edges


def _figure(
    study: Study, marker: str, curve: _Curve, reference: float, tests: dict[str, str], adjusted: str
) -> Figure:
    x, (hr, lower, upper) = curve.values, (np.clip(part, 1e-12, 1e12) for part in curve.ratios)
    marks: list[Mark] = [
        Band(x=x, lower=lower, upper=upper),
        Rule(axis="y", value=1),
        Line(x=x, y=hr),
        Points(x=np.array([reference]), y=np.ones(1)),
    ]
    # A band that explodes at one end must not flatten the curve.
    limits = (max(lower.min(), hr.min() / 4) / 1.05, min(upper.max(), hr.max() * 4) * 1.05)
    counts, edges = _histogram(study.columns[marker].values, x[0], x[-1])
    bars = Bars(
        centres=(edges[:-1] + edges[1:]) / 2,
        heights=counts,
        width=0.9 * np.diff(edges)[0],
        colour="muted",
    )
    ends = (edges[0], edges[-1])
    return Figure(
        title=f"{study.ratio_name} by {marker}",
        panels=[
            Panel(marks=marks, x=Axis(limits=ends), y=Axis(label=study.ratio_name, log=True, limits=limits)),
            Panel(
                marks=[bars],
                x=Axis(label=marker, limits=ends),
                y=Axis(label=f"{study.row_name.capitalize()}s"),
                row=1,
            ),
        ],
        caption=(
            f"Against {marker} {number(reference)}{adjusted}, with the 95% band. Up to {TAIL:.0%} of the "
            "values at each end are fitted but not drawn."
        ),
        remarks=[
            Remark(
                key="p_value",
                label="P-values",
                text=f"Overall {tests['overall']}\nNon-linearity {tests['nonlinear']}",
                shown=True,
                position=(0.04, 0.96),
            )
        ],
        row_heights=[4, 1],
        share_x=True,
        size=(7.0, 5.2),
    )


SPLINE = Analysis(
    name="spline",
    title="Spline of a marker",
    description="How the hazard changes along a number or a gene, without assuming a straight line or a cut.",
    question="Which factors matter?",
    params=SplineParams,
    run=run,
    method="cox",
    quick=True,
    rank=25,
)
