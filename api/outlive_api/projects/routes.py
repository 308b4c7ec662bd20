from datetime import datetime

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import delete, update

from outlive_api.accounts.callers import AccountHolder, Anyone, Caller
from outlive_api.audit.log import record, record_account
from outlive_api.database.signals import QUEUE
from outlive_api.database.tables import Member, Project, new_id
from outlive_api.projects.access import Access, OwnedProject, Role, ViewedProject, grant, projects_of
from outlive_api.tasks.submit import Submission
from outlive_api.tasks.waiting import run_now
from outlive_api.web.schemas import Answer, Naming, Page, Paging
from outlive_workers.options import Options

router = APIRouter(tags=["projects"])


class ProjectInfo(Answer):
    id: str
    name: str
    role: Role
    created_at: datetime


def _show(access: Access) -> ProjectInfo:
    name = access.key.open(access.project, "name")
    return ProjectInfo(id=access.id, name=name, role=access.role, created_at=access.project.created_at)


def _create(caller: Caller, name: str) -> Access:
    with caller.service.database.write() as session:
        access = grant(caller, caller.service.vault.new_project(session, new_id(), name), "owner")
        session.add(Member(project_id=access.id, user_id=caller.user.id, role="owner"))
        record(session, access, "created", access.id, f"project {name}")
    return access


@router.post("/projects", status_code=201)
def create_project(body: Naming, caller: AccountHolder) -> ProjectInfo:
    return _show(_create(caller, body.name))


@router.post("/example-project", status_code=201)
async def create_example_project(caller: AccountHolder) -> ProjectInfo:
    """A new project that holds a few public cohorts."""
    access = await run_in_threadpool(_create, caller, "Example project")
    await run_now(access, Submission("example_cohorts", Options(), listed=False))
    return _show(access)


@router.get("/projects")
def list_projects(caller: Anyone, paging: Paging) -> Page[ProjectInfo]:
    query = projects_of(caller).order_by(Project.created_at.desc())
    with caller.service.database.read() as session:
        return paging.page(session, query, lambda project, role: _show(grant(caller, project, role)))


@router.get("/projects/{id}")
def get_project(access: ViewedProject) -> ProjectInfo:
    return _show(access)


@router.patch("/projects/{id}")
def rename_project(body: Naming, access: OwnedProject) -> ProjectInfo:
    access.project.name = access.key.seal(access.id, "name", body.name)
    with access.database.write() as session:
        session.execute(update(Project).where(Project.id == access.id).values(name=access.project.name))
    return _show(access)


@router.delete("/projects/{id}", status_code=204)
def delete_project(access: OwnedProject) -> None:
    """Stops its tasks, and removes all that it holds, its key and its audit log."""
    with access.database.write() as session:
        session.execute(delete(Project).where(Project.id == access.id))
        record_account(session, access.caller.user.id, access.caller.address, "project_deleted", access.id)
        access.service.signals.send(session, QUEUE)
