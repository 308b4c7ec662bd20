"""The rows of `tasks` as a queue: claiming under a lease, ending an attempt, and clearing up."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, case, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from outlive_api.database.signals import QUEUE
from outlive_api.database.tables import Item, Project, Task, TaskInput, now
from outlive_api.service import Service

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
MOST_CRASHES = 3
MOST_QUICK_PER_USER = 3
MOST_TEMPORARY = 50
TEMPORARY_LIFE = timedelta(hours=2)

_CRASHED = (
    f"The task was started {MOST_CRASHES} times, and its worker always died, most often for lack of memory. "
    "Use fewer patients or genes, or ask the administrator for a larger machine."
)


def claim(service: Service, session: Session, *, quick: bool) -> Task | None:
    """The oldest ready task of the user who has fewest running or, on a tie, began one longest ago."""
    producer = aliased(Task)
    blocked = exists().where(
        TaskInput.task_id == Task.id, TaskInput.after == producer.id, producer.status.in_(UNFINISHED)
    )
    ready = (Task.status == "queued") & (Task.quick == quick) & ~blocked
    waiting = session.scalars(select(Task.user_id).where(ready).group_by(Task.user_id)).all()
    if not waiting:
        return None
    running = func.sum(case((Task.status == "running", 1), else_=0))
    turns = select(Task.user_id).where(Task.user_id.in_(waiting), Task.quick == quick).group_by(Task.user_id)
    turns = turns.having(running < (MOST_QUICK_PER_USER if quick else service.settings.max_studies_per_user))
    user_id = session.scalar(turns.order_by(running, func.max(Task.started_at).nulls_first()).limit(1))
    oldest = select(Task).where(ready, Task.user_id == user_id).order_by(Task.created_at).limit(1)
    task = session.scalar(oldest.with_for_update(skip_locked=True, of=Task))
    if task:
        task.status, task.attempt, task.started_at = "running", task.attempt + 1, now()
        task.lease_until = now() + timedelta(seconds=service.settings.lease_seconds)
    return task


def still_held(task: Task) -> ColumnElement[bool]:
    """True until the attempt is cancelled, deleted, or given up for lost."""
    return (Task.id == task.id) & (Task.attempt == task.attempt) & (Task.status == "running")


def end(service: Service, session: Session, task: Task, status: Status, message: str | None) -> bool:
    """Record how this attempt ended, if it still counts."""
    project = session.get(Project, task.project_id)
    if project is None:
        return False
    sealed = service.vault.key_of(project).seal(task.id, "message", message)
    changes: dict[str, Any] = {
        "status": status,
        "message": sealed,
        "lease_until": None,
        "crashes": task.crashes,
        "our_fault": task.our_fault,
    }
    if status == "queued":
        changes["progress"] = 0.0
    else:
        changes |= {"finished_at": now(), "progress": 1.0 if status == "succeeded" else Task.progress}
    service.signals.send(session, task.id, QUEUE)
    return bool(session.scalar(update(Task).where(still_held(task)).values(changes).returning(Task.id)))


def retry(service: Service, session: Session, task: Task) -> None:
    """After a crash."""
    task.crashes += 1
    if task.crashes < MOST_CRASHES:
        end(service, session, task, "queued", "Starting again after an interruption")
    else:
        task.our_fault = True
        end(service, session, task, "failed", _CRASHED)


def recover_lost(service: Service, session: Session, except_ids: Collection[str]) -> None:
    lapsed = select(Task).where(
        Task.status == "running", Task.lease_until < now(), Task.id.not_in(except_ids)
    )
    for task in session.scalars(lapsed.with_for_update(skip_locked=True)).all():
        retry(service, session, task)


def cancel(service: Service, session: Session, task_id: str) -> None:
    unfinished = update(Task).where(Task.id == task_id, Task.status.in_(UNFINISHED))
    session.execute(unfinished.values(status="cancelled", finished_at=now(), message=None, lease_until=None))
    service.signals.send(session, task_id, QUEUE)


def remove(session: Session, which: ColumnElement[bool]) -> None:
    """The models, cohorts and files that the tasks made stay in the project."""
    made = Item.task_id.in_(select(Task.id).where(which))
    session.execute(delete(Item).where(made, Item.card.is_(None) | (Item.kind == "temporary")))
    session.execute(delete(Task).where(which))


def trim_temporary(session: Session, user_id: str) -> None:
    """They use no quota, so each user keeps only the latest."""
    ended = select(Task.id).where(Task.user_id == user_id, Task.temporary, Task.status.not_in(UNFINISHED))
    if old := session.scalars(ended.order_by(Task.created_at.desc()).offset(MOST_TEMPORARY)).all():
        remove(session, Task.id.in_(old))


def sweep_tasks(session: Session) -> None:
    remove(session, Task.temporary & (Task.created_at < now() - TEMPORARY_LIFE))
