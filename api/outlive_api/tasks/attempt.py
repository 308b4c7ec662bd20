"""One attempt at a task: load its inputs, run it on Ray, and store the outcome in one transaction."""

import logging
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial

from cryptography.exceptions import InvalidTag
from sqlalchemy import func, select, update
from sqlalchemy.exc import DBAPIError, IntegrityError, NoResultFound
from sqlalchemy.orm import Session, aliased

from outlive_api.database.connection import DATABASE_ERRORS
from outlive_api.database.tables import Blob, Item, Project, Task, TaskInput, new_id
from outlive_api.library.parsed import keep_parsed, quickest_form
from outlive_api.monitoring import TASK_SECONDS, TASKS_ENDED
from outlive_api.service import Service
from outlive_api.tasks import queue
from outlive_api.vault.blobs import BlobWriter, read_blob
from outlive_api.vault.keys import ProjectKey
from outlive_api.web.problems import Problem, as_problem, is_disk_full
from outlive_workers.analyses.context import TaskRecord
from outlive_workers.cluster.jobs import Job, JobError, WorkerLostError
from outlive_workers.cluster.pool import Input, Output, Pool

log = logging.getLogger("outlive.tasks")

STORE_TRIES = 150


class _StoppedError(Exception):
    pass


def _is_outage(error: Exception) -> bool:
    return isinstance(error, DATABASE_ERRORS) and not (
        isinstance(error, IntegrityError) or is_disk_full(error)
    )


class Attempt:
    def __init__(self, service: Service, pool: Pool, task: Task) -> None:
        self._service = service
        self._database = service.database
        self._pool = pool
        self._reported = (0.0, "")
        self._began = time.monotonic()
        self.task = task
        self.stop = threading.Event()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def run(self) -> None:
        outcome = "lost"
        # Without the database nothing can be recorded. The lease then lapses, and the task is retried.
        with suppress(*DATABASE_ERRORS):
            outcome = self._run()
        TASKS_ENDED.labels(self.task.analysis, outcome).inc()
        TASK_SECONDS.labels(self.task.analysis).observe(self.seconds)
        fields = {"task": self.task.id, "analysis": self.task.analysis, "seconds": round(self.seconds, 3)}
        log.info("task %s", outcome, extra={"fields": fields})

    def _run(self) -> str:
        try:
            with self._database.read() as session:
                key = self._service.vault.key_of(session.get_one(Project, self.task.project_id))
                job, inputs = self._job(session, key)
            with self._pool.run(job, inputs, partial(self._watch, key)) as output:
                self._store_patiently(key, output)
            return "succeeded"
        except _StoppedError, NoResultFound:
            # Counts only when the dispatcher is closing: a cancelled or deleted task is no longer ours.
            self._end("queued", None)
            return "stopped"
        except WorkerLostError:
            with self._database.write() as session:
                queue.retry(self._service, session, self.task)
            return "crashed"
        except Exception as error:
            if _is_outage(error):
                raise
            self._end("failed", self._reason(error))
            return "failed"

    def _reason(self, error: Exception) -> str:
        if isinstance(error, Problem | InvalidTag | DBAPIError):
            problem = as_problem(error).document
            self.task.our_fault = problem.status >= 500
            return problem.detail
        failure = error if isinstance(error, JobError) else JobError.of_our_own(error)
        self.task.our_fault = bool(failure.trace)
        if failure.trace:
            log.error("Task %s failed: %s", self.task.id, failure.trace)
        return failure.text

    def _end(self, status: queue.Status, message: str | None) -> None:
        with self._database.write() as session:
            queue.end(self._service, session, self.task, status, message)

    def _job(self, session: Session, key: ProjectKey) -> tuple[Job, dict[str, Input]]:
        job, inputs = Job(self.task.analysis, key.open(self.task, "params"), {}), {}
        for needed in session.scalars(select(TaskInput).where(TaskInput.task_id == self.task.id)).all():
            input_id = needed.input_id
            row = session.get(Task, input_id) if needed.kind == "task" else session.get(Item, input_id)
            if row is None:
                raise JobError(f"A {needed.kind} that this task needs has been deleted.")
            # A file that is installed for everyone has the library's key.
            own_key = self._service.vault.key_of(session.get_one(Project, row.project_id))
            job.names[input_id] = own_key.open(row, "name")
            owner = quickest_form(session, input_id) if needed.kind == "library" else input_id
            size = session.scalar(select(Blob.size).where((Blob.item_id == owner) | (Blob.task_id == owner)))
            if size is None:
                raise JobError(
                    f'This needs the {needed.kind} "{job.names[input_id]}", which failed or was cancelled.'
                )
            read = partial(read_blob, self._database, own_key, owner)
            inputs[input_id] = Input(size, needed.kind == "cohort", read)
            if isinstance(row, Task):
                job.records[input_id] = _record(session, key, row)
        return job, inputs

    def _watch(self, key: ProjectKey, state: tuple[float, str] | None) -> None:
        if self.stop.is_set():
            raise _StoppedError
        if self.seconds > (limit := self._service.settings.task_seconds):
            raise JobError(
                f"The task was stopped at its time limit of {limit:,.0f} seconds. Ask for less work, such as "
                "fewer repeats or permutations, or ask the administrator to raise the limit."
            )
        if state and state != self._reported:
            self._reported = state
            changes = {"progress": state[0], "message": key.seal(self.task.id, "message", state[1])}
            with suppress(*DATABASE_ERRORS), self._database.write() as session:
                session.execute(update(Task).where(queue.still_held(self.task)).values(changes))

    def _store_patiently(self, key: ProjectKey, output: Output) -> None:
        """Finished work waits for a database that is restarting."""
        for _ in range(STORE_TRIES - 1):
            try:
                return self._store(key, output)
            except Exception as error:
                if not _is_outage(error) or self.stop.wait(2):
                    raise
        return self._store(key, output)

    def _store(self, key: ProjectKey, output: Output) -> None:
        task = self.task
        with self._database.read() as session:
            promised = list(
                session.scalars(select(Item).where(Item.task_id == task.id).order_by(Item.created_at))
            )
        # What is temporary uses no quota: a user who has filled theirs must still be able to download.
        quota = self._service.settings.storage_quota
        writer = partial(
            BlobWriter, self._database, key, user_id=None if task.temporary else task.user_id, quota=quota
        )
        with ExitStack() as writers:
            result = writers.enter_context(writer(task.id))
            result.copy(output.result)
            made = []
            for label, stream in output.artifacts:
                if label.kind == "parsed":
                    keep_parsed(self._database, key, label.name, stream)
                    continue
                kind = "temporary" if task.temporary else label.kind
                item = next((item for item in promised if item.kind == kind), None)
                if item:
                    promised.remove(item)
                else:
                    item = Item(id=new_id(), project_id=task.project_id, kind=kind, task_id=task.id)
                    item.name = key.seal(item.id, "name", label.name)
                content = writers.enter_context(writer(item.id))
                content.copy(stream)
                made.append((item, key.seal(item.id, "card", label.card), content))
            with self._database.write() as session:
                if not queue.end(self._service, session, task, "succeeded", output.headline):
                    raise _StoppedError
                result.attach(session, to_task=True)
                for item, card, content in made:
                    session.add(item)
                    item.card, item.size = card, content.size
                    session.flush()
                    content.attach(session)


def _record(session: Session, key: ProjectKey, task: Task) -> TaskRecord:
    used, cohort, model = aliased(TaskInput), aliased(TaskInput), aliased(TaskInput)
    tried = (
        select(used.input_id, func.count(model.input_id.distinct()))
        .join(cohort, cohort.input_id == used.input_id)
        .join(model, (model.task_id == cohort.task_id) & (model.kind == "model"))
        .join(Task, (Task.id == cohort.task_id) & (Task.status == "succeeded"))
        .where(used.task_id == task.id, used.kind == "cohort")
        .group_by(used.input_id)
    )
    cohorts = (
        select(Item)
        .join(used, used.input_id == Item.id)
        .where(used.task_id == task.id, used.kind == "cohort")
    )
    return TaskRecord(
        cohort_names={item.id: key.open(item, "name") for item in session.scalars(cohorts)},
        name=key.open(task, "name"),
        styles=key.open(task, "styles") or {},
        models_tried=dict(session.execute(tried).all()),
    )
