"""Reading a result: whole, in outline, or one table or figure at a time."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from sqlalchemy import select

from outlive_api.database.tables import Task
from outlive_api.projects.access import EditedTask, Opened, ViewedTask
from outlive_api.projects.decoded import decoded
from outlive_api.tasks import schemas
from outlive_api.web.problems import Problem
from outlive_workers.figures import to_plotly
from outlive_workers.figures.style import FigureStyle
from outlive_workers.result import Heading, Result, Table
from outlive_workers.wording import listed

router = APIRouter(tags=["results"])


WHOLE_TABLE = 50_000
FIRST_ROWS = 1_000


def result_of(task: Opened[Task]) -> Result:
    if task.row.status != "succeeded":
        why = task.field("message") if task.row.status == "failed" else ""
        raise Problem(409, f"The task has no result: its status is {task.row.status}. {why}".strip())
    return decoded(task, Result.from_bytes)


def part_named[Part](parts: dict[str, Part], name: str, noun: str) -> Part:
    if name not in parts:
        raise Problem(404, f"The result has no such {noun}. It has {listed(list(parts), 30) or 'none'}.")
    return parts[name]


def _styles(task: Opened[Task], result: Result) -> dict[str, FigureStyle]:
    saved = task.field("styles") or {}
    return {name: FigureStyle.model_validate(saved.get(name, {})) for name in result.figures}


def _text(result: Result) -> dict[str, Any]:
    return {name: getattr(result, name) for name in schemas.ResultText.model_fields}


def _outline(table: Table) -> schemas.TableOutline:
    columns = [Heading(**column.model_dump(exclude={"values"})) for column in table.columns]
    return schemas.TableOutline(
        title=table.title, caption=table.caption, section=table.section, columns=columns, length=len(table)
    )


def _rows(table: Table, start: int, count: int) -> schemas.TableRows:
    return schemas.TableRows.model_construct(**dict(_outline(table)), rows=table.rows(start, start + count))


@router.get("/tasks/{id}/result")
def get_result(task: ViewedTask) -> schemas.WholeResult:
    """A table of more than 50,000 rows comes with its first 1,000; fetch the rest in pages."""
    result = result_of(task)
    styles = _styles(task, result)
    return schemas.WholeResult(
        **_text(result),
        tables={
            name: _rows(table, 0, WHOLE_TABLE if len(table) <= WHOLE_TABLE else FIRST_ROWS)
            for name, table in result.tables.items()
        },
        figures={
            name: schemas.PlotlyFigure(**to_plotly.render(figure, styles[name]))
            for name, figure in result.figures.items()
        },
    )


@router.get("/tasks/{id}/outline")
def get_result_outline(task: ViewedTask) -> schemas.ResultOutline:
    """The result without the rows of its tables and the data of its figures."""
    result = result_of(task)
    styles = _styles(task, result)
    return schemas.ResultOutline(
        **_text(result),
        tables={name: _outline(table) for name, table in result.tables.items()},
        figures={
            name: schemas.FigureOutline(
                title=f.title, caption=f.caption, section=f.section, style=styles[name]
            )
            for name, f in result.figures.items()
        },
    )


@router.get("/tasks/{id}/tables/{name}")
def get_table(
    name: str,
    task: ViewedTask,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=WHOLE_TABLE)] = WHOLE_TABLE,
) -> schemas.TableRows:
    return _rows(part_named(result_of(task).tables, name, "table"), offset, limit)


@router.get("/tasks/{id}/figures/{name}/plotly")
def get_figure(name: str, task: ViewedTask) -> schemas.PlotlyFigure:
    """In its saved style."""
    result = result_of(task)
    figure = part_named(result.figures, name, "figure")
    return schemas.PlotlyFigure(**to_plotly.render(figure, _styles(task, result)[name]))


@router.put("/tasks/{id}/figures/{name}/style")
def style_figure(name: str, body: FigureStyle, task: EditedTask) -> schemas.PlotlyFigure:
    """Saves the figure's options, which exports and reports then honour. Nothing is recomputed."""
    drawn = to_plotly.render(part_named(result_of(task).figures, name, "figure"), body)
    key = task.access.key
    with task.access.database.write() as session:
        if row := session.scalar(select(Task).where(Task.id == task.row.id).with_for_update()):
            styles = (key.open(row, "styles") or {}) | {
                name: body.model_dump(mode="json", exclude_unset=True)
            }
            row.styles = key.seal(row.id, "styles", styles)
    return schemas.PlotlyFigure(**drawn)
