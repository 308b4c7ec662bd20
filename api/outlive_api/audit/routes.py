from datetime import datetime

from fastapi import APIRouter
from sqlalchemy import ColumnElement, select

from outlive_api.accounts.callers import AccountHolder, Administrator, Caller
from outlive_api.database.tables import Event, User
from outlive_api.projects.access import OwnedProject
from outlive_api.vault.keys import ProjectKey
from outlive_api.web.schemas import Answer, Page, Paging, Window

router = APIRouter(tags=["audit"])


class AuditEvent(Answer):
    id: str
    created_at: datetime
    email: str
    address: str
    action: str
    target: str
    detail: str


def _events(
    caller: Caller, paging: Window, which: ColumnElement[bool], key: ProjectKey | None = None
) -> Page[AuditEvent]:
    def show(event: Event, email: str) -> AuditEvent:
        return AuditEvent(
            id=event.id,
            created_at=event.created_at,
            email=email,
            address=event.address,
            action=event.action,
            target=event.target,
            detail=key.open(event, "detail") if key else "",
        )

    query = select(Event, User.email).join(User).where(which).order_by(Event.created_at.desc())
    with caller.service.database.read() as session:
        return paging.page(session, query, show)


@router.get("/projects/{id}/audit")
def list_project_events(access: OwnedProject, paging: Paging) -> Page[AuditEvent]:
    """Sharing, uploads, downloads and deletions."""
    return _events(access.caller, paging, Event.project_id == access.id, access.key)


@router.get("/account/audit")
def list_account_events(caller: AccountHolder, paging: Paging) -> Page[AuditEvent]:
    """The account's own sign-ins, password changes and tokens."""
    return _events(caller, paging, Event.project_id.is_(None) & (Event.user_id == caller.user.id))


@router.get("/admin/audit")
def list_all_account_events(caller: Administrator, paging: Paging) -> Page[AuditEvent]:
    """The same for every account. What happens inside a project is for its owners alone."""
    return _events(caller, paging, Event.project_id.is_(None))
