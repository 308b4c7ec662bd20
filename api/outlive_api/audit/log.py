"""Writes the audit log, in the transaction of the thing that it records."""

from typing import Literal

from sqlalchemy.orm import Session

from outlive_api.database.tables import Event, new_id
from outlive_api.projects.access import Access

AccountAction = Literal[
    "registered",
    "signed_in",
    "sign_in_failed",
    "password_changed",
    "password_reset",
    "token_created",
    "token_revoked",
    "user_invited",
    "user_changed",
    "reset_link_issued",
    "project_deleted",
]
ProjectAction = Literal["created", "shared", "unshared", "invited", "uploaded", "downloaded", "deleted"]


def record_account(
    session: Session, user_id: str, address: str, action: AccountAction, target: str = ""
) -> None:
    session.add(Event(user_id=user_id, address=address, action=action, target=target))


def record(session: Session, access: Access, action: ProjectAction, target: str, detail: str) -> None:
    """`detail` may hold names that users gave, so it is sealed, and goes when the project goes."""
    event_id = new_id()
    session.add(
        Event(
            id=event_id,
            user_id=access.caller.user.id,
            address=access.caller.address,
            project_id=access.id,
            action=action,
            target=target,
            detail=access.key.seal(event_id, "detail", detail),
        )
    )


def record_download(access: Access, target: str, detail: str) -> None:
    with access.database.write() as session:
        record(session, access, "downloaded", target, detail)
