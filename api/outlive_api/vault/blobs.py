"""Content of any size, encrypted as it streams and kept as rows of about 1 MiB."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import BinaryIO, Self

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from outlive_api.database.connection import Database
from outlive_api.database.tables import Blob, Chunk, new_id, now
from outlive_api.vault.keys import ProjectKey
from outlive_api.web.problems import Problem

CHUNK = 1 << 20
# Written in one short transaction, so that a large or slow upload blocks nobody.
BATCH = 8 * CHUNK
ABANDONED_AFTER = timedelta(hours=1)

_INCOMPLETE = Blob.item_id.is_(None) & Blob.task_id.is_(None)


def used_bytes(session: Session, user_id: str) -> int:
    return int(session.scalar(select(func.sum(Blob.size)).where(Blob.user_id == user_id)) or 0)


def check_storage(session: Session, user_id: str, quota: int) -> None:
    if used_bytes(session, user_id) > quota:
        raise Problem(413, f"This would pass your storage quota of {quota >> 20:,} MiB. Delete something.")


class BlobWriter:
    """Write, then `attach` in the transaction that makes the owner. A failure in the block discards it."""

    def __init__(
        self, database: Database, key: ProjectKey, owner_id: str, user_id: str | None = None, quota: int = 0
    ):
        self._database = database
        self._encryptor = key.encryptor(owner_id)
        self._row = {"id": new_id(), "project_id": key.project_id, "user_id": user_id}
        self._quota = quota
        self._pending = bytearray()
        self._chunks = 0
        self.owner_id = owner_id
        self.size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            self.discard()

    def write(self, content: bytes | bytearray) -> None:
        self.size += len(content)
        self._pending += self._encryptor.update(content)
        if len(self._pending) >= BATCH:
            with self._database.write() as session:
                self._flush(session)

    def copy(self, stream: BinaryIO) -> None:
        stream.seek(0)
        while content := stream.read(CHUNK):
            self.write(content)

    def attach(self, session: Session, *, to_task: bool = False) -> None:
        self._pending += self._encryptor.finalize()
        self._flush(session, **{"task_id" if to_task else "item_id": self.owner_id})

    def discard(self) -> None:
        # If the database is what failed, the sweep removes the rows later.
        with suppress(DBAPIError), self._database.write() as session:
            session.execute(delete(Blob).where(Blob.id == self._row["id"], _INCOMPLETE))

    def _flush(self, session: Session, **owner: str) -> None:
        state = {"size": self.size, "touched_at": now(), **owner}
        if self._chunks:
            session.execute(update(Blob).where(Blob.id == self._row["id"]).values(state))
        else:
            session.execute(insert(Blob).values(self._row | state))
        if user_id := self._row["user_id"]:
            check_storage(session, user_id, self._quota)
        pending = memoryview(self._pending)
        for start in range(0, len(pending), CHUNK):
            content = bytes(pending[start : start + CHUNK])
            session.execute(
                insert(Chunk).values(blob_id=self._row["id"], position=self._chunks, content=content)
            )
            self._chunks += 1
        self._pending = bytearray()


def read_blob(database: Database, key: ProjectKey, owner_id: str) -> Iterator[bytes]:
    """The content of an item or the result of a task. Raises InvalidTag if it was altered or cut short."""
    decryptor = key.decryptor(owner_id)
    chunks = select(Chunk.content).join(Blob).where((Blob.item_id == owner_id) | (Blob.task_id == owner_id))
    count, position = BATCH // CHUNK, 0
    while True:
        with database.read() as session:
            wanted = Chunk.position.between(position, position + count - 1)
            batch = session.scalars(chunks.where(wanted).order_by(Chunk.position)).all()
        if not batch and not position:
            raise Problem(404, "This has been deleted.")
        yield from map(decryptor.update, batch)
        if len(batch) < count:
            yield decryptor.finalize()
            return
        position += count


def sweep_blobs(session: Session) -> None:
    session.execute(delete(Blob).where(_INCOMPLETE, Blob.touched_at < now() - ABANDONED_AFTER))
