"""The characteristics of the patients, by group: a paper's "Table 1"."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.curves.comparison import SIGNIFICANT
from outlive_workers.analyses.inputs import CohortParams, select_from
from outlive_workers.analyses.selection import MOST_GROUPS, Selection, legend_names
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED, Seed, VariableName
from outlive_workers.result import Highlight, Result, Table, column, info
from outlive_workers.stats import group_differences as differences
from outlive_workers.stats.contingency import SMALL_EXPECTED, cross_tabulate, expected_counts, pearson
from outlive_workers.stats.fisher import fisher_test
from outlive_workers.stats.kaplan_meier import rows_by_group
from outlive_workers.wording import counted, listed

MOST_VARIABLES = 500
MOST_BY_DEFAULT = 60
# A column with no more distinct whole numbers than this is taken for codes.
MOST_CODES = 5
INDENT = "\N{NO-BREAK SPACE}" * 4


class BaselineTableParams(CohortParams):
    group: VariableName | None = Field(
        None,
        title="Group by",
        json_schema_extra={"x-column-type": "category", "x-placeholder": "All patients together"},
    )
    variables: list[VariableName] = Field(
        [],
        max_length=MOST_VARIABLES,
        title="Variables",
        description="By default the clinical columns, except those of the endpoints.",
    )
    numbers: Literal["median", "mean"] = Field(
        "median",
        title="Describe numbers by",
        json_schema_extra={"x-labels": {"median": "Median and quartiles", "mean": "Mean and SD"}},
    )
    tests: bool = Field(
        True,
        title="Show p-values",
        description="Journals discourage them for the arms of a randomised trial.",
        json_schema_extra=ADVANCED,
    )
    continuous: list[VariableName] = Field(
        [],
        max_length=MOST_VARIABLES,
        title="Always treat as numbers",
        description=f"Otherwise a column with at most {MOST_CODES} whole values is shown as categories.",
        json_schema_extra=ADVANCED,
    )
    seed: Seed = 1


@dataclass(frozen=True)
class Line:
    """A line of the table. The cells are for all patients, and then for each group."""

    label: str
    cells: list[str] = field(default_factory=list)
    p: float = np.nan
    test: str = ""
    difference: float = np.nan


def run(params: BaselineTableParams, context: Context) -> Result:
    grouping = [params.group] if params.group else []
    selection = select_from(context.cohort(params.cohort), params, grouping, per_patient=True)
    codes, labels = selection.groups(grouping)
    columns, skipped = _columns(params, selection)
    blocks = context.map(_describe, (params, codes), columns, "Describing the variables")
    compared = len(labels) > 1
    tested = [
        (variable.name, block[0]) for variable, block in zip(columns, blocks, strict=True) if block[0].test
    ]
    differing = [name for name, line in tested if line.p < SIGNIFICANT]
    sizes = np.bincount(codes)

    headline = (
        f"{counted(len(selection), 'patient')} {'is' if len(selection) == 1 else 'are'} described by "
        f"{counted(len(columns), 'variable')}"
    )
    if tested:
        finding = (
            f"differed in {listed(differing)} (p < 0.05, unadjusted)"
            if differing
            else "did not differ significantly in any"
        )
        headline += f"; the {len(labels)} groups of {params.group} {finding}"
    notes = list(selection.notes)
    if skipped:
        notes.append(
            info(
                f"Left out, as empty, as text with many values or beyond the first {MOST_BY_DEFAULT}: "
                f"{listed(skipped, 10)}."
            )
        )
    if (
        compared
        and params.tests
        and (untested := [c.name for c, b in zip(columns, blocks, strict=True) if not b[0].test])
    ):
        notes.append(
            info(
                f"There is no test of {listed(untested, 10)}: too few values vary, or only one group has any."
            )
        )
    numbers = "median and quartiles" if params.numbers == "median" else "mean and standard deviation"
    used = listed(list(dict.fromkeys(f"the {line.test} test" for _, line in tested)))
    method = f"Numbers are given as {numbers}, and categories as count and percentage of the known values."
    method += f" Groups were compared by {used}, without adjustment for multiple tests." * bool(tested)
    headings = [
        f"{name} (n = {n:,})"
        for name, n in zip(
            ["All patients", *legend_names(grouping, labels)], [len(selection), *sizes], strict=True
        )
    ]
    return Result(
        headline=headline + ".",
        highlights=[
            Highlight(
                label="Patients",
                value=f"{len(selection):,}",
                detail=f"{listed([f'{n:,}' for n in sizes])} by {params.group}" * compared,
            ),
            Highlight(
                label="Variables",
                value=f"{len(columns):,}",
                detail=f"{sum(c.missing.any() for c in columns):,} with missing values",
            ),
        ],
        summary={**selection.summary(), "p": {name: line.p for name, line in tested}},
        tables={
            "baseline": _table(
                [line for block in blocks for line in block], headings if compared else headings[:1], method
            )
        },
        notes=notes,
        methods=selection.methods + method,
        references=[
            "Austin PC (2009). Balance diagnostics for comparing the distribution of baseline covariates "
            "between treatment groups in propensity-score matched samples. Stat Med 28:3083-3107."
        ]
        * (len(labels) == 2),
    )


def _columns(params: BaselineTableParams, selection: Selection) -> tuple[list[Column], list[str]]:
    """The variables to describe, and the names of those that the default leaves out."""
    cohort = selection.source
    taken = {params.group, cohort.id_column, *(name for e in cohort.endpoints for name in e.sources)}
    names = list(dict.fromkeys(params.variables)) or [name for name in cohort.columns if name not in taken]
    columns: list[Column] = []
    skipped = []
    for name in names:
        variable = cohort.variable(name).take(selection.rows)
        levels = len(variable.factor()[1]) if variable.levels else 0
        if params.variables and levels > MOST_GROUPS:
            raise InputError(
                f'"{name}" has {levels:,} categories, and the limit is {MOST_GROUPS}. Merge some first.'
            )
        unique = levels > MOST_GROUPS or levels == len(selection) > MOST_CODES
        if params.variables or not (unique or variable.missing.all() or len(columns) == MOST_BY_DEFAULT):
            columns.append(variable)
        else:
            skipped.append(name)
    if not columns:
        raise InputError(
            f'The cohort "{cohort.name}" has no other clinical column to describe. Name the variables.'
        )
    return columns, skipped


def _describe(shared: tuple[BaselineTableParams, Ints], variable: Column) -> list[Line]:
    params, codes = shared
    distinct = np.unique(variable.values[~variable.missing])
    repeated = len(distinct) <= np.count_nonzero(~variable.missing) / 2
    coded = repeated and len(distinct) <= MOST_CODES and (distinct == np.rint(distinct)).all()
    if variable.levels is not None or (coded and variable.name not in params.continuous):
        lines = _categories(params, variable, codes)
    else:
        lines = [_number(params, variable, codes)]
    missing = np.bincount(codes[variable.missing], minlength=codes.max() + 1)
    return lines + [Line(f"{INDENT}Missing", [f"{n:,}" for n in [missing.sum(), *missing]])] * bool(
        missing.any()
    )


def _number(params: BaselineTableParams, variable: Column, codes: Ints) -> Line:
    samples = [
        values[~np.isnan(values)] for values in (variable.values[rows] for rows in rows_by_group(codes))
    ]
    everyone = np.concatenate(samples)
    # All cells get the same decimals: enough for three digits of the spread, or of a constant's value.
    low, high = np.quantile(everyone, [0.25, 0.75]) if len(everyone) else (0, 0)
    scale = high - low or np.abs(everyone).max(initial=0) or 1
    decimals = int(np.clip(2 - np.floor(np.log10(2 * scale)), 0, 12))

    def cell(values: Floats) -> str:
        if not len(values):
            return ""
        if params.numbers == "mean":
            return f"{values.mean():,.{decimals}f}" + (
                f" ({values.std(ddof=1):,.{decimals}f})" if len(values) > 1 else ""
            )
        median, first, third = (f"{value:,.{decimals}f}" for value in np.quantile(values, [0.5, 0.25, 0.75]))
        return f"{median} ({first}{' to ' if everyone.min() < 0 else '–'}{third})"

    by_mean = params.numbers == "mean"
    p = (
        (differences.welch_p if by_mean else differences.kruskal_wallis_p)(samples)
        if params.tests
        else np.nan
    )
    return Line(
        f"{variable.name}, {'mean (SD)' if by_mean else 'median (IQR)'}",
        [cell(values) for values in [everyone, *samples]],
        p,
        "" if np.isnan(p) else "Welch" if by_mean else "Kruskal-Wallis",
        differences.standardised_difference(*samples) if len(samples) == 2 else np.nan,
    )


def _categories(params: BaselineTableParams, variable: Column, codes: Ints) -> list[Line]:
    own, levels = variable.factor()
    counts = cross_tabulate(own[own >= 0], codes[own >= 0], (len(levels), int(codes.max()) + 1))
    filled, p, test = counts[:, counts.any(axis=0)], np.nan, ""
    if params.tests and min(filled.shape) > 1:
        if (expected_counts(filled) < SMALL_EXPECTED).any():
            fisher = fisher_test(filled, params.seed)
            p, test = fisher.p, "Monte Carlo Fisher" if fisher.simulated else "Fisher exact"
        else:
            p, test = pearson(filled).p, "chi-square"
    difference = differences.standardised_difference_of_shares(counts) if counts.shape[1] == 2 else np.nan
    full = np.column_stack([counts.sum(axis=1), counts])
    totals = full.sum(axis=0)
    return [
        Line(f"{variable.name}, n (%)", [], p, test, difference),
        *(
            Line(
                INDENT + level,
                [
                    f"{n:,} ({100 * n / total:.1f})" if total else ""
                    for n, total in zip(row, totals, strict=True)
                ],
            )
            for level, row in zip(levels, full, strict=True)
        ),
    ]


def _table(lines: list[Line], headings: list[str], caption: str) -> Table:
    columns = [column("variable", "Characteristic", [line.label for line in lines], "text")]
    columns += [
        column(f"group_{k}", heading, [line.cells[k] if line.cells else "" for line in lines], "text")
        for k, heading in enumerate(headings)
    ]
    if any(line.test for line in lines):
        columns += [
            column("p", "p", [line.p for line in lines], "p"),
            column("test", "Test", [line.test for line in lines], "text"),
        ]
    if not all(np.isnan(line.difference) for line in lines):
        columns.append(column("smd", "SMD", [line.difference for line in lines]))
        caption += " SMD is the standardised mean difference; above 0.1 it suggests imbalance."
    return Table(title="Characteristics of the patients", columns=columns, caption=caption)


BASELINE_TABLE = Analysis(
    name="baseline_table",
    title="Baseline table",
    description='The characteristics of the patients, overall and by group: the "Table 1" of a paper.',
    question="Who are the patients?",
    params=BaselineTableParams,
    run=run,
    method="tables",
    quick=True,
    rank=20,
)
