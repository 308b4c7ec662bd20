"""Sharing a project."""

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from outlive_api.accounts.schemas import Email, OneTimeLink
from outlive_api.accounts.service import issue_ticket
from outlive_api.audit.log import record
from outlive_api.database.tables import Member, Ticket, User, now
from outlive_api.projects.access import Access, OwnedProject, Role, ViewedProject
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Answer, Body, Page, Paging

router = APIRouter(tags=["sharing"])


class Sharing(Body):
    email: Email
    role: Role


class MemberInfo(Answer):
    id: str = Field(description="Of the user, or of the invitation.")
    email: str
    role: Role


class Shared(Answer):
    invitation: OneTimeLink | None = Field(description="For an address that has no account yet.")


def _show(member_id: str, email: str, role: Role) -> MemberInfo:
    return MemberInfo(id=member_id, email=email, role=role)


def _end_ownership(session: Session, access: Access, leaving: str) -> None:
    owners = select(Member.user_id).where(Member.project_id == access.id, Member.role == "owner")
    if session.scalars(owners.with_for_update()).all() == [leaving]:
        raise Problem(409, "A project needs an owner. Make someone else one first, or delete the project.")
    session.execute(delete(Ticket).where(Ticket.project_id == access.id, Ticket.issued_by == leaving))


@router.get("/projects/{id}/members")
def list_members(access: ViewedProject, paging: Paging) -> Page[MemberInfo]:
    query = select(User.id, User.email, Member.role).join(Member).where(Member.project_id == access.id)
    with access.database.read() as session:
        return paging.page(session, query.order_by(Member.created_at), _show)


@router.post("/projects/{id}/members")
def share_project(body: Sharing, access: OwnedProject) -> Shared:
    """Adds a member or changes their role. An administrator can so invite someone without an account."""
    with access.database.write() as session:
        user_id = session.scalar(select(User.id).where(User.email == body.email))
        if user_id is None:
            # Whoever holds an invitation owns the address, and with it all that is shared with it later.
            if not (access.caller.user.is_admin or access.service.settings.loopback_only):
                raise Problem(403, f"{body.email} has no account yet. Ask an administrator to invite them.")
            session.execute(delete(Ticket).where(Ticket.project_id == access.id, Ticket.email == body.email))
            record(session, access, "invited", body.email, f"as {body.role}")
            ticket = Ticket(email=body.email, project_id=access.id, role=body.role)
            ticket.issued_by = access.caller.user.id
            return Shared(invitation=issue_ticket(session, ticket))
        if body.role != "owner":
            _end_ownership(session, access, user_id)
        session.merge(Member(project_id=access.id, user_id=user_id, role=body.role))
        record(session, access, "shared", body.email, f"as {body.role}")
        return Shared(invitation=None)


def _unshare(access: Access, user_id: str) -> None:
    with access.database.write() as session:
        _end_ownership(session, access, user_id)
        if not (member := session.get(Member, (access.id, user_id))):
            raise Problem(404, "There is no such member.")
        session.delete(member)
        record(session, access, "unshared", session.get_one(User, user_id).email, f"was {member.role}")


@router.delete("/projects/{id}/members/{user_id}", status_code=204)
def remove_member(user_id: str, access: OwnedProject) -> None:
    _unshare(access, user_id)


@router.delete("/projects/{id}/membership", status_code=204)
def leave_project(access: ViewedProject) -> None:
    _unshare(access, access.caller.user.id)


@router.get("/projects/{id}/invitations")
def list_invitations(access: OwnedProject, paging: Paging) -> Page[MemberInfo]:
    query = select(Ticket.id, Ticket.email, Ticket.role).where(Ticket.project_id == access.id)
    with access.database.read() as session:
        return paging.page(session, query.where(Ticket.expires_at > now()).order_by(Ticket.created_at), _show)


@router.delete("/projects/{id}/invitations/{invitation_id}", status_code=204)
def withdraw_invitation(invitation_id: str, access: OwnedProject) -> None:
    with access.database.write() as session:
        withdrawn = delete(Ticket).where(Ticket.id == invitation_id, Ticket.project_id == access.id)
        if not (email := session.scalar(withdrawn.returning(Ticket.email))):
            raise Problem(404, "There is no such invitation.")
        record(session, access, "unshared", email, "invitation withdrawn")
