"""Wakes whoever waits for a change: at once within the process, and through NOTIFY across processes.

A signal only saves time. Every waiter also looks for itself now and then, so a lost one does no harm.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psycopg
from sqlalchemy import event, func, select
from sqlalchemy.orm import Session

from outlive_api.database.connection import Database

# The topic of the dispatcher. Any other is the id of a task.
QUEUE = "queue"
_CHANNEL = "outlive"


class Signals:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._listeners: dict[object, tuple[str, Callable[[], object]]] = {}
        self._relaying = threading.Lock()

    def send(self, session: Session, *topics: str) -> None:
        """Takes effect when the session commits."""
        for topic in topics:
            if self._database.is_sqlite:
                event.listen(session, "after_commit", lambda _, topic=topic: self._deliver(topic))
            else:
                session.execute(select(func.pg_notify(_CHANNEL, topic)))

    @contextmanager
    def listen(self, topic: str, wake: Callable[[], object]) -> Iterator[None]:
        if not self._database.is_sqlite and self._relaying.acquire(blocking=False):
            threading.Thread(target=self._relay, daemon=True).start()
        self._listeners[handle := object()] = (topic, wake)
        try:
            yield
        finally:
            del self._listeners[handle]

    def _deliver(self, topic: str) -> None:
        for wanted, wake in self._listeners.copy().values():
            if wanted == topic:
                wake()

    def _relay(self) -> None:
        url = self._database.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        while True:
            with suppress(psycopg.OperationalError), psycopg.connect(url, autocommit=True) as connection:
                connection.execute(f"LISTEN {_CHANNEL}")
                for notice in connection.notifies():
                    self._deliver(notice.payload)
            time.sleep(1)
