from functools import cache
from typing import Annotated, cast, get_args

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import exists, select

from outlive_api.accounts.callers import Anyone
from outlive_api.audit.log import record
from outlive_api.database.tables import Item, Task, TaskInput
from outlive_api.projects.access import Access, EditedProject, EditedTask, ViewedProject, ViewedTask
from outlive_api.projects.items import rename
from outlive_api.tasks import queue, schemas
from outlive_api.tasks.schemas import SUBMITTABLE, AnyTaskRequest, TaskDetail, TaskInfo
from outlive_api.tasks.submit import IdempotencyKey, Submission, submit
from outlive_api.tasks.waiting import Wait, wait_for
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Naming, Page, Paging
from outlive_workers.analyses.base import Question

router = APIRouter(tags=["tasks"])


def show_task(access: Access, task: Task) -> TaskInfo:
    message = access.key.open(task, "message") or None
    return TaskInfo(
        id=task.id,
        project_id=task.project_id,
        analysis=task.analysis,
        name=access.key.open(task, "name"),
        status=cast(queue.Status, task.status),
        error=message if task.status == "failed" else None,
        progress=task.progress,
        message=None if task.status == "failed" else message,
        created_at=task.created_at,
        started_at=task.started_at,
        finished_at=task.finished_at,
    )


def _detail(access: Access, task: Task) -> TaskDetail:
    with access.database.read() as session:
        made = session.scalars(select(Item).where(Item.task_id == task.id).order_by(Item.created_at)).all()

    def of_kind(kind: str) -> list[tuple[Item, str]]:
        return [(item, access.key.open(item, "name")) for item in made if item.kind == kind and item.card]

    return TaskDetail(
        **dict(show_task(access, task)),
        params=access.key.open(task, "params"),
        models=[
            schemas.MadeModel(id=item.id, name=name, learner=access.key.open(item, "card")["learner"])
            for item, name in of_kind("model")
        ],
        cohorts=[schemas.MadeItem(id=item.id, name=name) for item, name in of_kind("cohort")],
        files=[schemas.MadeItem(id=item.id, name=name) for item, name in of_kind("file")],
    )


@cache
def _catalogue() -> list[schemas.AnalysisInfo]:
    questions = [*get_args(Question), None]
    return [
        schemas.AnalysisInfo(
            name=analysis.name,
            title=analysis.title,
            description=analysis.description,
            question=analysis.question,
            method=analysis.method,
            quick=analysis.quick,
            params_schema=analysis.params.model_json_schema(),
        )
        for analysis in sorted(SUBMITTABLE.values(), key=lambda a: (questions.index(a.question), a.rank))
    ]


@router.get("/analyses")
def list_analyses(_: Anyone) -> list[schemas.AnalysisInfo]:
    """Each with the JSON schema of its parameters, in the order of the questions that they answer."""
    return _catalogue()


@router.post("/projects/{id}/tasks", status_code=202)
def submit_task(
    body: AnyTaskRequest, access: EditedProject, idempotency_key: IdempotencyKey = None
) -> TaskInfo:
    """It starts once every cohort, model and task that it refers to is ready."""
    submission = Submission(body.analysis, body.params, body.name, idempotency_key=idempotency_key)
    return show_task(access, submit(access, submission))


@router.post("/projects/{id}/views", status_code=202)
def submit_view(body: AnyTaskRequest, access: ViewedProject) -> TaskInfo:
    """A quick analysis as an unlisted task that adds nothing to the project and goes after two hours."""
    if not SUBMITTABLE[body.analysis].quick:
        raise Problem(422, f"{SUBMITTABLE[body.analysis].title} is not quick. Submit it as a task.")
    return show_task(
        access, submit(access, Submission(body.analysis, body.params, body.name, temporary=True))
    )


@router.get("/projects/{id}/tasks")
def list_tasks(
    access: ViewedProject,
    paging: Paging,
    status: queue.Status | None = None,
    uses: Annotated[
        str | None, Query(description="Only those that refer to this cohort, model or task.")
    ] = None,
) -> Page[TaskInfo]:
    query = select(Task).where(Task.project_id == access.id, Task.listed).order_by(Task.created_at.desc())
    if status:
        query = query.where(Task.status == status)
    if uses:
        query = query.where(exists().where(TaskInput.task_id == Task.id, TaskInput.input_id == uses))
    with access.database.read() as session:
        return paging.page(session, query, lambda task: show_task(access, task))


@router.get("/tasks/{id}")
async def get_task(task: ViewedTask, wait: Wait = 0) -> TaskDetail:
    row = await wait_for(task.access, task.row.id, wait) if wait else task.row
    return await run_in_threadpool(_detail, task.access, row)


@router.patch("/tasks/{id}")
def rename_task(body: Naming, task: EditedTask) -> TaskInfo:
    rename(task, body.name)
    return show_task(task.access, task.row)


@router.post("/tasks/{id}/cancel")
def cancel_task(task: EditedTask) -> TaskInfo:
    """Kills its work. A task that has already ended stays as it is."""
    with task.access.database.write() as session:
        queue.cancel(task.access.service, session, task.row.id)
        return show_task(task.access, session.get(Task, task.row.id) or task.row)


@router.post("/tasks/{id}/rerun", status_code=202)
def rerun_task(task: EditedTask) -> TaskInfo:
    """A new task with the same parameters and seed."""
    if not (analysis := SUBMITTABLE.get(task.row.analysis)):
        raise Problem(409, "Only an analysis can be run again.")
    params = analysis.params.model_validate(task.field("params"))
    return show_task(task.access, submit(task.access, Submission(analysis.name, params, task.field("name"))))


@router.delete("/tasks/{id}", status_code=204)
def delete_task(task: EditedTask) -> None:
    """Removes it with its result. The models, cohorts and files that it made stay."""
    with task.access.database.write() as session:
        queue.cancel(task.access.service, session, task.row.id)
        queue.remove(session, Task.id == task.row.id)
        record(session, task.access, "deleted", task.row.id, f"result {task.field('name')}")
