"""Two categorical variables against each other."""

from typing import Literal

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.curves.comparison import (
    SIGNIFICANT,
    chi_square_columns,
    ratio_highlight,
)
from outlive_workers.analyses.inputs import CohortParams, select_from
from outlive_workers.analyses.selection import Selection, legend_names
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.column import level_key
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Axis, Bars, Figure, Mark, Panel
from outlive_workers.options import Seed, VariableName
from outlive_workers.result import (
    Format,
    Highlight,
    Note,
    Result,
    Table,
    TableColumn,
    column,
    info,
    interval_columns,
    warning,
)
from outlive_workers.stats.chi_square import ChiSquare
from outlive_workers.stats.contingency import (
    SMALL_EXPECTED,
    cross_tabulate,
    exact_mcnemar,
    expected_counts,
    mcnemar,
    pearson,
)
from outlive_workers.stats.fisher import fisher_test, one_sided_fisher
from outlive_workers.stats.odds_ratios import conditional_odds_ratio, mid_p_odds_ratio, sample_odds_ratio
from outlive_workers.wording import counted, listed, p_value

TEST_NAMES = {
    "pearson": "Pearson's chi-square test",
    "yates": "Chi-square test with Yates's correction",
    "fisher": "Fisher's exact test",
    "fisher_less": "Fisher's test, one-sided: odds ratio below 1",
    "fisher_greater": "Fisher's test, one-sided: odds ratio above 1",
    "mcnemar": "McNemar's test",
    "mcnemar_corrected": "McNemar's test with continuity correction",
    "mcnemar_exact": "McNemar's exact test",
}
FEW_DISCORDANT = 25
_CATEGORY = {"x-column-type": "category"}


class ContingencyParams(CohortParams):
    row: VariableName = Field(title="Rows", json_schema_extra={**_CATEGORY})
    column: VariableName = Field(title="Columns", json_schema_extra={**_CATEGORY})
    paired: bool = Field(
        False,
        title="Paired measurements",
        description="The two variables measure the same thing twice, such as before and after. Adds "
        "McNemar's test.",
    )
    style: Literal["spss", "sas"] = Field(
        "spss",
        title="Show shares as",
        json_schema_extra={
            "x-labels": {"spss": "Percentages (SPSS style)", "sas": "From 0 to 1 (SAS style)"}
        },
    )
    seed: Seed = 1


def run(params: ContingencyParams, context: Context) -> Result:
    if params.row == params.column:
        raise InputError(f'"{params.row}" is both the rows and the columns. Choose two different variables.')
    selection = select_from(
        context.cohort(params.cohort), params, [params.row, params.column], per_patient=True
    )
    counts, row_labels, column_labels = _tabulate(params, selection)
    filled = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    notes = list(selection.notes)
    tests, main = _independence(filled, params.seed, notes)
    names = dict(TEST_NAMES)
    if params.paired:
        paired, main = _symmetry(counts, notes)
        tests |= paired
        names["mcnemar"] = "McNemar's test" if len(counts) == 2 else "Bowker's test of symmetry"
    p = tests[main].p
    claim = "differed from" if params.paired else "was associated with"
    if p >= SIGNIFICANT:
        claim = (
            "did not differ significantly from" if params.paired else "was not significantly associated with"
        )
    among = f"Among {counted(len(selection), 'patient')}, {params.row}"
    result = Result(
        headline=f"{among} could not be tested against {params.column}."
        if np.isnan(p)
        else f"{among} {claim} {params.column} ({names[main]}, {p_value(p)}).",
        highlights=[
            Highlight(
                label="Patients",
                value=f"{len(selection):,}",
                detail="In a {} × {} table".format(*counts.shape),
            ),
            Highlight(label=names[main], value="no test" if np.isnan(p) else p_value(p)),
        ],
        summary={**selection.summary(), "test": main, "p": p},
        tables={
            **_count_tables(params, counts, row_labels, column_labels),
            "tests": Table(
                title="Tests",
                columns=[
                    column("test", "Test", tests, "text", labels=names),
                    *chi_square_columns(list(tests.values())),
                ],
            ),
        },
        figures={"shares": _figure(params, counts, row_labels, column_labels)},
        notes=notes,
        methods=f"{selection.methods}The variables {params.row} and {params.column} were cross-tabulated "
        f"and compared by {names[main]}, two-sided"
        + (", without continuity correction." if main in ("pearson", "mcnemar") else "."),
        references=["Agresti A (2013). Categorical Data Analysis, 3rd edition. Wiley."],
    )
    if filled.shape == counts.shape == (2, 2) and not params.paired:
        _add_odds_ratios(
            counts, legend_names([params.row], row_labels), f"{params.column} {column_labels[1]}", result
        )
    return result


def _tabulate(params: ContingencyParams, selection: Selection) -> tuple[Ints, list[str], list[str]]:
    (rows, row_labels), (columns, column_labels) = (
        selection.groups([params.row]),
        selection.groups([params.column]),
    )
    if not params.paired:
        shape = (len(row_labels), len(column_labels))
        return cross_tabulate(rows, columns, shape), list(row_labels), list(column_labels)
    # Both sides get the same categories in the same order, however each variable orders its own.
    spelt = {level_key(label): label for label in reversed([*row_labels, *column_labels])}
    keys = list(dict.fromkeys(level_key(label) for label in [*row_labels, *column_labels]))
    if len(keys) == len(row_labels) + len(column_labels) > 2:
        raise InputError(
            f'Paired variables need the same categories, but "{params.row}" has {listed(row_labels)} and '
            f'"{params.column}" has {listed(column_labels)}. Rename them to match.'
        )
    row_places, column_places = (
        np.array([keys.index(level_key(label)) for label in labels]) for labels in (row_labels, column_labels)
    )
    labels = [spelt[key] for key in keys]
    return cross_tabulate(row_places[rows], column_places[columns], (len(keys), len(keys))), labels, labels


def _exact(p: float) -> ChiSquare:
    return ChiSquare(np.nan, 0, p)


def _independence(counts: Ints, seed: int, notes: list[Note]) -> tuple[dict[str, ChiSquare], str]:
    """The tests, and the one to quote."""
    if min(counts.shape) < 2:
        notes.append(
            warning(
                "One variable has a single category among these patients, so no association can be tested."
            )
        )
        return {"pearson": _exact(np.nan), "fisher": _exact(np.nan)}, "pearson"
    tests = {"pearson": pearson(counts)}
    if counts.shape == (2, 2):
        tests["yates"] = pearson(counts, yates=True)
    fisher = fisher_test(counts, seed)
    tests["fisher"] = _exact(fisher.p)
    if counts.shape == (2, 2):
        tests["fisher_less"], tests["fisher_greater"] = map(_exact, one_sided_fisher(counts))
    if fisher.simulated:
        notes.append(
            info(
                "The table is too large to enumerate, so Fisher's p is a Monte Carlo estimate from "
                f"{fisher.simulated:,} random tables (seed {seed}). It cannot fall below "
                f"{1 / fisher.simulated:g}."
            )
        )
    if small := int((expected_counts(counts) < SMALL_EXPECTED).sum()):
        notes.append(
            warning(
                f"The expected count is below {SMALL_EXPECTED} in {small:,} of {counts.size:,} cells, so the "
                "chi-square test is unreliable. Use Fisher's test, or merge small categories."
            )
        )
    return tests, "fisher" if small else "pearson"


def _symmetry(counts: Ints, notes: list[Note]) -> tuple[dict[str, ChiSquare], str]:
    tests = {"mcnemar": mcnemar(counts)}
    if len(counts) == 2:
        tests |= {
            "mcnemar_corrected": mcnemar(counts, corrected=True),
            "mcnemar_exact": _exact(exact_mcnemar(counts)),
        }
    discordant = counts.sum() - np.trace(counts)
    if np.isnan(tests["mcnemar"].p):
        why = "between some two categories nobody changed in either direction. Merge categories"
        notes.append(
            warning(f"There is no paired test: {why if discordant else 'the two variables always agree'}.")
        )
    return tests, "mcnemar_exact" if len(counts) == 2 and discordant < FEW_DISCORDANT else "mcnemar"


def _count_tables(
    params: ContingencyParams, counts: Ints, rows: list[str], columns: list[str]
) -> dict[str, Table]:
    def table(title: str, cells: Floats | Ints, format: Format, section: str = "Shares") -> Table:
        headings = legend_names([params.column], columns)
        made: list[TableColumn] = [column("row", params.row, [*rows, "Total"], "text")]
        made += [
            column(f"column_{k + 1}", heading, cells[:, k], format) for k, heading in enumerate(headings)
        ]
        return Table(
            title=title, columns=[*made, column("total", "Total", cells[:, -1], format)], section=section
        )

    full = np.vstack([counts, counts.sum(axis=0)])
    full = np.column_stack([full, full.sum(axis=1)])
    share: Format = "percent" if params.style == "spss" else "number"
    with np.errstate(invalid="ignore"):
        return {
            "counts": table(f"Patients by {params.row} and {params.column}", full, "integer", section=""),
            "row_shares": table("Shares of each row", full / full[:, -1:], share),
            "column_shares": table("Shares of each column", full / full[-1], share),
            "total_shares": table("Shares of the total", full / full[-1, -1], share),
            "expected": table(
                "Counts expected without an association",
                np.outer(full[:, -1], full[-1]) / full[-1, -1],
                "number",
            ),
        }


def _figure(params: ContingencyParams, counts: Ints, rows: list[str], columns: list[str]) -> Figure:
    shares = (
        counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) * (100 if params.style == "spss" else 1)
    )
    width = 0.8 / len(columns)
    marks: list[Mark] = [
        Bars(
            centres=np.arange(len(rows)) - 0.4 + (k + 0.5) * width,
            heights=shares[:, k],
            width=width,
            name=name,
            colour=k,
        )
        for k, name in enumerate(legend_names([params.column], columns))
    ]
    y = Axis(label="Share of the patients" + " (%)" * (params.style == "spss"))
    return Figure(
        title=f"Shares of {params.column} within each category of {params.row}",
        panels=[Panel(marks=marks, x=Axis(label=params.row, categories=rows), y=y)],
        size=(7.0, 3.8),
    )


def _add_odds_ratios(counts: Ints, rows: list[str], outcome: str, result: Result) -> None:
    names = {"conditional": "Conditional maximum likelihood", "mid_p": "Mid-p", "sample": "Sample (ad / bc)"}
    ratios = [method(counts) for method in (conditional_odds_ratio, mid_p_odds_ratio, sample_odds_ratio)]
    what = f"{outcome}, in {rows[1]} against {rows[0]}"
    result.tables["odds_ratios"] = Table(
        title=f"Odds ratio of {what}",
        columns=[
            column("method", "Method", names, "text", labels=names),
            *interval_columns("odds_ratio", "Odds ratio", ratios, "not estimable"),
        ],
        caption="The conditional estimate and its exact interval go with Fisher's test.",
        section="Odds ratio",
    )
    result.highlights.append(ratio_highlight("Odds ratio", ratios[0], f"Of {what}"))
    if not counts.all():
        result.notes.append(
            info("A cell is empty, so the odds ratio is 0 or infinite and has only one exact limit.")
        )


CONTINGENCY = Analysis(
    name="contingency",
    title="Contingency table",
    description="Two categorical variables against each other, with chi-square, Fisher and McNemar tests.",
    question="Who are the patients?",
    params=ContingencyParams,
    run=run,
    method="tables",
    quick=True,
    rank=30,
)
