"""Puts a task in the queue."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

from fastapi import Header
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from outlive_api.database.signals import QUEUE
from outlive_api.database.tables import Item, Task, User, new_id, now
from outlive_api.projects.access import Access
from outlive_api.secret_values import digest
from outlive_api.tasks.queue import UNFINISHED, trim_temporary
from outlive_api.tasks.references import resolve
from outlive_api.vault.blobs import check_storage
from outlive_api.web.problems import Problem
from outlive_workers.analyses.registry import ANALYSES
from outlive_workers.options import Options

IdempotencyKey = Annotated[
    str | None,
    Header(max_length=255, description="A request that is repeated with the same key takes effect once."),
]


@dataclass(frozen=True)
class Submission:
    analysis: str
    params: Options
    name: str | None = None
    listed: bool = True
    temporary: bool = False
    idempotency_key: str | None = None
    # The kind and name of artifacts that get their id now, so that other tasks can already refer to them.
    promises: Sequence[tuple[str, str]] = ()


def submit(access: Access, submission: Submission) -> Task:
    with access.database.write() as session:
        return enqueue(session, access, submission)


def enqueue(session: Session, access: Access, submission: Submission) -> Task:
    user_id, key = access.caller.user.id, access.key
    # One user's submissions take turns, so that neither a key nor the quota can be raced.
    session.execute(select(User.id).where(User.id == user_id).with_for_update(key_share=True))
    params = submission.params.model_dump(mode="json", exclude_unset=True)
    repeat = submission.idempotency_key and digest(submission.idempotency_key)
    mine = select(Task).where(Task.user_id == user_id, Task.project_id == access.id)
    if repeat and (earlier := session.scalar(mine.where(Task.idempotency_key == repeat))):
        if (earlier.analysis, key.open(earlier, "params")) != (submission.analysis, params):
            raise Problem(422, "This Idempotency-Key was already used for a different request.")
        return earlier
    _check_quota(session, access, submission.temporary)
    if submission.temporary:
        trim_temporary(session, user_id)
    else:
        check_storage(session, user_id, access.service.settings.storage_quota)
    analysis, task_id = ANALYSES[submission.analysis], new_id()
    inputs = resolve(session, access.id, task_id, submission.params, submission.temporary)
    task = Task(
        id=task_id,
        project_id=access.id,
        user_id=user_id,
        analysis=analysis.name,
        name=key.seal(task_id, "name", submission.name or analysis.title),
        params=key.seal(task_id, "params", params),
        quick=analysis.quick or submission.temporary,
        listed=submission.listed and not submission.temporary,
        temporary=submission.temporary,
        idempotency_key=repeat or None,
    )
    session.add(task)
    session.flush()
    session.add_all(inputs)
    start = now()
    for k, (kind, name) in enumerate(submission.promises):
        # Their times keep their order, which alone tells a training cohort from its test cohort.
        item = Item(id=new_id(), project_id=access.id, kind=kind, task_id=task_id)
        item.name, item.created_at = key.seal(item.id, "name", name), start + timedelta(microseconds=k)
        session.add(item)
    access.service.signals.send(session, QUEUE)
    return task


def _check_quota(session: Session, access: Access, temporary: bool) -> None:
    """Downloads and views are counted apart, so that a full queue of studies does not stop them."""
    most = access.service.settings.max_queued_tasks
    waiting = select(func.count()).where(
        Task.user_id == access.caller.user.id, Task.status.in_(UNFINISHED), Task.temporary == temporary
    )
    if session.execute(waiting).scalar_one() >= most:
        detail = f"You have {most:,} unfinished tasks, which is the limit. Wait for some, or cancel them."
        raise Problem(429, detail, headers={"Retry-After": "10"})
