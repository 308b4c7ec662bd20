"""`map` over Ray: units go in batches, each a Ray task that holds one core for a turn."""

import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from outlive_workers.cluster.cache import Cache
from outlive_workers.cluster.jobs import JobError, Ticket, WorkerLostError, guarded
from outlive_workers.cluster.node import ray
from outlive_workers.cluster.parcels import Parcel, open_value, pack, seal_value

# Enough that no core waits for its next batch, and few enough that studies take turns.
_IN_FLIGHT_PER_CORE = 2
# A worker goes on with its batch this long, which makes the cost of a Ray task negligible.
_TURN_SECONDS = 1.0
_LARGEST_BATCH = 64

# A worker never learns that a map has ended, so each counts as at least this, and only the last few stay.
_LEAST_MAP_BYTES = 150 << 20

worker_cache = cache(Cache)


def _run_units(ticket: Ticket, map_id: str, common: Parcel, batch: bytes) -> bytes:
    """The values of as many of the batch's first units as fit in one turn."""

    def work() -> list[Any]:
        function, shared = worker_cache().get(
            map_id, max(common.size, _LEAST_MAP_BYTES), lambda: pickle.load(common.open(ticket.key))
        )
        values, deadline = [], time.monotonic() + _TURN_SECONDS
        for unit in open_value(ticket.key, batch):
            values.append(function(shared, unit))
            if time.monotonic() > deadline:
                break
        return values

    return seal_value(ticket.key, guarded(work, ticket.memory_limit))


def _stay(seconds: float) -> str:
    time.sleep(seconds)
    return str(ray.get_runtime_context().get_worker_id())


# Ray gives each process's copy of this a queue of its own, and lets some queues starve. So the dispatcher
# hands its copy to every coordinator, and all units wait in one line.
UNIT_TASK = ray.remote(num_cpus=1, max_retries=2)(_run_units)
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
    waiting = deque(range(len(units)))
    running: dict[Any, list[int]] = {}
    most, recount_at = 0, 0.0
    try:
        while running or waiting:
            if time.monotonic() > recount_at:  # nodes come and go
                most, recount_at = _IN_FLIGHT_PER_CORE * max(cores(), 1), time.monotonic() + 5
            while waiting and len(running) < most:
                # Batches shrink towards the end, so that the cores finish together.
                size = min(max(len(waiting) // (2 * most), 1), _LARGEST_BATCH)
                positions = [waiting.popleft() for _ in range(size)]
                batch = seal_value(ticket.key, [units[position] for position in positions])
                running[unit_task.remote(ticket, map_id, common, batch)] = positions
            for reference in ray.wait(list(running), timeout=5)[0]:
                positions = running.pop(reference)
                values = open_value(ticket.key, ray.get(reference))
                if isinstance(values, JobError):
                    raise values
                waiting.extendleft(reversed(positions[len(values) :]))
                yield from zip(positions, values, strict=False)
    except ray.exceptions.RayError as error:
        raise WorkerLostError from error
    finally:
        for reference in running:
            ray.cancel(reference)
