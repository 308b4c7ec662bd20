"""What files, cohorts and models share: a sealed name, a card, content, and the same few operations."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from fastapi.responses import StreamingResponse
from pydantic import Field
from sqlalchemy import Select, delete, select, update
from sqlalchemy.orm import Session

from outlive_api.audit.log import record, record_download
from outlive_api.database.tables import Item, Task, TaskInput, new_id
from outlive_api.projects.access import Access, Opened
from outlive_api.tasks import queue
from outlive_api.vault.blobs import BlobWriter, read_blob
from outlive_api.web.downloads import attachment
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Answer


class ItemInfo(Answer):
    id: str
    project_id: str
    name: str
    size: int = Field(description="In bytes.")
    task_id: str | None = Field(description="The task that made it.")
    created_at: datetime


def show_item(access: Access, item: Item) -> ItemInfo:
    return ItemInfo(
        id=item.id,
        project_id=item.project_id,
        name=access.key.open(item, "name"),
        size=item.size,
        task_id=item.task_id,
        created_at=item.created_at,
    )


def items_in(access: Access, kind: str) -> Select[Item]:
    return (
        select(Item).where(Item.project_id == access.id, Item.kind == kind).order_by(Item.created_at.desc())
    )


def new_writer(access: Access) -> BlobWriter:
    return BlobWriter(
        access.database, access.key, new_id(), access.caller.user.id, access.service.settings.storage_quota
    )


def add_item(access: Access, kind: str, name: str, card: dict[str, Any], content: BlobWriter) -> Item:
    """Complete an upload."""
    item_id = content.owner_id
    item = Item(
        id=item_id,
        project_id=access.id,
        kind=kind,
        name=access.key.seal(item_id, "name", name),
        card=access.key.seal(item_id, "card", card),
        size=content.size,
    )
    with access.database.write() as session:
        session.add(item)
        session.flush()
        content.attach(session)
        record(session, access, "uploaded", item_id, f"{kind} {name}")
    return item


def require_made(item: Opened[Item]) -> None:
    if item.row.card is None:
        raise Problem(409, f"The task that makes this {item.row.kind} has not succeeded.")


def content_of(item: Opened[Item]) -> Iterator[bytes]:
    require_made(item)
    return read_blob(item.access.database, item.access.key, item.row.id)


def download(item: Opened[Item], name: str) -> StreamingResponse:
    # Read twice: damage must be an error, not a download that breaks off.
    size = sum(map(len, content_of(item)))
    record_download(item.access, item.row.id, f"{item.row.kind} {name}")
    return attachment(name, size, content_of(item))


def rename(opened: Opened[Any], name: str) -> None:
    """An item or a task."""
    table = type(opened.row)
    opened.row.name = opened.access.key.seal(opened.row.id, "name", name)
    with opened.access.database.write() as session:
        session.execute(update(table).where(table.id == opened.row.id).values(name=opened.row.name))


def remove(session: Session, item: Opened[Item]) -> None:
    session.execute(delete(Item).where(Item.id == item.row.id))
    readers = select(TaskInput.task_id).where(TaskInput.input_id == item.row.id)
    queue.remove(session, Task.temporary & Task.id.in_(readers))
    record(session, item.access, "deleted", item.row.id, f"{item.row.kind} {item.field('name')}")
