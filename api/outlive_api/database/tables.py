"""The schema. A column of bytes is ciphertext, under its project's key unless it says otherwise."""

import secrets
from datetime import UTC, datetime
from typing import Annotated, Any

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    ForeignKey,
    Index,
    MetaData,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def new_id() -> str:
    return secrets.token_hex(12)


def now() -> datetime:
    return datetime.now(UTC)


class UtcTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so both databases store UTC without one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    type_annotation_map = {datetime: UtcTime, int: BigInteger}
    # Alembic can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )


def _part_of(table: str, **options: Any) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


Id = Annotated[str, mapped_column(primary_key=True, default=new_id)]
Created = Annotated[datetime, mapped_column(default=now)]


class Installation(Base):
    """One row, which tells whether a master key is the right one."""

    __tablename__ = "installation"
    id: Mapped[Id]
    key_check: Mapped[bytes]  # under the master key


class User(Base):
    __tablename__ = "users"
    id: Mapped[Id]
    email: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    is_admin: Mapped[bool]
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]


class Token(Base):
    """A browser's session or a program's bearer token."""

    __tablename__ = "tokens"
    id: Mapped[Id]
    user_id: Mapped[str] = _part_of("users", index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    is_session: Mapped[bool]
    from_password: Mapped[bool]
    name: Mapped[str]
    project_id: Mapped[str | None] = _part_of("projects", index=True)
    expires_at: Mapped[datetime | None]
    created_at: Mapped[Created]


class Ticket(Base):
    """A one-time code for an email address: an invitation, or a password reset if it has an account."""

    __tablename__ = "tickets"
    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)
    email: Mapped[str]
    user_id: Mapped[str | None] = _part_of("users")
    # It lapses when its issuer loses the right to issue it.
    issued_by: Mapped[str | None] = _part_of("users")
    # The project that an invited user joins.
    project_id: Mapped[str | None] = _part_of("projects")
    role: Mapped[str | None]
    expires_at: Mapped[datetime]
    created_at: Mapped[Created]


class SignInAttempt(Base):
    __tablename__ = "sign_in_attempts"
    id: Mapped[Id]
    email_digest: Mapped[str] = mapped_column(index=True)
    address: Mapped[str] = mapped_column(index=True)
    created_at: Mapped[Created]


class Project(Base):
    __tablename__ = "projects"
    id: Mapped[Id]
    wrapped_key: Mapped[bytes]  # under the master key
    name: Mapped[bytes]
    created_at: Mapped[Created]


class Member(Base):
    __tablename__ = "members"
    project_id: Mapped[str] = _part_of("projects", primary_key=True)
    user_id: Mapped[str] = _part_of("users", primary_key=True, index=True)
    role: Mapped[str]
    created_at: Mapped[Created]


class Task(Base):
    __tablename__ = "tasks"
    __table_args__ = (
        UniqueConstraint("project_id", "user_id", "idempotency_key"),
        Index(None, "project_id", "created_at"),
    )
    id: Mapped[Id]
    project_id: Mapped[str] = _part_of("projects")
    user_id: Mapped[str] = _part_of("users", index=True)
    analysis: Mapped[str]
    name: Mapped[bytes]
    params: Mapped[bytes]
    quick: Mapped[bool]
    listed: Mapped[bool]
    # A proposal, export or view: removed after a while, with whatever it made.
    temporary: Mapped[bool]
    idempotency_key: Mapped[str | None]  # a digest
    status: Mapped[str] = mapped_column(default="queued", index=True)
    # Rises with every claim. Only its holder may write the outcome.
    attempt: Mapped[int] = mapped_column(default=0)
    crashes: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[datetime | None]
    progress: Mapped[float] = mapped_column(default=0.0)
    # The step while it runs; then its headline, or its error.
    message: Mapped[bytes | None]
    # Whether it failed through no fault of the request.
    our_fault: Mapped[bool] = mapped_column(default=False)
    styles: Mapped[bytes | None]
    created_at: Mapped[Created]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class TaskInput(Base):
    """Something that a task refers to. The task waits until `after` has ended."""

    __tablename__ = "task_inputs"
    task_id: Mapped[str] = _part_of("tasks", primary_key=True)
    input_id: Mapped[str] = mapped_column(primary_key=True, index=True)
    kind: Mapped[str]
    after: Mapped[str | None] = mapped_column(ForeignKey("tasks.id", ondelete="SET NULL"), index=True)


class Item(Base):
    """A file, cohort or model. One that a task has yet to make has no card and no blob."""

    __tablename__ = "items"
    __table_args__ = (Index(None, "project_id", "kind", "created_at"),)
    id: Mapped[Id]
    project_id: Mapped[str] = _part_of("projects")
    kind: Mapped[str]
    name: Mapped[bytes]
    card: Mapped[bytes | None]
    size: Mapped[int] = mapped_column(default=0)
    task_id: Mapped[str | None] = mapped_column(ForeignKey("tasks.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[Created]


class Blob(Base):
    """The content of an item, or a task's result. Until it has one of those it is incomplete, and unseen."""

    __tablename__ = "blobs"
    id: Mapped[Id]
    project_id: Mapped[str] = _part_of("projects", index=True)
    user_id: Mapped[str | None] = _part_of("users", index=True)  # whose quota it uses
    item_id: Mapped[str | None] = _part_of("items", unique=True)
    task_id: Mapped[str | None] = _part_of("tasks", unique=True)
    size: Mapped[int]
    touched_at: Mapped[datetime]


class Chunk(Base):
    __tablename__ = "chunks"
    blob_id: Mapped[str] = _part_of("blobs", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Event(Base):
    """An entry of the audit log."""

    __tablename__ = "events"
    id: Mapped[Id]
    user_id: Mapped[str | None] = _part_of("users", index=True)
    project_id: Mapped[str | None] = _part_of("projects", index=True)
    action: Mapped[str]
    target: Mapped[str]  # an id or an email address
    detail: Mapped[bytes | None]
    address: Mapped[str]
    created_at: Mapped[Created] = mapped_column(index=True)


class DispatcherBeat(Base):
    """A living dispatcher's sign of life, with the address and cores of each of its nodes."""

    __tablename__ = "dispatchers"
    id: Mapped[Id]
    nodes: Mapped[list[Any]] = mapped_column(JSON)
    alive_until: Mapped[datetime]
