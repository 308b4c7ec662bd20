"""The forest plot of a regression, and its finding in a sentence."""

import numpy as np

from outlive_workers.analyses.curves.comparison import ratio_phrase, ratio_text
from outlive_workers.analyses.regression.estimates import Estimates
from outlive_workers.arrays import Floats
from outlive_workers.cohort.coding import Coding, Variable
from outlive_workers.cohort.column import Column
from outlive_workers.figures.forest_plot import ForestRow, forest_plot, p_text
from outlive_workers.figures.marks import Figure
from outlive_workers.wording import counted, listed, p_value

MOST_ROWS = 100


def _two_codes(source: Column, variable: Variable) -> tuple[str, str] | None:
    """A number that is only ever 0 or 1, or 1 or 2, reads better as two groups."""
    low, high = variable.limits or (0, 0)
    if high - low == 1 and np.isin(source.values, [low, high]).all():
        return source.spell(low), source.spell(high)
    return None


def contrast(source: Column, variable: Variable, level: str | None) -> str:
    """What a variable's hazard ratio compares."""
    pair = (variable.levels[0], level) if variable.levels else _two_codes(source, variable)
    return f"{variable.name} {pair[1]} against {pair[0]}" if pair else f"one unit of {variable.name}"


def model_forest(estimates: Estimates, coding: Coding) -> Figure:
    study = estimates.study
    event = study.outcome.event
    everybody = [f"{len(event):,}", f"{int(event.sum()):,}"]

    def row(label: str, k: int, counts: list[str], level: bool) -> ForestRow:
        ratio = estimates.ratio(k)
        texts = [*counts, ratio_text(ratio), p_text(estimates.p[k])]
        return ForestRow(label, ratio.value, ratio.lower, ratio.upper, texts, "level" if level else "plain")

    rows = []
    for term, group in zip(coding.terms, coding.groups(), strict=True):
        first, interaction = term.variables[0], len(term.variables) > 1
        title = " × ".join(variable.name for variable in term.variables)
        if not any(variable.levels for variable in term.variables):
            codes = None if interaction else _two_codes(study.columns[first.name], first)
            unit = "" if interaction else f", {codes[1]} vs {codes[0]}" if codes else ", per unit"
            rows.append(row(title + unit, group[0], everybody, level=False))
            continue
        rows.append(ForestRow(title, kind="heading"))
        counts = [["", ""]] * (len(group) + 1)
        if first.levels and not interaction:
            member = study.columns[first.name].factor()[0]
            sizes, events = np.bincount(member), np.bincount(member, event)
            counts = [[f"{size:,}", f"{count:,.0f}"] for size, count in zip(sizes, events, strict=True)]
            rows.append(ForestRow(first.levels[0], texts=[*counts[0], "Reference"], kind="level"))
        for level, k, count in zip(term.levels(), group, counts[1:], strict=True):
            rows.append(row(level or "", k, count, level=True))
    adjusted = " Each is adjusted for the other terms." if len(coding.terms) > 1 else ""
    cut = f" The first {MOST_ROWS} rows are drawn; the table has all." if len(rows) > MOST_ROWS else ""
    return forest_plot(
        f"{study.ratio_name}s",
        rows[:MOST_ROWS],
        study.ratio_name,
        [
            f"{study.row_name.capitalize()}s",
            "Events",
            "sHR (95% CI)" if study.subdistribution else "HR (95% CI)",
            "p",
        ],
        left=2,
        caption=f"Ratios above 1 mean a higher hazard. Lines are 95% confidence intervals.{adjusted}{cut}",
    )


def _term_p_values(estimates: Estimates, coding: Coding) -> Floats:
    """Each term together with the interactions that hold it, without which its own test means little."""
    names = [{variable.name for variable in term.variables} for term in coding.terms]
    groups, found = coding.groups(), []
    for term in names:
        at = np.concatenate([group for other, group in zip(names, groups, strict=True) if term <= other])
        if estimates.fit.diverging[at].any() and not estimates.study.robust:
            found.append(estimates.likelihood_ratio(at).p)
        else:
            found.append(estimates.wald(at[np.isfinite(estimates.p[at])]).p)
    return np.array(found)


def _clearest_ratio(estimates: Estimates, coding: Coding, position: int) -> str:
    """Of one term, in brackets; nothing where one ratio would not stand for it."""
    group, (variable, *others) = coding.groups()[position], coding.terms[position].variables
    modified = any(variable in term.variables for term in coding.terms if len(term.variables) > 1)
    if others or modified or np.isnan(estimates.p[group]).all():
        return ""
    study, best = estimates.study, group[int(np.nanargmin(estimates.p[group]))]
    what = contrast(study.columns[variable.name], variable, coding.labels()[best][1])
    figures = f"{ratio_phrase(estimates.ratio(best))}, {p_value(float(estimates.p[best]))}"
    return f" ({study.ratio_name.lower()} for {what}: {figures})"


def headline(estimates: Estimates, coding: Coding, patients: int) -> str:
    study = estimates.study
    size = f"In {counted(patients, 'patient')} with {counted(int(study.outcome.event.sum()), 'event')}"
    if not coding.terms:
        return f"{size}, stepwise selection kept none of the terms."
    if np.isnan(estimates.p).all():
        return f"{size}, no {study.ratio_name.lower()} could be estimated: the notes say why."
    term_p = _term_p_values(estimates, coding)
    clear = [k for k in np.argsort(term_p).tolist() if term_p[k] < 0.05]
    outcome = "the incidence of the event" if study.subdistribution else "the hazard"
    if len(coding.terms) == 1:
        verdict = f"{coding.terms[0].name} was {'' if clear else 'not clearly '}associated with {outcome}"
        return f"{size}, {verdict}{_clearest_ratio(estimates, coding, 0)}."
    if not clear:
        return f"{size}, no term was clearly associated with {outcome} once adjusted for the others."
    names = listed([coding.terms[k].name for k in clear], 4)
    verb, effect = "was" if len(clear) == 1 else "were", _clearest_ratio(estimates, coding, clear[0])
    return f"{size}, {names} {verb} associated with {outcome} after adjustment{effect}."
