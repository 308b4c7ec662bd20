"""The parsed form of an upload: the first task that reads the file leaves it, and later tasks get it."""

from typing import BinaryIO

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from outlive_api.database.connection import Database
from outlive_api.database.tables import Item
from outlive_api.vault.blobs import BlobWriter
from outlive_api.vault.keys import ProjectKey


def _parsed_id(file_id: str) -> str:
    return f"{file_id}-parsed"


def quickest_form(session: Session, file_id: str) -> str:
    """The id of the item whose content a task should read."""
    return session.scalar(select(Item.id).where(Item.id == _parsed_id(file_id))) or file_id


def keep_parsed(database: Database, key: ProjectKey, file_id: str, stream: BinaryIO) -> None:
    """It is never listed, and uses no quota."""
    item = Item(id=_parsed_id(file_id), project_id=key.project_id, kind="parsed")
    item.name = key.seal(item.id, "name", "")
    with BlobWriter(database, key, item.id) as content:
        content.copy(stream)
        with database.write() as session:
            # The lock makes a deletion, or another task that parsed the same file, wait its turn.
            file = select(Item.id).where(Item.id == file_id, Item.project_id == key.project_id)
            if session.scalar(file.with_for_update()) and quickest_form(session, file_id) == file_id:
                session.add(item)
                session.flush()
                content.attach(session)
                return
        content.discard()


def remove_parsed(session: Session, file_id: str) -> None:
    session.execute(delete(Item).where(Item.id == _parsed_id(file_id)))
