"""Tables as a page prints them: rounded, cut to a readable length, and split where they are too wide."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from outlive_workers.exports.report.blocks import Grid
from outlive_workers.exports.report.chapters import Chapter
from outlive_workers.result import Heading, Table, column
from outlive_workers.wording import listed, number, p_value

_MOST_COLUMNS_ACROSS = 11
_MOST_COLUMNS = 46


def cell_text(value: Any, heading: Heading) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return heading.missing
    if isinstance(value, list):
        return listed(value, 12)
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, str) or heading.format == "text":
        return heading.labels.get(str(value), str(value))
    if heading.format == "p":
        return p_value(value).removeprefix("p ").removeprefix("= ")
    if heading.format == "percent":
        return f"{value:.1%}"
    if heading.format == "integer":
        return f"{value:,.0f}"
    if 1e-6 <= (excess := abs(value - 1)) < 0.01:  # a ratio per unit must not read 1.00 (1.00 to 1.00)
        return f"{value:.{1 - math.floor(math.log10(excess))}f}"
    # Zeros at the end are digits too, and keep a column in line: 0.650 beside 0.647.
    padded = value != round(value) and 1e-4 <= abs(value) < 99.95
    return (f"{value:#.3g}" if padded else number(value)).replace("-", "−", value < 0)


def grids(table: Table, lead: str, most_rows: int) -> Iterator[Grid]:
    """A wide table continues below, with the columns that name its rows repeated."""
    printed = [c for c in table.columns[:_MOST_COLUMNS] if not c.for_programs]
    naming = 2 if len(printed) > 1 and printed[0].format == printed[1].format == "text" else 1
    first, rest = printed[:naming], printed[naming:]
    footnote = table.caption
    if len(table) > most_rows:
        footnote += f" The first {most_rows:,} of {len(table):,} rows; the result's archive has them all."
    if len(table.columns) > _MOST_COLUMNS:
        footnote += f" The first {_MOST_COLUMNS} of {len(table.columns):,} columns."
    parts = max(math.ceil(len(rest) / (_MOST_COLUMNS_ACROSS - naming)), 1)
    size = math.ceil(len(rest) / parts)
    for part in range(parts):
        columns = [*first, *rest[part * size : (part + 1) * size]]
        texts = [[cell_text(value, c) for value in c.values[:most_rows]] for c in columns]
        yield Grid(
            lead,
            table.title + (" (continued)" if part else ""),
            [c.label for c in columns],
            list(zip(*texts, strict=True)),
            [c.format not in ("text", "list", "boolean") for c in columns],
            footnote.strip() if part == parts - 1 else "",
        )


def flows(chapter: Chapter) -> dict[str, dict[str, Any]]:
    """The flow of patients through each cohort of a result, by the cohort's name."""
    summary = chapter.result.summary
    if "flows" in summary:
        return dict(summary["flows"])
    return {chapter.cohort: summary["flow"]} if "flow" in summary else {}


def flow_table(chapters: Sequence[Chapter]) -> Table:
    found = [(chapter.name, cohort, flow) for chapter in chapters for cohort, flow in flows(chapter).items()]
    left_out = ["; ".join(f"{d['rows']:,} ({d['reason']})" for d in flow["dropped"]) for *_, flow in found]
    repeats = any(flow["patients"] != flow["analysed"] for *_, flow in found)
    return Table(
        title="Flow of patients",
        columns=[
            column("analysis", "Analysis", [name for name, *_ in found], "text"),
            column("cohort", "Cohort", [cohort for _, cohort, _ in found], "text"),
            column("in_cohort", "In the cohort", [flow["in_cohort"] for *_, flow in found], "integer"),
            column("left_out", "Left out, and why", [text or "none" for text in left_out], "text"),
            column("analysed", "Analysed", [flow["analysed"] for *_, flow in found], "integer"),
            *[column("patients", "Patients", [flow["patients"] for *_, flow in found], "integer")] * repeats,
            column("events", "Events", [flow["events"] for *_, flow in found], "integer"),
        ],
        caption="The counts are of rows, and a patient may have several. " * repeats
        + "Patients excluded before the cohort was made are not counted here.",
    )
