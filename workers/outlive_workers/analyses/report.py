"""One report from chosen results, as HTML and as Word."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context, TaskRecord
from outlive_workers.errors import InputError
from outlive_workers.exports.cells import file_name
from outlive_workers.exports.pictures import Picture, draw
from outlive_workers.exports.report import checklists
from outlive_workers.exports.report.blocks import Block
from outlive_workers.exports.report.chapters import Chapter, Detail, choose
from outlive_workers.exports.report.compose import compose, warnings
from outlive_workers.exports.report.grids import flow_table
from outlive_workers.options import ADVANCED, Options, TaskId
from outlive_workers.result import Highlight, Result, Table, column, warning
from outlive_workers.storage import Document
from outlive_workers.wording import counted, listed

MOST_FIGURES = 300
_MOST_DPI = 300


class ReportParams(Options):
    tasks: list[TaskId] = Field(
        min_length=1, max_length=50, title="Results", description="In the order that they should appear."
    )
    title: str = Field("Survival analysis report", min_length=1, max_length=200, title="Title")
    detail: Detail = Field(
        "usual",
        title="Detail",
        description="Warnings and methods are always given in full.",
        json_schema_extra={
            "x-labels": {
                "brief": "The first page of each result",
                "usual": "The main figures and tables",
                "full": "Every figure and table",
            }
        },
    )
    most_rows: int = Field(60, ge=5, le=500, title="Most rows of a table", json_schema_extra=ADVANCED)


def _chapters(records: dict[str, TaskRecord], params: ReportParams, context: Context) -> Iterator[Chapter]:
    from outlive_workers.analyses.registry import ANALYSES  # which imports this module

    seen = Counter[str]()
    for task, record in records.items():
        result = context.result(task)
        analysis = ANALYSES.get(result.provenance.get("analysis", ""))
        name = record.name or (analysis.title if analysis else "Result")
        if analysis is REPORT:
            raise InputError(f'"{name}" is itself a report. Choose the results that it was made from.')
        seen[name] += 1
        name += f" ({seen[name]})" * (seen[name] > 1)
        cohort = record.cohort_names.get(result.provenance.get("params", {}).get("cohort", ""), "")
        yield choose(name, result, cohort, params.detail, params.most_rows)


def _models_tried(records: Sequence[TaskRecord]) -> Table:
    tried = {key: count for record in records for key, count in record.models_tried.items() if count}
    names = {key: name for record in records for key, name in record.cohort_names.items()}
    return Table(
        title="Models tried on each validation cohort",
        columns=[
            column("cohort", "Cohort", [names.get(key, "A deleted cohort") for key in tried], "text"),
            column("models", "Models tried", tried.values(), "integer"),
        ],
        caption="Counted over the whole project, including results that are not in this report. The best of "
        "several models tried on one cohort looks better there than it will elsewhere.",
    )


def _write(report: tuple[str, list[Block]], suffix: str) -> Document:
    from outlive_workers.exports.report import to_html, to_word  # slow to import

    return Document(file_name(report[0], suffix), {"html": to_html, "docx": to_word}[suffix].render(*report))


def run(params: ReportParams, context: Context) -> Result:
    records = {task: context.record(task) for task in params.tasks}
    chapters = list(_chapters(records, params, context))
    pictures: list[Picture] = []
    for chapter, record in zip(chapters, records.values(), strict=True):
        for name, figure in chapter.figures.items():
            style = record.style(name)
            pictures.append((figure, style.model_copy(update={"dpi": min(style.dpi, _MOST_DPI)}), "png"))
    if len(pictures) > MOST_FIGURES:
        raise InputError(
            f"The report would have {len(pictures):,} figures, and the limit is {MOST_FIGURES}. Choose fewer "
            "results, or less detail."
        )
    own = {
        "flow": flow_table(chapters),
        "models_tried": _models_tried(list(records.values())),
        "remark": checklists.checklist("REMARK", checklists.REMARK, chapters),
        "tripod": checklists.checklist("TRIPOD", checklists.TRIPOD, chapters),
    }
    tables = {name: table for name, table in own.items() if len(table)}
    pngs = context.map(draw, None, pictures, "Drawing the figures", (0.05, 0.85))
    blocks = list(compose(params.title, chapters, tables, pngs, params.most_rows))
    documents = context.map(_write, (params.title, blocks), ["html", "docx"], "Writing", (0.85, 1.0))

    statuses = [row["status"] for name in ("remark", "tripod") for row in tables[name].rows()]
    counts = {
        "results": len(chapters),
        "figures": len(pictures),
        "tables": len(tables) + sum(len(chapter.tables) for chapter in chapters),
        "open_items": sum(status != checklists.GIVEN for status in statuses),
    }
    return Result(
        headline=f"The report on {counted(len(chapters), 'result')} is ready, as HTML and as Word.",
        highlights=[
            Highlight(label="Figures", value=f"{counts['figures']:,}"),
            Highlight(label="Tables", value=f"{counts['tables']:,}"),
            Highlight(
                label="Checklist items left for you",
                value=str(counts["open_items"]),
                detail=f"of {len(statuses)}",
            ),
        ],
        summary={**counts, "files": [document.name for document in documents]},
        tables=tables,
        notes=[warning(f"{listed(names)}: {text}") for text, names in warnings(chapters).items()],
        artifacts=documents,
    )


REPORT = Analysis(
    name="report",
    title="Report",
    description="Gather results into one HTML and one Word file, with methods, references and checklists.",
    question="How do I publish it?",
    params=ReportParams,
    run=run,
    method="report",
    rank=10,
)
