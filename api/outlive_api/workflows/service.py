"""A workflow is an item whose sealed card is all of it: the graph, and the last task of each block."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from outlive_api.database.tables import Item, new_id
from outlive_api.projects.access import Access, Opened
from outlive_api.tasks import queue
from outlive_api.tasks.routes import show_task
from outlive_api.web.problems import FieldError, Problem
from outlive_api.workflows.compiler import Verdict, compile_graph, referred
from outlive_api.workflows.graph import Graph
from outlive_api.workflows.runs import Rehearsal, Run
from outlive_api.workflows.schemas import BlockState, WorkflowState
from outlive_workers.storage import check_version

KIND = "workflow"
FORMAT_VERSION = 1


class Workflow(BaseModel):
    version: int = FORMAT_VERSION
    revision: int = 1
    graph: Graph
    tasks: dict[str, str] = {}


def read(access: Access, item: Item) -> Workflow:
    card = access.key.open(item, "card")
    check_version("workflow", card.get("version"), FORMAT_VERSION)
    return Workflow.model_validate(card)


def _write(access: Access, item: Item, workflow: Workflow) -> None:
    item.card = access.key.seal(item.id, "card", workflow)
    item.size = len(item.card)


@contextmanager
def _editing(opened: Opened[Item]) -> Iterator[tuple[Session, Workflow]]:
    """Changes to one workflow take turns. `opened` then holds the outcome."""
    with opened.access.database.write() as session:
        if not (item := session.scalar(select(Item).where(Item.id == opened.row.id).with_for_update())):
            raise Problem(404, "This workflow has been deleted.")
        workflow = read(opened.access, item)
        yield session, workflow
        _write(opened.access, item, workflow)
        opened.row.card, opened.row.size = item.card, item.size


def _require_own(session: Session, access: Access, wanted: set[tuple[str, str]]) -> None:
    project = Rehearsal(session, access, {})
    for kind, item_id in sorted(wanted):
        if not project.find(kind, item_id):
            raise Problem(404, f'This project has no {kind} with the id "{item_id[:40]}".')


def create(access: Access, name: str, graph: Graph) -> Item:
    item = Item(id=new_id(), project_id=access.id, kind=KIND)
    item.name = access.key.seal(item.id, "name", name)
    _write(access, item, Workflow(graph=graph))
    with access.database.write() as session:
        _require_own(session, access, referred(graph))
        session.add(item)
    return item


def save(opened: Opened[Item], graph: Graph, revision: int) -> None:
    with _editing(opened) as (session, workflow):
        if revision != workflow.revision:
            raise Problem(409, "This workflow was changed elsewhere meanwhile, so yours was not saved.")
        # What has been deleted since the last save is a finding at its block, and no reason to refuse.
        _require_own(session, opened.access, referred(graph) - referred(workflow.graph))
        workflow.graph, workflow.revision = graph, revision + 1
        workflow.tasks = {b.id: workflow.tasks[b.id] for b in graph.blocks if b.id in workflow.tasks}


def _refusal(graph: Graph, verdicts: Mapping[str, Verdict], rehearsal: Rehearsal) -> Problem | None:
    faults = [
        (k, block, error) for k, block in enumerate(graph.blocks) for error in verdicts[block.id].errors
    ]
    if faults:
        detail = " ".join(f"{block.name}: {error.message}" for _, block, error in faults[:5])
        places = [
            FieldError(path=["blocks", k, *(["settings", *e.path] if e.path else [])], message=e.message)
            for k, _, e in faults
        ]
        return Problem(422, detail, errors=places)
    if not rehearsal.working:
        return Problem(422, "No block has anything to compute. Link a data source to a learning machine.")
    return None


def check(access: Access, graph: Graph, last_tasks: Mapping[str, str]) -> WorkflowState:
    with access.database.read() as session:
        rehearsal = Rehearsal(session, access, last_tasks)
        verdicts = compile_graph(graph, rehearsal)
    blocks = {}
    for block_id, verdict in verdicts.items():
        task = rehearsal.tasks.get(block_id)
        blocks[block_id] = BlockState(
            summary=verdict.summary,
            findings=verdict.findings,
            task=show_task(access, task) if task else None,
            up_to_date=block_id in rehearsal.up_to_date,
        )
    refusal = _refusal(graph, verdicts, rehearsal)
    return WorkflowState(
        blocks=blocks,
        due=len(rehearsal.working - rehearsal.reused),
        refusal=refusal.document.detail if refusal else None,
    )


def run(opened: Opened[Item]) -> None:
    """All of its tasks are queued, or none: a refusal rolls the transaction back."""
    with _editing(opened) as (session, workflow):
        started = Run(session, opened.access, workflow.tasks, opened.field("name"))
        if refusal := _refusal(workflow.graph, compile_graph(workflow.graph, started), started):
            raise refusal
        workflow.tasks = {block_id: started.tasks[block_id].id for block_id in started.working}


def cancel(opened: Opened[Item]) -> None:
    with _editing(opened) as (session, workflow):
        for task_id in workflow.tasks.values():
            queue.cancel(opened.access.service, session, task_id)
