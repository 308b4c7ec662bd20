from typing import Annotated, Literal, cast

from fastapi import APIRouter, BackgroundTasks, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from sqlalchemy import select

from outlive_api.database.tables import Item, Task
from outlive_api.projects import items
from outlive_api.projects.access import Access, EditedProject, Opened, ViewedProject, item_needing
from outlive_api.tasks import queue
from outlive_api.tasks.exports import export
from outlive_api.tasks.results import result_of
from outlive_api.tasks.submit import IdempotencyKey, Submission, enqueue
from outlive_api.tasks.waiting import Wait, discard, run_now, wait_for
from outlive_api.web.downloads import BINARY
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Naming, Page, Paging
from outlive_workers.cohort.cohort import Organism
from outlive_workers.cohort.stored import ColumnCard, EndpointCard
from outlive_workers.readers.proposal import Proposal, ProposalRequest
from outlive_workers.readers.request import CohortRequest
from outlive_workers.result import Note

router = APIRouter(tags=["cohorts"])

ViewedCohort = Annotated[Opened[Item], item_needing("cohort", "viewer")]
EditedCohort = Annotated[Opened[Item], item_needing("cohort", "editor")]


class CohortInfo(items.ItemInfo):
    """What describes the content is null or empty until the import has succeeded."""

    status: queue.Status
    error: str | None
    n_samples: int | None = None
    n_patients: int | None = None
    n_genes: int | None = None
    columns: list[ColumnCard] = []
    endpoints: list[EndpointCard] = []
    organism: Organism | None = None
    sampled_by_outcome: bool | None = None
    notes: list[Note] = []


def _show(access: Access, item: Item, task: Task | None) -> CohortInfo:
    status = cast(queue.Status, task.status if task and not item.card else "succeeded")
    error = access.key.open(task, "message") if status == "failed" else None
    card = access.key.open(item, "card") or {}
    return CohortInfo(**dict(items.show_item(access, item)), status=status, error=error, **card)


def _reload(access: Access, cohort_id: str) -> CohortInfo:
    with access.database.read() as session:
        found = session.execute(select(Item, Task).outerjoin(Task).where(Item.id == cohort_id)).first()
    if not found:
        raise Problem(404, "This cohort has been deleted.")
    return _show(access, *found)


@router.post("/projects/{id}/cohort-proposals")
async def propose_cohort(
    body: ProposalRequest, access: EditedProject, afterwards: BackgroundTasks
) -> Proposal:
    """How the files would be read, and the questions that they leave open. Nothing is kept."""
    task = await run_now(access, Submission("propose_cohort", body, temporary=True))
    afterwards.add_task(discard, task)
    return Proposal.model_validate((await run_in_threadpool(result_of, task)).summary)


@router.post("/projects/{id}/cohorts", status_code=202)
def create_cohort(
    body: CohortRequest, access: EditedProject, idempotency_key: IdempotencyKey = None
) -> CohortInfo:
    """Starts the import. Tasks may refer to the cohort at once: they wait for it."""
    promise = [("cohort", body.name)]
    submission = Submission(
        "import_cohort", body, listed=False, idempotency_key=idempotency_key, promises=promise
    )
    with access.database.write() as session:
        task = enqueue(session, access, submission)
        item = session.scalars(select(Item).where(Item.task_id == task.id)).one()
    return _show(access, item, task)


@router.get("/projects/{id}/cohorts")
def list_cohorts(access: ViewedProject, paging: Paging) -> Page[CohortInfo]:
    query = items.items_in(access, "cohort").add_columns(Task).outerjoin(Task, Task.id == Item.task_id)
    with access.database.read() as session:
        return paging.page(session, query, lambda item, task: _show(access, item, task))


@router.get("/cohorts/{id}")
async def get_cohort(cohort: ViewedCohort, wait: Wait = 0) -> CohortInfo:
    if wait and not cohort.row.card and cohort.row.task_id:
        await wait_for(cohort.access, cohort.row.task_id, wait)
    return await run_in_threadpool(_reload, cohort.access, cohort.row.id)


@router.get("/cohorts/{id}/genes")
def search_genes(
    cohort: ViewedCohort, paging: Paging, search: Annotated[str, Query(max_length=200)] = ""
) -> Page[str]:
    """The distinct gene names that contain `search` in any letter case, those that begin with it first."""
    search = search.strip().casefold()
    found = [
        g for g in dict.fromkeys((cohort.field("card") or {}).get("genes", [])) if search in g.casefold()
    ]
    if search:
        found.sort(key=lambda gene: (gene.casefold().find(search), len(gene)))
    return Page(items=found[paging.offset : paging.offset + paging.limit], total=len(found))


@router.get("/cohorts/{id}/csv", **BINARY)
async def download_cohort(
    cohort: ViewedCohort, part: Literal["clinical", "expression"] = "clinical"
) -> StreamingResponse:
    items.require_made(cohort)
    return await export(cohort, "export_cohort", cohort=cohort.row.id, part=part)


@router.patch("/cohorts/{id}")
def rename_cohort(body: Naming, cohort: EditedCohort) -> CohortInfo:
    items.rename(cohort, body.name)
    return _reload(cohort.access, cohort.row.id)


@router.delete("/cohorts/{id}", status_code=204)
def delete_cohort(cohort: EditedCohort) -> None:
    """Stops its import, if that still runs. Results and models that were made from it stay."""
    with cohort.access.database.write() as session:
        queue.remove(session, (Task.id == cohort.row.task_id) & (Task.analysis == "import_cohort"))
        items.remove(session, cohort)
