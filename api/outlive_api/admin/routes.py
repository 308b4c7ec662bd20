"""An administrator manages accounts and watches the queue, but sees into no project."""

from datetime import datetime

from fastapi import APIRouter
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from outlive_api.accounts.callers import Administrator
from outlive_api.accounts.routes import show_account
from outlive_api.accounts.schemas import Account, Email, OneTimeLink
from outlive_api.accounts.service import issue_ticket
from outlive_api.audit.log import record_account
from outlive_api.database.tables import Task, Ticket, Token, User
from outlive_api.tasks import queue
from outlive_api.web.health import living_nodes
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Answer, Body, Page, Paging

router = APIRouter(prefix="/admin", tags=["administration"])


class AccountChange(Body):
    disabled: bool | None = None
    is_admin: bool | None = None


class Invitation(Body):
    email: Email


class QueuedTask(Answer):
    email: str
    analysis: str
    status: queue.Status
    progress: float
    attempt: int
    created_at: datetime
    started_at: datetime | None


class ComputeNode(Answer):
    address: str
    cores: int


def _user(session: Session, user_id: str) -> User:
    if user := session.get(User, user_id):
        return user
    raise Problem(404, "There is no such account.")


@router.get("/users")
def list_users(caller: Administrator, paging: Paging) -> Page[Account]:
    with caller.service.database.read() as session:
        return paging.page(session, select(User).order_by(User.email), show_account)


@router.patch("/users/{id}")
def change_user(id: str, body: AccountChange, caller: Administrator) -> Account:
    """Disabling an account revokes its sessions and tokens, and cancels its unfinished tasks."""
    if id == caller.user.id:
        raise Problem(409, "Only another administrator can change your own account.")
    with caller.service.database.write() as session:
        user = _user(session, id)
        for field, value in body.model_dump(exclude_none=True).items():
            setattr(user, field, value)
            change = f"{user.email} {field}={str(value).lower()}"
            record_account(session, caller.user.id, caller.address, "user_changed", change)
        if user.disabled or body.is_admin is False:
            session.execute(delete(Ticket).where(Ticket.issued_by == id))
        if user.disabled:
            session.execute(delete(Token).where(Token.user_id == id))
            unfinished = select(Task.id).where(Task.user_id == id, Task.status.in_(queue.UNFINISHED))
            for task_id in session.scalars(unfinished).all():
                queue.cancel(caller.service, session, task_id)
        return show_account(user)


@router.post("/users/{id}/reset-link", status_code=201)
def issue_reset_link(id: str, caller: Administrator) -> OneTimeLink:
    with caller.service.database.write() as session:
        user = _user(session, id)
        record_account(session, caller.user.id, caller.address, "reset_link_issued", user.email)
        return issue_ticket(session, Ticket(email=user.email, user_id=user.id, issued_by=caller.user.id))


@router.post("/invitations", status_code=201)
def invite_user(body: Invitation, caller: Administrator) -> OneTimeLink:
    with caller.service.database.write() as session:
        if session.scalar(select(User.id).where(User.email == body.email)):
            raise Problem(409, "There is already an account with this email address.")
        record_account(session, caller.user.id, caller.address, "user_invited", body.email)
        return issue_ticket(session, Ticket(email=body.email, issued_by=caller.user.id))


@router.get("/queue")
def list_queue(caller: Administrator, paging: Paging) -> Page[QueuedTask]:
    """Every unfinished task, without its name, project or parameters."""
    columns = [getattr(Task, name) for name in QueuedTask.model_fields if name != "email"]
    query = select(User.email, *columns).join(Task).where(Task.status.in_(queue.UNFINISHED))
    with caller.service.database.read() as session:
        return paging.page(
            session,
            query.order_by(Task.status.desc(), Task.created_at),
            lambda *row: QueuedTask(**dict(zip(QueuedTask.model_fields, row, strict=True))),
        )


@router.get("/nodes")
def list_nodes(caller: Administrator) -> list[ComputeNode]:
    """Empty while no dispatcher is alive."""
    return [ComputeNode(address=address, cores=cores) for address, cores in living_nodes(caller.service)]
