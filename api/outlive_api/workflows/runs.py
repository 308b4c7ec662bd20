"""Ties a graph to its project: what its ids name, which tasks it has started, and which are still good."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from outlive_api.database.tables import Item, Task
from outlive_api.projects.access import Access
from outlive_api.tasks.queue import UNFINISHED
from outlive_api.tasks.submit import Submission, enqueue
from outlive_api.workflows.graph import Block
from outlive_api.workflows.site import Stored

LONGEST_NAME = 200
_IN_VAIN = ("failed", "cancelled")


class Rehearsal:
    """Starts nothing. A block is up to date if its last task has the parameters that it would get now.

    Those hold the ids of what the blocks before it made, so a change reaches all that depends on it.
    """

    def __init__(self, session: Session, access: Access, last_tasks: Mapping[str, str]) -> None:
        self._session, self._access = session, access
        self._found: dict[tuple[str, str], Stored | None] = {}
        query = select(Task).where(Task.project_id == access.id, Task.id.in_(last_tasks.values()))
        tasks = {task.id: task for task in session.scalars(query)}
        # By the id of their block.
        self.tasks = {block: tasks[task] for block, task in last_tasks.items() if task in tasks}
        self.up_to_date: set[str] = set()
        # The blocks that compile to a task, and those of them whose last task will do.
        self.working: set[str] = set()
        self.reused: set[str] = set()

    def find(self, kind: str, item_id: str) -> Stored | None:
        if (kind, item_id) not in self._found:
            self._found[kind, item_id] = self._load(kind, item_id) if item_id.isalnum() else None
        return self._found[kind, item_id]

    def _load(self, kind: str, item_id: str) -> Stored | None:
        query = select(Item, Task.status).outerjoin(Task, Task.id == Item.task_id)
        query = query.where(Item.id == item_id, Item.project_id == self._access.id, Item.kind == kind)
        found = self._session.execute(query).first()
        if not found:
            return None
        key, (item, status) = self._access.key, found
        return Stored(
            key.open(item, "name"), key.open(item, "card"), not item.card and status not in UNFINISHED
        )

    def start(self, block: Block, submission: Submission) -> list[str]:
        self.working.add(block.id)
        task = self.tasks.get(block.id)
        params = submission.params.model_dump(mode="json", exclude_unset=True)
        if task and (task.analysis, self._access.key.open(task, "params")) == (submission.analysis, params):
            made = self._made(task) if submission.promises else []
            if len(made) == len(submission.promises):  # or else something that it made has been deleted
                self.up_to_date.add(block.id)
                if task.status not in _IN_VAIN:
                    self.reused.add(block.id)
                    return made
                return self._repeat(block, submission, made)
        return self._begin(block, submission)

    def _made(self, task: Task) -> list[str]:
        return list(
            self._session.scalars(select(Item.id).where(Item.task_id == task.id).order_by(Item.created_at))
        )

    def _repeat(self, block: Block, submission: Submission, promised: list[str]) -> list[str]:
        """After a failure. The blocks beyond still show what became of their tasks."""
        return promised

    def _begin(self, block: Block, submission: Submission) -> list[str]:
        return [f"{block.id}:{k}" for k in range(len(submission.promises))]


class Run(Rehearsal):
    """Queues the tasks that are due, in the session's transaction."""

    def __init__(self, session: Session, access: Access, last_tasks: Mapping[str, str], name: str) -> None:
        super().__init__(session, access, last_tasks)
        self._name = name

    def _repeat(self, block: Block, submission: Submission, promised: list[str]) -> list[str]:
        return self._begin(block, submission)

    def _begin(self, block: Block, submission: Submission) -> list[str]:
        if (last := self.tasks.get(block.id)) and last.status in _IN_VAIN:
            self._session.execute(delete(Item).where(Item.task_id == last.id, Item.card.is_(None)))
        named = replace(
            submission,
            name=f"{block.name}: {self._name}"[:LONGEST_NAME],
            promises=[(kind, name[-LONGEST_NAME:]) for kind, name in submission.promises],
        )
        task = self.tasks[block.id] = enqueue(self._session, self._access, named)
        self._session.flush()
        return self._made(task) if submission.promises else []
