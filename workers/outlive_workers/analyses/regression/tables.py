"""The tables of a regression."""

from collections.abc import Mapping, Sequence

import numpy as np

from outlive_workers.analyses.curves.comparison import NOT_ESTIMABLE, chi_square_columns
from outlive_workers.analyses.regression.estimates import Estimates
from outlive_workers.analyses.regression.study import Study
from outlive_workers.cohort.coding import Coding
from outlive_workers.result import Table, TableColumn, column
from outlive_workers.stats.chi_square import ChiSquare, chi_square
from outlive_workers.stats.cox.inference import likelihood_ratio, robust_score_test
from outlive_workers.stats.cox.stepwise import Selection
from outlive_workers.stats.kaplan_meier import Z

DETAILS = "Details"
# Terms x rows x columns squared: beyond it, refitting without each term takes more than some seconds.
MOST_REFIT_WORK = 3e10

_TEST_LABELS = {
    "likelihood_ratio": "Likelihood ratio",
    "wald": "Wald",
    "score": "Score",
    "robust_score": "Robust score",
}


def _label_columns(coding: Coding) -> list[TableColumn]:
    labels = coding.labels()
    return [
        column("term", "Term", [term for term, _ in labels], "text"),
        column("level", "Level", [level for _, level in labels], "text"),
    ]


def coefficients_table(estimates: Estimates, coding: Coding) -> Table:
    study, coef, se = estimates.study, estimates.coef, estimates.se
    references = [
        f"{v.name} {v.levels[0]}"
        for t in coding.terms
        if len(t.variables) == 1
        for v in t.variables
        if v.levels
    ]
    against = f" Levels are compared with {'; '.join(references[:20])}." if references else ""
    return Table(
        title=f"{study.ratio_name}s",
        caption=f"A number's ratio is per unit.{against}",
        columns=[
            *_label_columns(coding),
            column("hr", study.ratio_name, estimates.hr, missing=NOT_ESTIMABLE),
            column("hr_lower", "Lower 95%", estimates.lower),
            column("hr_upper", "Upper 95%", estimates.upper),
            column("p", "p", estimates.p, "p"),
            column("coef", "Coefficient", coef),
            column("se", "Robust SE" if study.robust else "SE", se),
            column("z", "z", coef / se),
            column("coef_lower", "Coefficient, lower", coef - Z * se),
            column("coef_upper", "Coefficient, upper", coef + Z * se),
        ],
    )


def overall_tests(estimates: Estimates) -> dict[str, ChiSquare]:
    fit, study = estimates.fit, estimates.study
    tests = {
        "likelihood_ratio": likelihood_ratio(fit),
        "wald": estimates.wald(np.arange(len(fit.columns))),
        "score": chi_square(fit.score_test, fit.df),
    }
    if study.subdistribution:
        tests = {"wald": tests["wald"]}
    if study.robust:
        tests["robust_score"] = robust_score_test(estimates.data, fit, study.clusters)
    return tests


def tests_table(tests: Mapping[str, ChiSquare], study: Study) -> Table:
    caption = "Against the model without terms."
    if study.robust and "score" in tests:
        caption += " Only the Wald and robust score tests allow for clusters and weights."
    return Table(
        title="Tests of the whole model",
        caption=caption,
        section=DETAILS,
        columns=[
            column("test", "Test", list(tests), "text", labels=_TEST_LABELS),
            *chi_square_columns(list(tests.values())),
        ],
    )


def terms_table(estimates: Estimates, coding: Coding) -> Table:
    groups = [np.array(group) for group in coding.groups()]
    columns = [
        column("term", "Term", [term.name for term in coding.terms], "text"),
        *chi_square_columns([estimates.wald(group) for group in groups], "wald_", "Wald"),
    ]
    caption = "All the levels of a term at once, given the other terms."
    if len(groups) * len(estimates.data.order) * len(estimates.coef) ** 2 > MOST_REFIT_WORK:
        caption += " The model is too large to refit for each term's likelihood ratio test."
    elif not estimates.study.subdistribution:
        columns += chi_square_columns(
            [estimates.likelihood_ratio(g) for g in groups], "lr_", "Likelihood ratio"
        )
    return Table(title="Tests of each term", caption=caption, section=DETAILS, columns=columns)


def side_by_side_table(estimates: Estimates, kept: Sequence[int]) -> Table:
    """Every candidate alone, beside the model of the terms at `kept`."""
    study, data = estimates.study, estimates.data
    alone, together = np.full((2, 4, len(data.means)), np.nan)
    for term, group in zip(study.coding.terms, study.coding.groups(), strict=True):
        if len(term.variables) == 1:
            single = Estimates(study, data, data.fit(group))
            alone[:, group] = single.hr, single.lower, single.upper, single.p
    together[:, estimates.fit.columns] = estimates.hr, estimates.lower, estimates.upper, estimates.p
    columns = _label_columns(study.coding)
    for name, (hr, lower, upper, p) in (("univariable", alone), ("multivariable", together)):
        columns += [
            column(f"{name}_hr", f"{name.capitalize()} ratio", hr, missing="–"),
            column(f"{name}_lower", "Lower 95%", lower),
            column(f"{name}_upper", "Upper 95%", upper),
            column(f"{name}_p", "p", p, "p"),
        ]
    selected = " A term that was not selected has no multivariable ratio." * (
        len(kept) < len(study.coding.terms)
    )
    return Table(
        title=f"Univariable and multivariable {study.ratio_name.lower()}s",
        caption=f"Each term alone and adjusted for the others, in the same {study.row_name}s.{selected}",
        section="Unadjusted and adjusted",
        columns=columns,
    )


def stepwise_table(selection: Selection, coding: Coding, criterion: str) -> Table:
    path = selection.path
    return Table(
        title="Stepwise selection",
        caption=f"Each step takes the move with the lowest {criterion}, until none lowers it.",
        section="Selection",
        columns=[
            column("step", "Step", range(len(path)), "integer"),
            column("move", "Move", ["start", *("added" if m.added else "removed" for m in path[1:])], "text"),
            column(
                "term",
                "Term",
                [None if m.group is None else coding.terms[m.group].name for m in path],
                "text",
            ),
            column("aic", criterion, [move.aic for move in path]),
        ],
    )
