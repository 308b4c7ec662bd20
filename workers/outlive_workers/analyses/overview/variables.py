"""The clinical table of a cohort: its rows, and each variable's distribution and missing values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from outlive_workers.analyses.overview.dates import as_dates
from outlive_workers.arrays import Floats
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.column import Column
from outlive_workers.figures.marks import Axis, Bars, Figure, Panel
from outlive_workers.result import Format, Table, column
from outlive_workers.wording import counted, listed, number

MOST_ROWS = 10_000
MOST_COLUMNS = 240
# A number with no more values than this is drawn as categories.
FEW_VALUES = 8
_MOST_CELLS = 200_000
_PANELS_ACROSS, _PANELS_PER_FIGURE = 3, 12
_MOST_MISSING_BARS = 25


def without_ids(cohort: Cohort) -> list[Column]:
    """The ids have no distribution worth showing."""
    return [variable for variable in cohort.columns.values() if variable.name != cohort.id_column]


def _frequencies(variable: Column) -> tuple[list[str], Floats]:
    """Every category in order or, of many, the commonest and "Others"."""
    values, counts = np.unique(variable.values[~variable.missing], return_counts=True)
    if len(values) <= FEW_VALUES:
        return [variable.spell(value) for value in values.tolist()], counts.astype(np.float64)
    order = np.argsort(-counts, kind="stable")
    top, rest = order[: FEW_VALUES - 1], order[FEW_VALUES - 1 :]
    names = [*map(variable.spell, values[top].tolist()), f"{len(rest):,} others"]
    return names, np.append(counts[top], counts[rest].sum()).astype(np.float64)


def _describe(variable: Column) -> tuple[str, int, str]:
    """Its type, how many values it takes, and their distribution in words."""
    known = variable.values[~variable.missing]
    distinct = len(np.unique(known))
    if dates := as_dates(variable):
        unread = len(known) - len(dates.known)
        return "date", distinct, dates.describe() + f"; other text in {counted(unread, 'row')}" * bool(unread)
    if variable.levels is not None or distinct <= FEW_VALUES:
        counts = (f"{name} ({n:,.0f})" for name, n in zip(*_frequencies(variable), strict=True))
        return "number" if variable.levels is None else "category", distinct, ", ".join(counts)
    low, q1, median, q3, high = map(number, np.quantile(known, [0, 0.25, 0.5, 0.75, 1]))
    return "number", distinct, f"median {median}, quartiles {q1} and {q3}, from {low} to {high}"


def variables_table(variables: Sequence[Column], n_rows: int) -> Table:
    described = [_describe(variable) for variable in variables]
    missing = np.array([variable.missing.sum() for variable in variables])
    return Table(
        title="Variables",
        columns=[
            column("variable", "Variable", [variable.name for variable in variables], "text"),
            column("type", "Type", [kind for kind, _, _ in described], "text"),
            column("missing", "Missing", missing, "integer"),
            column("missing_share", "Share missing", missing / n_rows, "percent"),
            column("distinct", "Distinct values", [distinct for _, distinct, _ in described], "integer"),
            column("distribution", "Distribution", [text for _, _, text in described], "text"),
        ],
    )


def endpoints_table(cohort: Cohort) -> Table:
    endpoints = cohort.endpoints
    known = [~np.isnan(endpoint.time + endpoint.status) for endpoint in endpoints]
    statuses = [endpoint.status[rows] for endpoint, rows in zip(endpoints, known, strict=True)]
    longest = [e.time[rows].max() if rows.any() else None for e, rows in zip(endpoints, known, strict=True)]
    return Table(
        title="Endpoints",
        columns=[
            column("endpoint", "Endpoint", [endpoint.name for endpoint in endpoints], "text"),
            column("source", "Made from", [listed(endpoint.sources) for endpoint in endpoints], "text"),
            column("events", "Events", [np.sum(status == 1) for status in statuses], "integer"),
            column("competing", "Competing events", [np.sum(status > 1) for status in statuses], "integer"),
            column("censored", "Censored", [np.sum(status == 0) for status in statuses], "integer"),
            column("missing", "Missing", [np.sum(~rows) for rows in known], "integer"),
            column("longest", "Longest time", longest),
            column("unit", "Unit", [endpoint.unit for endpoint in endpoints], "text", missing="not stated"),
        ],
    )


def rows_table(cohort: Cohort) -> Table:
    variables = without_ids(cohort)[:MOST_COLUMNS]
    count = min(len(cohort), MOST_ROWS, _MOST_CELLS // (len(variables) + 1))
    columns = [column("id", "Id", cohort.ids[:count], "text")]
    for k, variable in enumerate(variables, 1):
        values: Any = variable.values[:count]
        format: Format = "exact"
        if variable.levels is not None:
            values, format = [None if v != v else variable.spell(v) for v in values.tolist()], "text"
        columns.append(column(f"column_{k}", variable.name, values, format))
    caption = ""
    if count < len(cohort) or len(without_ids(cohort)) > MOST_COLUMNS:
        shown = f"{counted(count, 'row')} and {counted(len(variables), 'column')}"
        caption = f"The first {shown}. Download the cohort to see all of it."
    return Table(title="Rows", columns=columns, caption=caption, section="Rows")


def _distribution(variable: Column, position: int) -> Panel:
    known = variable.values[~variable.missing]
    distinct = np.unique(known)
    if variable.levels is not None or len(distinct) <= FEW_VALUES:
        names, counts = dates.periods() if (dates := as_dates(variable)) else _frequencies(variable)
        bars = Bars(centres=np.arange(len(names), dtype=np.float64), heights=counts, horizontal=True)
        names = [name[:30] + "…" * (len(name) > 30) for name in names]
        x, y = Axis(label="Rows"), Axis(categories=names, reverse=True)
    else:
        width = np.ptp(known) / np.clip(np.sqrt(len(known)), 8, 30)
        start = known.min()
        if (distinct == np.round(distinct)).all():  # every bar spans equally many whole numbers
            width, start = np.ceil(width), start - 0.5
        heights = np.bincount(((known - start) / width * (1 - 1e-12)).astype(np.int64)).astype(np.float64)
        bars = Bars(
            centres=start + (np.arange(len(heights)) + 0.5) * width, heights=heights, width=0.92 * width
        )
        x, y = Axis(), Axis(label="Rows")
    row, col = divmod(position, _PANELS_ACROSS)
    return Panel(marks=[bars], x=x, y=y, title=variable.name, row=row, col=col)


def distribution_figures(variables: Sequence[Column]) -> dict[str, Figure]:
    drawn = [variable for variable in variables if not variable.missing.all()]
    figures = {}
    for page, start in enumerate(range(0, min(len(drawn), MOST_COLUMNS), _PANELS_PER_FIGURE), 1):
        some = drawn[start : start + _PANELS_PER_FIGURE]
        panels = [_distribution(variable, k) for k, variable in enumerate(some)]
        alone = len(drawn) <= _PANELS_PER_FIGURE
        figures["distributions" if page == 1 else f"distributions_{page}"] = Figure(
            title="Distributions" + ("" if alone else f" of variables {start + 1} to {start + len(some)}"),
            panels=panels,
            section="Distributions",
            size=(2.8 * min(len(some), _PANELS_ACROSS), 2.0 * (panels[-1].row + 1)),
        )
    return figures


def missing_figure(variables: Sequence[Column]) -> Figure | None:
    shares = np.array([100 * variable.missing.mean() for variable in variables])
    worst = np.argsort(-shares, kind="stable")[: min(np.count_nonzero(shares), _MOST_MISSING_BARS)]
    if not len(worst):
        return None
    panel = Panel(
        marks=[
            Bars(
                centres=np.arange(len(worst), dtype=np.float64),
                heights=shares[worst],
                horizontal=True,
                colour=1,
            )
        ],
        x=Axis(label="Rows with no value (%)"),
        y=Axis(categories=[variables[k].name for k in worst], reverse=True),
    )
    return Figure(
        title="Missing values",
        panels=[panel],
        caption="An analysis drops the rows that lack a variable that it uses.",
        section="Distributions",
        size=(7.0, 0.9 + 0.24 * len(worst)),
    )
