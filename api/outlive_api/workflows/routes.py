from typing import Annotated

from fastapi import APIRouter

from outlive_api.accounts.callers import Anyone
from outlive_api.database.tables import Item
from outlive_api.projects import items
from outlive_api.projects.access import Access, EditedProject, Opened, ViewedProject, item_needing
from outlive_api.web.schemas import Naming, Page, Paging
from outlive_api.workflows import schemas, service
from outlive_api.workflows.catalogue import catalogue
from outlive_api.workflows.graph import Graph
from outlive_api.workflows.schemas import WorkflowDetail

router = APIRouter(tags=["workflows"])

ViewedWorkflow = Annotated[Opened[Item], item_needing(service.KIND, "viewer")]
EditedWorkflow = Annotated[Opened[Item], item_needing(service.KIND, "editor")]


def _detail(access: Access, item: Item) -> WorkflowDetail:
    workflow = service.read(access, item)
    state = service.check(access, workflow.graph, workflow.tasks)
    return WorkflowDetail(
        **dict(items.show_item(access, item)), revision=workflow.revision, graph=workflow.graph, state=state
    )


@router.get("/workflow-catalogue")
def get_workflow_catalogue(_: Anyone) -> schemas.WorkflowCatalogue:
    """Each kind of block with its ports and the JSON schema of its settings, and graphs to start from."""
    return catalogue()


@router.post("/projects/{id}/workflows", status_code=201)
def create_workflow(body: schemas.NewWorkflow, access: EditedProject) -> WorkflowDetail:
    """It may be unfinished."""
    return _detail(access, service.create(access, body.name, body.graph))


@router.get("/projects/{id}/workflows")
def list_workflows(access: ViewedProject, paging: Paging) -> Page[items.ItemInfo]:
    with access.database.read() as session:
        query = items.items_in(access, service.KIND)
        return paging.page(session, query, lambda item: items.show_item(access, item))


@router.get("/workflows/{id}")
def get_workflow(workflow: ViewedWorkflow) -> WorkflowDetail:
    return _detail(workflow.access, workflow.row)


@router.put("/workflows/{id}/graph")
def save_workflow(body: schemas.WorkflowChange, workflow: EditedWorkflow) -> WorkflowDetail:
    service.save(workflow, body.graph, body.revision)
    return get_workflow(workflow)


@router.post("/workflows/{id}/check")
def check_workflow(body: Graph, workflow: ViewedWorkflow) -> schemas.WorkflowState:
    """The state that the workflow would have with this graph. Nothing is stored."""
    return service.check(workflow.access, body, service.read(workflow.access, workflow.row).tasks)


@router.post("/workflows/{id}/run", status_code=202)
def run_workflow(workflow: EditedWorkflow) -> WorkflowDetail:
    """Queues a task for each block that has changed, failed or never run, and for no other."""
    service.run(workflow)
    return get_workflow(workflow)


@router.post("/workflows/{id}/cancel")
def cancel_workflow(workflow: EditedWorkflow) -> WorkflowDetail:
    service.cancel(workflow)
    return get_workflow(workflow)


@router.patch("/workflows/{id}")
def rename_workflow(body: Naming, workflow: EditedWorkflow) -> WorkflowDetail:
    items.rename(workflow, body.name)
    return get_workflow(workflow)


@router.delete("/workflows/{id}", status_code=204)
def delete_workflow(workflow: EditedWorkflow) -> None:
    """Its tasks, and the cohorts and models that they made, stay."""
    with workflow.access.database.write() as session:
        items.remove(session, workflow)
