"""Claims tasks while there is room, renews their leases, and stops those that are no longer wanted."""

import logging
import threading
import time
from datetime import timedelta

from sqlalchemy import delete, func, or_, select, update
from sqlalchemy.orm import Session

from outlive_api.accounts.service import sweep_accounts
from outlive_api.database.connection import DATABASE_ERRORS
from outlive_api.database.signals import QUEUE
from outlive_api.database.tables import DispatcherBeat, Task, new_id, now
from outlive_api.monitoring import CORES, TASKS
from outlive_api.service import Service
from outlive_api.tasks import queue
from outlive_api.tasks.attempt import Attempt
from outlive_api.vault.blobs import sweep_blobs
from outlive_workers.cluster.pool import Pool, nodes

log = logging.getLogger("outlive.tasks")

# A quick task that has run this long gives up its place, and another worker is started for those behind it.
SLOW_AFTER = 0.7
MOST_QUICK = 7
SWEEP_SECONDS = 300


class Dispatcher:
    """Needs a connected Ray."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._pool = Pool(service.settings.task_memory)
        self._id = new_id()
        self._attempts: dict[threading.Thread, Attempt] = {}
        self._wake = threading.Event()
        self._closing = False
        self._next_beat = self._next_sweep = 0.0

    def close(self) -> None:
        """Makes `run` put its tasks back in the queue and return."""
        self._closing = True
        self._wake.set()

    def run(self) -> None:
        self._pool.warm()
        try:
            with self._service.signals.listen(QUEUE, self._wake.set):
                while not self._closing:
                    self._wake.clear()
                    try:
                        self._step()
                    except DATABASE_ERRORS as error:
                        log.error("The dispatcher cannot use the database: %s", type(error).__name__)
                        time.sleep(1)
                    # All else is announced by a signal, but not that a quick task has become slow.
                    any_quick = any(attempt.task.quick for attempt in self._attempts.copy().values())
                    self._wake.wait(0.25 if any_quick else 1)
        finally:
            for attempt in self._attempts.copy().values():
                attempt.stop.set()
            for thread in self._attempts.copy():
                thread.join(5)
        with self._service.database.write() as session:
            session.execute(delete(DispatcherBeat).where(DispatcherBeat.id == self._id))

    def _step(self) -> None:
        database = self._service.database
        if time.monotonic() >= self._next_beat:
            compute = nodes()
            with database.write() as session:
                self._beat(session, compute)
            self._next_beat = time.monotonic() + self._service.settings.lease_seconds / 5
        running = list(self._attempts.copy().values())
        with database.read() as session:
            unfinished = select(Task.id, Task.attempt).where(Task.status == "running")
            held = set(session.execute(unfinished).all())
            lanes = session.scalars(select(Task.quick).where(Task.status == "queued").distinct()).all()
        for attempt in running:
            if (attempt.task.id, attempt.task.attempt) not in held:
                attempt.stop.set()
        quick = [attempt for attempt in running if attempt.task.quick]
        studies, slow = len(running) - len(quick), sum(attempt.seconds > SLOW_AFTER for attempt in quick)
        self._pool.reserve(max(2, studies + slow + 1))
        if True in lanes and len(quick) == slow < MOST_QUICK:
            self._start(quick=True)
        if False in lanes and studies < self._service.settings.max_studies:
            self._start(quick=False)

    def _start(self, *, quick: bool) -> None:
        with self._service.database.write() as session:
            task = queue.claim(self._service, session, quick=quick)
        if task:
            thread = threading.Thread(target=self._work, daemon=True)
            self._attempts[thread] = Attempt(self._service, self._pool, task)
            thread.start()
            self._wake.set()  # there may be room for another

    def _work(self) -> None:
        try:
            self._attempts[threading.current_thread()].run()
        finally:
            del self._attempts[threading.current_thread()]
            self._wake.set()

    def _beat(self, session: Session, compute: list[tuple[str, int]]) -> None:
        until = now() + timedelta(seconds=self._service.settings.lease_seconds)
        session.merge(DispatcherBeat(id=self._id, nodes=[list(node) for node in compute], alive_until=until))
        mine = [attempt.task for attempt in self._attempts.copy().values()]
        if mine:
            session.execute(update(Task).where(or_(*map(queue.still_held, mine))).values(lease_until=until))
        queue.recover_lost(self._service, session, [task.id for task in mine])
        CORES.set(sum(cores for _, cores in compute))
        for status in queue.UNFINISHED:
            TASKS.labels(status).set(
                session.execute(select(func.count()).where(Task.status == status)).scalar_one()
            )
        if time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + SWEEP_SECONDS
            session.execute(delete(DispatcherBeat).where(DispatcherBeat.alive_until < now()))
            queue.sweep_tasks(session)
            sweep_blobs(session)
            sweep_accounts(session)
