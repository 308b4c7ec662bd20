"""A fit with the variance that its study calls for, and the notes on what it could not estimate."""

from functools import cached_property

import numpy as np

from outlive_workers.analyses.regression.study import Study
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.coding import Coding, Variable
from outlive_workers.learners.findings import column_names
from outlive_workers.result import Note, info, warning
from outlive_workers.stats.chi_square import ChiSquare, upper_tail
from outlive_workers.stats.cox.fit import CoxData, CoxFit
from outlive_workers.stats.cox.hazards import Hazards
from outlive_workers.stats.cox.inference import likelihood_ratio, wald
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.kaplan_meier import Z
from outlive_workers.wording import counted, listed, number

EVENTS_PER_COEFFICIENT = 10
# A value is wild if it lies this many times their range beyond the middle 80%.
WILD = 25


class Estimates:
    """What is not estimable is NaN."""

    def __init__(self, study: Study, data: CoxData, fit: CoxFit) -> None:
        self.study, self.data, self.fit = study, data, fit
        self.variance = self.hazards.robust_variance(study.clusters) if study.robust else fit.variance
        self.coef = np.where(fit.estimable, fit.coef, np.nan)
        spread = np.diag(self.variance)
        # The robust variance of a single cluster is rounding error.
        self.se = np.sqrt(np.where(fit.estimable & (spread > 1e-12 * np.diag(fit.variance)), spread, np.nan))
        self.p = upper_tail((self.coef / self.se) ** 2, 1)
        self.hr, self.lower, self.upper = ratios(self.coef, self.se)

    @cached_property
    def hazards(self) -> Hazards:
        return Hazards(self.data, self.fit)

    def ratio(self, k: int) -> Interval:
        return Interval(float(self.hr[k]), float(self.lower[k]), float(self.upper[k]))

    def wald(self, positions: Ints) -> ChiSquare:
        return wald(self.fit, self.variance, positions)

    def likelihood_ratio(self, positions: Ints) -> ChiSquare:
        """Against a refit without these columns."""
        return likelihood_ratio(self.fit, self.data.fit(np.delete(self.fit.columns, positions)))

    def test(self, positions: Ints) -> ChiSquare:
        """The likelihood ratio test, unless the rows are not independent or not alike: then Wald's."""
        return self.wald(positions) if self.study.robust else self.likelihood_ratio(positions)


def name_of_test(study: Study) -> str:
    """Of `Estimates.test`."""
    return "robust Wald test" if study.robust else "likelihood ratio test"


def ratios(logs: Floats, se: Floats) -> tuple[Floats, Floats, Floats]:
    """Hazard ratios with their 95% limits."""
    with np.errstate(over="ignore"):
        return np.exp(logs), np.exp(logs - Z * se), np.exp(logs + Z * se)


def problem_notes(estimates: Estimates, coding: Coding, positions: Ints | None = None) -> list[Note]:
    """`coding` gives the fit's columns, or those at `positions`."""
    fit, labels = estimates.fit, column_names(coding)
    at = range(len(labels)) if positions is None else positions.tolist()
    names = dict(zip(at, labels, strict=True))
    aliased = [k for k in names if fit.aliased[k]]
    notes = [
        warning(f"{names[k]} was left out, and has no estimate: {_why_aliased(estimates, k, names)}.")
        for k in aliased[:10]
    ]
    if len(aliased) > 10:
        notes.append(warning(f"So were {listed([names[k] for k in aliased[10:]])}."))
    for term, group in zip(coding.terms, coding.groups(), strict=True):
        if diverging := [at[k] for k in group if fit.diverging[at[k]]]:
            subjects = listed([names[k] + _direction(estimates, k) for k in diverging])
            remedy = "The events are perfectly ordered by it, or absent at one of its values. Leave it out"
            if any(variable.levels for variable in term.variables):
                whose = "The reference level" if len(diverging) == len(group) > 1 else "A level"
                remedy = f"{whose} has no events, or only the first or the last. Merge it with another"
            text = f"The hazard ratio is not estimable for {subjects}. {remedy}"
            notes.append(warning(f"{text}, or report its likelihood ratio test. The other terms are valid."))
    data = estimates.data
    # Whole weights count patients; others say nothing of how many events were seen.
    weights = 1 if estimates.study.robust else data.rows.tie_weights
    events = round(float((data.counts * weights).sum()))
    if fit.df > 1 and events < EVENTS_PER_COEFFICIENT * fit.df:
        notes.append(
            warning(
                f"There are {counted(events, 'event')} for {fit.df:,} coefficients. With fewer than "
                f"{EVENTS_PER_COEFFICIENT} for each, hazard ratios tend to be exaggerated. "
                "Use fewer terms, or merge categories."
            )
        )
    return notes


def _direction(estimates: Estimates, k: int) -> str:
    spread = estimates.fit.coef[k] * np.ptp(estimates.data.rows.x[estimates.fit.columns[k]])
    return "" if abs(spread) < 10 else f", which runs towards {'infinity' if spread > 0 else '0'}"


def _why_aliased(estimates: Estimates, k: int, names: dict[int, str]) -> str:
    fit, x = estimates.fit, estimates.data.rows.x
    # The rows are in order of time, so an even sample serves to name the culprits.
    values, sample = x[fit.columns[k]], slice(None, None, 1 + x.shape[1] // 20_000)
    if not np.ptp(values):
        return "it is constant in the rows analysed. Remove it from the terms"
    earlier = [m for m in names if m < k and not fit.aliased[m]]
    others = x[fit.columns[earlier], sample].T
    slopes = np.linalg.lstsq(others, values[sample])[0]
    size = np.linalg.norm(values[sample])
    if np.linalg.norm(values[sample] - others @ slopes) < 1e-5 * size:
        shares = np.abs(slopes) * np.linalg.norm(others, axis=0)
        partners = [names[m] for m, share in zip(earlier, shares, strict=True) if share > 1e-5 * size]
        return f"it is collinear with {listed(partners)}, and adds nothing. Remove one of them"
    where = " within each stratum" if estimates.study.stratum else ""
    return f"given the other terms, it is constant{where} among those at risk of each event. Remove it"


def _outlier_notes(values: Floats, variable: Variable) -> list[Note]:
    low, high = np.quantile(values[:: 1 + len(values) // 5000], [0.1, 0.9])
    wild = [v for v in variable.limits or () if max(low - v, v - high) > WILD * (high - low) > 0]
    text = (
        f"{variable.name} reaches {listed([number(value) for value in wild])}, while most of its values lie "
        f"between {number(low)} and {number(high)}. So extreme a value can decide the hazard ratio, or keep "
        "it from being estimated. If it is a code or a slip, correct it; otherwise take the logarithm."
    )
    return [warning(text)] if wild else []


def coding_notes(study: Study, coding: Coding) -> list[Note]:
    """What a reader could misread in these terms."""
    notes, coded = [], []
    for name, column in study.columns.items():
        head = column.values[:2000]
        if column.levels is None and len(np.unique(head)) <= 5 and (head == np.rint(head)).all():
            in_model = any(variable.name == name for term in coding.terms for variable in term.variables)
            coded += [name] * (in_model and 3 <= len(np.unique(column.values)) <= 5)
    if coded:
        notes.append(
            info(
                f"Each step of {listed(coded)} is assumed to multiply the hazard alike. If the numbers are "
                'codes, list the variable under "Treat as categories".'
            )
        )
    for variable in (term.variables[0] for term in coding.terms if len(term.variables) == 1):
        notes += _outlier_notes(study.columns[variable.name].values, variable)
    if any(len(term.variables) > 1 for term in coding.terms):
        notes.append(
            info(
                "A variable in an interaction has its own hazard ratio where the other is 0 or at its "
                "reference level. The interaction's figure is a ratio of hazard ratios."
            )
        )
    return notes
