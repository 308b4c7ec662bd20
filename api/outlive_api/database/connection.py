"""Transactions. Each opens and closes within one thread, so none waits for a thread while it holds a lock."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, create_engine, event, exc, make_url
from sqlalchemy.orm import Session

# The second is raised when no connection of the pool comes free in time.
DATABASE_ERRORS = (exc.DBAPIError, exc.TimeoutError)


class Database:
    def __init__(self, url: str) -> None:
        parsed = make_url(url)
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        self.path = Path(parsed.database or "") if self.is_sqlite else None
        # SQLite's own waiting for the write lock sleeps and polls; threads queue here instead.
        self._write_turn: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()
        options: dict[str, Any] = {"hide_parameters": True, "pool_size": 10, "max_overflow": 20}
        if self.is_sqlite:
            self.engine = create_engine(parsed, connect_args={"timeout": 60}, **options)
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        else:
            parsed = parsed.set(drivername="postgresql+psycopg")
            self.engine = create_engine(
                parsed, pool_pre_ping=True, connect_args={"connect_timeout": 10}, **options
            )
        self.writer = self.engine.execution_options(writes=True)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commits at the end of the block. Never nest two."""
        with self._write_turn, Session(self.writer, expire_on_commit=False) as session, session.begin():
            yield session


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None  # we say BEGIN ourselves
    # secure_delete overwrites a deleted project's key, without which its freed pages are noise.
    for pragma in (
        "journal_mode=WAL",
        "foreign_keys=ON",
        "secure_delete=FAST",
        "journal_size_limit=67108864",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads first and then writes fails at once if another has written meanwhile.
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN"
    )
