"""The dispatcher's side of Ray: a pool of warm coordinators, and one attempt at a job on one of them."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

from outlive_workers.cluster.coordinator import Coordinator
from outlive_workers.cluster.jobs import ArtifactLabel, Done, Job, Labels, Ticket, WorkerLostError
from outlive_workers.cluster.node import COORDINATOR, ray
from outlive_workers.cluster.parcels import new_key, open_value, pack, seal_value
from outlive_workers.cluster.units import UNIT_TASK, warm_cores

# Its second thread answers for progress while the first computes.
_Actor = ray.remote(num_cpus=0, resources={COORDINATOR: 1}, max_concurrency=2)(Coordinator)

# A job is looked at often when it is young, and less often as it ages.
_SHORTEST_TICK, _LONGEST_TICK = 0.1, 0.5
# Below this size it is quicker to send a cohort than to ask whether the worker has it.
_WORTH_ASKING = 256 << 10
# A coordinator takes seconds to start, so spare ones stay until the load has been lower for this long.
_SPARE_SECONDS = 120


@dataclass(frozen=True)
class Input:
    size: int
    is_cohort: bool
    read: Callable[[], Iterable[bytes]]


@dataclass(frozen=True)
class Output:
    headline: str
    result: BinaryIO
    artifacts: list[tuple[ArtifactLabel, BinaryIO]]


# Called while a job runs, with its progress and message if it has begun. It raises to stop the job.
Watcher = Callable[[tuple[float, str] | None], None]


class Pool:
    def __init__(self, memory_limit: int) -> None:
        self._memory_limit = memory_limit
        self._lock = threading.Lock()
        self._idle: list[Any] = []  # the last is the most recently used, and the likeliest to hold a cohort
        self._busy = 0
        self._all_wanted_at = 0.0

    def warm(self) -> None:
        """Start one coordinator for a study, one for quick tasks and a worker per core, and wait for them."""
        self.reserve(2)
        try:
            warm_cores(seconds=120)
            ray.get([actor.ready.remote() for actor in self._idle])
        except ray.exceptions.RayError as error:
            raise WorkerLostError(f"A worker could not start: {error}") from error

    def reserve(self, total: int) -> None:
        """Have at least this many coordinators, busy ones included, and in time let the others go."""
        with self._lock:
            spare = self._busy + len(self._idle) - total
            if spare <= 0:
                self._all_wanted_at = time.monotonic()
            elif time.monotonic() > self._all_wanted_at + _SPARE_SECONDS:
                del self._idle[:spare]
            while self._busy + len(self._idle) < total:
                self._idle.insert(0, _Actor.remote(UNIT_TASK))

    @contextmanager
    def run(self, job: Job, inputs: Mapping[str, Input], watch: Watcher) -> Iterator[Output]:
        """Raises JobError or WorkerLostError. The output can be read until the block ends."""
        ticket = Ticket(new_key(), self._memory_limit)
        with self._coordinator() as actor:
            wait = partial(_wait, actor, ticket, watch)
            large = {
                i: job.names[i] for i, item in inputs.items() if item.is_cohort and item.size > _WORTH_ASKING
            }
            held = wait(actor.hold.remote(ticket, seal_value(ticket.key, large))) if large else []
            parcels = {
                item_id: pack(ticket.key, partial(_copy, item.read()))
                for item_id, item in inputs.items()
                if item_id not in held
            }
            failure = wait(actor.run.remote(ticket, seal_value(ticket.key, job), parcels))
            del parcels
            done = failure or wait(actor.deliver.remote(ticket))
            if isinstance(done, Done):
                labels: Labels = open_value(ticket.key, done.labels)
                streams = [parcel.open(ticket.key) for parcel in done.artifacts]
                artifacts = list(zip(labels.artifacts, streams, strict=True))
                yield Output(labels.headline, done.result.open(ticket.key), artifacts)
                return
        raise open_value(ticket.key, done)

    @contextmanager
    def _coordinator(self) -> Iterator[Any]:
        with self._lock:
            actor = self._idle.pop() if self._idle else _Actor.remote(UNIT_TASK)
            self._busy += 1
        try:
            yield actor
        except BaseException as error:
            # Ray also kills the workers that run this coordinator's units, so those need replacing too.
            ray.kill(actor)
            threading.Thread(target=_rewarm, daemon=True).start()
            if isinstance(error, ray.exceptions.RayError):
                raise WorkerLostError from error
            raise
        else:
            with self._lock:
                self._idle.append(actor)
        finally:
            with self._lock:
                self._busy -= 1


def _rewarm() -> None:
    with suppress(ray.exceptions.RayError):
        warm_cores(seconds=10)


def _copy(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    stream.writelines(pieces)


def _wait(actor: Any, ticket: Ticket, watch: Watcher, answer: Any) -> Any:
    asked, tick = None, _SHORTEST_TICK
    while not ray.wait([answer], timeout=tick)[0]:
        tick = min(tick * 1.1, _LONGEST_TICK)
        # Never block on the progress: a worker deep in a library may not answer for a while.
        if asked is None:
            asked = actor.progress.remote(ticket)
            watch(None)
        elif ray.wait([asked], timeout=0)[0]:
            watch(open_value(ticket.key, ray.get(asked)))
            asked = None
        else:
            watch(None)
    return ray.get(answer)


def nodes() -> list[tuple[str, int]]:
    """The address and cores of each living node."""
    alive = [node for node in ray.nodes() if node["Alive"]]
    return [(node["NodeManagerAddress"], int(node["Resources"].get("CPU", 0))) for node in alive]
