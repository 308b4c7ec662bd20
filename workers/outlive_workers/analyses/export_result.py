"""One figure, one table, the gene lists, or the whole of a result, as a file."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.errors import InputError
from outlive_workers.exports.archive import archive
from outlive_workers.exports.cells import file_name
from outlive_workers.exports.pictures import draw
from outlive_workers.exports.tables import gene_lists_text, table_csv
from outlive_workers.figures.style import FileFormat
from outlive_workers.options import Options, TaskId
from outlive_workers.result import Result
from outlive_workers.storage import Document
from outlive_workers.wording import listed


class ExportResultParams(Options):
    task: TaskId = Field(title="Result")
    part: Literal["figure", "table", "gene_lists", "archive"] = Field("archive", title="Part")
    name: str | None = Field(None, title="Name", description="Of the figure, the table or one gene list.")
    format: FileFormat | None = Field(
        None, title="Format of figures", description="By default PNG, and in an archive also PDF."
    )


def _named[Part](parts: Mapping[str, Part], name: str | None, kind: str) -> Part:
    if name is None or name not in parts:
        others = f"It has {listed(list(parts), 10)}." if parts else "It has none."
        raise InputError(f'This result has no {kind} named "{name or ""}". {others}')
    return parts[name]


def _export(params: ExportResultParams, context: Context) -> Document:
    result, record, name = context.result(params.task), context.record(params.task), params.name or ""
    if params.part == "table":
        return Document(file_name(name, "csv"), table_csv(_named(result.tables, name, "table")))
    if params.part == "gene_lists":
        lists = {name: _named(result.gene_lists, name, "gene list")} if name else result.gene_lists
        if not lists:
            raise InputError("This result has no gene lists.")
        return Document(file_name(name or "gene_lists", "txt"), gene_lists_text(lists))
    if params.part == "figure":
        figure, format = _named(result.figures, name, "figure"), params.format or "png"
        return Document(file_name(name, format), draw(None, (figure, record.style(name), format)))
    formats: list[FileFormat] = [params.format] if params.format else ["png", "pdf"]
    wanted = [(name, format) for name in result.figures for format in formats]
    units = [(result.figures[name], record.style(name), format) for name, format in wanted]
    pictures = dict(zip(wanted, context.map(draw, None, units, "Drawing the figures"), strict=True))
    stem = record.name or result.provenance.get("analysis", "result")
    return Document(file_name(stem, "zip"), archive(result, pictures))


def run(params: ExportResultParams, context: Context) -> Result:
    document = _export(params, context)
    return Result(headline=f"{document.name} is ready.", artifacts=[document])


EXPORT_RESULT = Analysis(
    name="export_result",
    title="Download a result",
    description="Write a figure, a table, the gene lists or the whole result as a file.",
    question=None,
    params=ExportResultParams,
    run=run,
    quick=True,
)
