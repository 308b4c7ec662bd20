"""Holding a request until a task has ended, without holding a thread or a connection."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import Query
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from outlive_api.database.tables import Task
from outlive_api.projects.access import Access, Opened
from outlive_api.tasks.queue import UNFINISHED, remove
from outlive_api.tasks.submit import Submission, submit
from outlive_api.web.problems import Problem

Wait = Annotated[
    float,
    Query(
        ge=0, le=3600, description="Hold the answer for up to this many seconds, until the status is final."
    ),
]

AWAITED_SECONDS = 600


def _load(access: Access, task_id: str) -> Task:
    with access.database.read() as session:
        if task := session.scalar(select(Task).where(Task.id == task_id, Task.project_id == access.id)):
            return task
    raise Problem(404, "This has been deleted.")


async def wait_for(access: Access, task_id: str, seconds: float) -> Task:
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    deadline = loop.time() + seconds
    with access.service.signals.listen(task_id, lambda: loop.call_soon_threadsafe(changed.set)):
        while True:
            changed.clear()
            task = await run_in_threadpool(_load, access, task_id)
            if task.status not in UNFINISHED or (left := deadline - loop.time()) <= 0:
                return task
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), min(left, 2))


async def run_now(access: Access, submission: Submission) -> Opened[Task]:
    """Submit a task for a route that answers with its outcome."""
    task = await run_in_threadpool(submit, access, submission)
    task = await wait_for(access, task.id, AWAITED_SECONDS)
    if task.status == "failed":
        raise Problem(500 if task.our_fault else 422, access.key.open(task, "message"))
    if task.status != "succeeded":
        raise Problem(503, "No worker finished this in time. Try again later.", headers={"Retry-After": "60"})
    return Opened(access, task)


def discard(task: Opened[Task]) -> None:
    """Once the route has answered."""
    with task.access.database.write() as session:
        remove(session, Task.id == task.row.id)
