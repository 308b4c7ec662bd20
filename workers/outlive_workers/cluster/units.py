"""`map` over Ray: each unit is a Ray task that holds one core."""

import pickle
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from outlive_workers.cluster.cache import Cache
from outlive_workers.cluster.jobs import JobError, Ticket, WorkerLostError, guarded
from outlive_workers.cluster.node import ray
from outlive_workers.cluster.parcels import Parcel, open_value, pack, seal_value

# Enough that no core waits for its next unit, and few enough that studies take turns.
_IN_FLIGHT_PER_CORE = 2

# A worker never learns that a map has ended, so each counts as at least this, and only the last few stay.
_LEAST_MAP_BYTES = 150 << 20

worker_cache = cache(Cache)


def _run_unit(ticket: Ticket, map_id: str, common: Parcel, unit: bytes) -> bytes:
    def work() -> Any:
        function, shared = worker_cache().get(
            map_id, max(common.size, _LEAST_MAP_BYTES), lambda: pickle.load(common.open(ticket.key))
        )
        return function(shared, open_value(ticket.key, unit))

    return seal_value(ticket.key, guarded(work, ticket.memory_limit))


def _stay(seconds: float) -> str:
    time.sleep(seconds)
    return str(ray.get_runtime_context().get_worker_id())


# Ray gives each process's copy of this a queue of its own, and lets some queues starve. So the dispatcher
# hands its copy to every coordinator, and all units wait in one line.
UNIT_TASK = ray.remote(num_cpus=1, max_retries=2)(_run_unit)
_stay_task = ray.remote(num_cpus=1)(_stay)


def cores() -> int:
    return int(ray.cluster_resources().get("CPU", 0))


def warm_cores(seconds: float) -> None:
    """Start a worker for every core, and wait until each has answered or the time is up."""
    seen: set[str] = set()
    deadline = time.monotonic() + seconds
    while len(seen) < (count := cores()) and (left := deadline - time.monotonic()) > 0:
        done, _ = ray.wait([_stay_task.remote(0.1) for _ in range(count)], num_returns=count, timeout=left)
        seen.update(ray.get(done))


def fan_out(
    unit_task: Any, ticket: Ticket, function: Callable[[Any, Any], Any], shared: Any, units: Sequence[Any]
) -> Iterator[tuple[int, Any]]:
    """Each unit's position and value, in the order in which they finish."""
    common = pack(ticket.key, lambda stream: pickle.dump((function, shared), stream, pickle.HIGHEST_PROTOCOL))
    map_id = uuid.uuid4().hex
    running: dict[Any, int] = {}
    sent, most, counted_at = 0, 0, 0.0
    try:
        while running or sent < len(units):
            if time.monotonic() - counted_at > 1:  # nodes come and go
                most, counted_at = _IN_FLIGHT_PER_CORE * max(cores(), 1), time.monotonic()
            while sent < len(units) and len(running) < most:
                unit = seal_value(ticket.key, units[sent])
                running[unit_task.remote(ticket, map_id, common, unit)] = sent
                sent += 1
            for reference in ray.wait(list(running), timeout=1)[0]:
                position = running.pop(reference)
                value = open_value(ticket.key, ray.get(reference))
                if isinstance(value, JobError):
                    raise value
                yield position, value
    except ray.exceptions.RayError as error:
        raise WorkerLostError from error
    finally:
        for reference in running:
            ray.cancel(reference)
