"""Downloads that a worker has to write first."""

from typing import Any

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from sqlalchemy import select
from starlette.background import BackgroundTask

from outlive_api.audit.log import record_download
from outlive_api.database.tables import Item, Task
from outlive_api.projects.access import Opened, ViewedTask
from outlive_api.projects.items import content_of
from outlive_api.tasks.results import part_named, result_of
from outlive_api.tasks.submit import Submission
from outlive_api.tasks.waiting import discard, run_now
from outlive_api.web.downloads import BINARY, attachment
from outlive_workers.analyses.registry import ANALYSES
from outlive_workers.figures.style import FileFormat

router = APIRouter(tags=["results"])


async def export(source: Opened[Any], analysis: str, **params: str) -> StreamingResponse:
    """Run an analysis that writes one file from `source`, and answer with that file."""
    submission = Submission(analysis, ANALYSES[analysis].params.model_validate(params), temporary=True)
    return await run_in_threadpool(_answer, source, await run_now(source.access, submission))


def _answer(source: Opened[Any], task: Opened[Task]) -> StreamingResponse:
    with task.access.database.read() as session:
        file = Opened(task.access, session.scalars(select(Item).where(Item.task_id == task.row.id)).one())
    record_download(task.access, source.row.id, f"{file.field('name')} of {source.field('name')}")
    response = attachment(file.field("name"), file.row.size, content_of(file))
    response.background = BackgroundTask(discard, task)
    return response


@router.get("/tasks/{id}/figures/{name}", **BINARY)
async def download_figure(name: str, task: ViewedTask, format: FileFormat = "png") -> StreamingResponse:
    part_named((await run_in_threadpool(result_of, task)).figures, name, "figure")
    return await export(task, "export_result", task=task.row.id, part="figure", name=name, format=format)


@router.get("/tasks/{id}/tables/{name}/csv", **BINARY)
async def download_table(name: str, task: ViewedTask) -> StreamingResponse:
    part_named((await run_in_threadpool(result_of, task)).tables, name, "table")
    return await export(task, "export_result", task=task.row.id, part="table", name=name)


@router.get("/tasks/{id}/gene-lists", **BINARY)
async def download_gene_lists(task: ViewedTask) -> StreamingResponse:
    """One gene per line, for enrichment tools."""
    await run_in_threadpool(result_of, task)
    return await export(task, "export_result", task=task.row.id, part="gene_lists")


@router.get("/tasks/{id}/archive", **BINARY)
async def download_archive(task: ViewedTask) -> StreamingResponse:
    """A zip of every table and figure."""
    await run_in_threadpool(result_of, task)
    return await export(task, "export_result", task=task.row.id, part="archive")
