"""One effect within each of several subgroups, with tests of whether it differs between them."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.curves.comparison import NOT_ESTIMABLE, chi_square_columns, ratio_text
from outlive_workers.analyses.regression.estimates import Estimates, name_of_test, problem_notes
from outlive_workers.analyses.regression.forest import contrast
from outlive_workers.analyses.regression.study import (
    RegressionParams,
    Study,
    Terms,
    load_study,
    model_wording,
)
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.figures.forest_plot import ForestRow, forest_plot, p_text
from outlive_workers.figures.marks import Figure
from outlive_workers.learners.cox import COX_1972
from outlive_workers.options import VariableName
from outlive_workers.result import Highlight, Note, Result, Table, column, info, warning
from outlive_workers.stats.chi_square import ChiSquare
from outlive_workers.stats.intervals import Interval
from outlive_workers.wording import counted, listed, p_value

MOST_LEVELS = 30
# A number with more distinct values than this is split at its median.
MOST_CODES = 6


class SubgroupParams(RegressionParams):
    treatment: VariableName = Field(
        title="Effect of", description="Two groups, such as the arms of a trial, or a number."
    )
    subgroups: list[VariableName] = Field(
        min_length=1,
        max_length=40,
        title="Within the subgroups of",
        description="A number with many values is split at its median.",
    )
    terms: Terms = Field([], title="Adjusted for")


@dataclass(frozen=True)
class _Effect:
    level: str | None
    n: int
    events: int
    ratio: Interval
    p: float


@dataclass(frozen=True)
class _Division:
    name: str
    codes: Ints  # -1 where it is missing
    levels: tuple[str, ...]


@dataclass(frozen=True)
class _Finding:
    name: str
    effects: list[_Effect]
    interaction: ChiSquare | None
    notes: list[Note]


def run(params: SubgroupParams, context: Context) -> Result:
    if any(isinstance(term, list) and len(term) > 1 and params.treatment in term for term in params.terms):
        raise InputError(
            f'An interaction with "{params.treatment}" cannot be adjusted for. Make it a subgroup.'
        )
    study, selection, notes = load_study(params, context, [params.treatment, *params.terms])
    treatment = study.coding.terms[0].variables[0]
    levels = treatment.levels
    if levels and len(levels) > 2:
        raise InputError(
            f'"{params.treatment}" has {len(levels):,} levels ({listed(levels)}), and two are needed. Add a '
            "step that merges them, or that selects the patients of two."
        )
    divisions = [_divide(selection, name, params, notes) for name in dict.fromkeys(params.subgroups)]
    overall, *findings = context.map(_find, study, [None, *divisions], "Fitting the subgroups")
    effect = contrast(study.columns[params.treatment], treatment, levels[1] if levels else None)
    tests = {finding.name: finding.interaction for finding in findings if finding.interaction}
    differing = [f"{name} ({p_value(test.p)})" for name, test in tests.items() if test.p < 0.05]
    tested = sum(np.isfinite(test.p) for test in tests.values())
    verdict = "no interaction test shows it to differ" if tested else "no interaction could be tested"
    verdict = f"it seems to differ by {listed(differing, 3)}" if differing else verdict
    whole, ratio_name = overall.effects[0], study.ratio_name.lower()
    adjusted = listed([term.name for term in study.coding.terms[1:]], 30)
    adjusted = f", adjusted for {adjusted}" if adjusted else ""
    interactions = Table(
        title="Tests of interaction",
        caption=f"Each is a {name_of_test(study)} of the product terms, in one model of all its subgroups.",
        columns=[
            column("variable", "Variable", list(tests), "text"),
            *chi_square_columns(list(tests.values())),
        ],
    )
    return Result(
        headline=f"The overall {ratio_name} for {effect} was {ratio_text(whole.ratio)}, and {verdict}.",
        highlights=[
            selection.count_highlight(),
            Highlight(label=f"Overall {ratio_name}", value=ratio_text(whole.ratio), detail=effect),
            Highlight(label="Interactions with p < 0.05", value=f"{len(differing)} of {tested}"),
        ],
        summary=selection.summary() | {"hr": whole.ratio.value, "p": whole.p},
        tables={"subgroups": _table([overall, *findings], study), "interactions": interactions},
        figures={"forest": _figure(whole, findings, study, effect, adjusted)},
        notes=[*notes, *(note for one in (overall, *findings) for note in one.notes), _caution(tested)],
        methods=(
            f"{selection.methods}The effect of {effect} was estimated by a separate Cox model in each "
            f"subgroup{adjusted}, {model_wording(params, study)}. Interactions were tested by the "
            f"{name_of_test(study)}, without correction for their number."
        ),
        references=[COX_1972],
    )


def _caution(tests: int) -> Note:
    chance = f"Among {tests} tests, chance alone gives a p below 0.05 in {1 - 0.95**tests:.0%} of studies. "
    return info(
        "Judge a subgroup by the interaction test, not by whether its own interval holds 1. "
        f"{chance if tests > 1 else ''}Take any difference that was not planned as a hypothesis."
    )


def _divide(selection: Selection, name: str, params: SubgroupParams, notes: list[Note]) -> _Division:
    if name == params.treatment:
        raise InputError(f'"{name}" cannot be both the effect and a subgroup.')
    if selection.endpoint and name in selection.endpoint.sources:
        raise InputError(f'"{name}" is part of the endpoint, so it cannot form subgroups. Leave it out.')
    source = selection.source.variable(name).take(selection.rows)
    known = source.values[~source.missing]
    if source.levels is None and name not in params.categorical and len(np.unique(known)) > MOST_CODES:
        # Equal values stay together, and where most share the top value they form the upper group.
        cut = min(np.quantile(known, 0.5, method="lower"), known[known < known.max()].max())
        values = np.where(source.missing, np.nan, source.values > cut)
        source = Column(name, values, (f"≤ {cut:.6g}", f"> {cut:.6g}"))
        notes.append(
            info(f"{name} was split at its median, {cut:.6g}. For another cut, add a step that splits it.")
        )
    codes, levels = source.factor()
    if not 1 <= len(levels) <= MOST_LEVELS:
        raise InputError(f'"{name}" gives {len(levels):,} subgroups, and 1 to {MOST_LEVELS} are needed.')
    if missing := int(source.missing.sum()):
        notes.append(
            info(f"The subgroups of {name} leave out {counted(missing, 'row')} without a value for it.")
        )
    return _Division(name, codes, levels)


def _fit(study: Study, x: Floats) -> Estimates:
    data = study.prepare(x)
    return Estimates(study, data, data.fit())


def _effect(estimates: Estimates, level: str | None) -> _Effect:
    """Of the last column."""
    event = estimates.study.outcome.event
    return _Effect(level, len(event), int(event.sum()), estimates.ratio(-1), float(estimates.p[-1]))


def _find(study: Study, division: _Division | None) -> _Finding:
    # The effect goes last: if the other terms explain it, it is the one without an estimate.
    terms = study.coding.terms
    study = replace(study, coding=study.coding.model_copy(update={"terms": [*terms[1:], terms[0]]}))
    x = study.matrix()
    if division is None:
        estimates = _fit(study, x)
        return _Finding(
            "All patients", [_effect(estimates, None)], None, problem_notes(estimates, study.coding)
        )
    members = [division.codes == code for code in range(len(division.levels))]
    effects = [
        _effect(_fit(study.take(rows), x[rows]), level)
        for rows, level in zip(members, division.levels, strict=True)
    ]
    known = division.codes >= 0
    levels = division.codes[known, None] == np.arange(1, len(members))
    products = levels * (x[known, -1:] - x[known, -1].mean())
    both = _fit(study.take(known), np.hstack([levels, x[known], products]))
    interaction = both.test(np.arange(products.shape[1]) + levels.shape[1] + x.shape[1])
    notes = []
    if lacking := [effect.level for effect in effects if np.isnan(effect.p)]:
        text = f"The ratio is not estimable for {division.name} {listed(lacking)}: a group there has no "
        notes.append(warning(f"{text}patients or no events. Merge that subgroup with another."))
    if np.isnan(interaction.p):
        notes.append(
            info(f"{division.name} has no interaction test: too few of its subgroups give an estimate.")
        )
    return _Finding(division.name, effects, interaction, notes)


def _table(findings: list[_Finding], study: Study) -> Table:
    rows = [(finding, effect) for finding in findings for effect in finding.effects]
    return Table(
        title=f"{study.ratio_name}s by subgroup",
        section="Details",
        columns=[
            column("variable", "Variable", [finding.name for finding, _ in rows], "text"),
            column("level", "Subgroup", [effect.level for _, effect in rows], "text"),
            column("n", f"{study.row_name.capitalize()}s", [effect.n for _, effect in rows], "integer"),
            column("events", "Events", [effect.events for _, effect in rows], "integer"),
            column("hr", study.ratio_name, [effect.ratio.value for _, effect in rows], missing=NOT_ESTIMABLE),
            column("hr_lower", "Lower 95%", [effect.ratio.lower for _, effect in rows]),
            column("hr_upper", "Upper 95%", [effect.ratio.upper for _, effect in rows]),
            column("p", "p", [effect.p for _, effect in rows], "p"),
            column(
                "p_interaction",
                "p for interaction",
                [f.interaction and f.interaction.p for f, _ in rows],
                "p",
            ),
        ],
    )


def _figure(whole: _Effect, findings: list[_Finding], study: Study, effect: str, adjusted: str) -> Figure:
    def row(label: str, found: _Effect) -> ForestRow:
        texts = [f"{found.n:,}", f"{found.events:,}", ratio_text(found.ratio)]
        return ForestRow(label, found.ratio.value, found.ratio.lower, found.ratio.upper, texts, "level")

    rows = [replace(row("All patients", whole), kind="summary")]
    for finding in findings:
        p = p_text(finding.interaction.p) if finding.interaction else ""
        rows.append(ForestRow(finding.name, texts=["", "", "", p], kind="heading"))
        rows += [row(found.level or "", found) for found in finding.effects]
    return forest_plot(
        f"Effect of {effect}, by subgroup",
        rows,
        study.ratio_name,
        [f"{study.row_name.capitalize()}s", "Events", "HR (95% CI)", "Interaction p"],
        label_heading="Subgroup",
        left=2,
        caption=f"Ratios with their 95% confidence intervals{adjusted}.",
    )


SUBGROUPS = Analysis(
    name="subgroups",
    title="Subgroup forest plot",
    description="Whether the effect of a treatment or marker differs between groups of patients.",
    question="Which factors matter?",
    params=SubgroupParams,
    run=run,
    method="cox",
    quick=True,
    rank=20,
)
