"""The warm worker that runs an analysis's `run`. It holds no core, and only it maps."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.registry import ANALYSES
from outlive_workers.cluster.jobs import ArtifactLabel, Done, Job, JobError, Labels, Ticket, guarded
from outlive_workers.cluster.parcels import Parcel, open_value, pack, seal_value
from outlive_workers.cluster.units import fan_out, worker_cache
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.result import Result
from outlive_workers.storage import Artifact, Document, Source

# For this long a quick analysis runs its units itself, so that it does not wait for a busy core.
QUICK_SECONDS = 1.5


class RayContext(Context):
    def __init__(
        self, ticket: Ticket, job: Job, inputs: dict[str, Parcel], held: dict[str, Cohort], unit_task: Any
    ) -> None:
        sources = {
            item_id: Source(job.names[item_id], parcel.size, partial(parcel.open, ticket.key))
            for item_id, parcel in inputs.items()
        }
        super().__init__(sources, job.records)
        self._fan_out = partial(fan_out, unit_task, ticket)
        self._held = held
        self._local_until = time.monotonic() + QUICK_SECONDS * ANALYSES[job.analysis].quick
        self.state = (0.0, "")

    def load[Value](self, item_id: str, parse: Callable[[Source], Value]) -> Value:
        source = self.source(item_id)
        return worker_cache().get((item_id, source.name, parse), source.size, lambda: parse(source))

    def cohort(self, cohort_id: str) -> Cohort:
        if cohort_id not in self._held:
            source = self.source(cohort_id)
            read = partial(super().cohort, cohort_id)
            self._held[cohort_id] = worker_cache().get((cohort_id, source.name), source.size, read)
        return self._held[cohort_id]

    def progress(self, fraction: float, message: str = "") -> None:
        self.state = (min(max(fraction, self.state[0]), 1.0), message)

    def map[Shared, Unit, Value](
        self,
        function: Callable[[Shared, Unit], Value],
        shared: Shared,
        units: Sequence[Unit],
        message: str = "",
        span: tuple[float, float] = (0.0, 1.0),
    ) -> list[Value]:
        values: dict[int, Value] = {}
        self.progress(span[0], message)
        while len(values) < len(units) and time.monotonic() < self._local_until:
            values[len(values)] = function(shared, units[len(values)])
        if (local := len(values)) < len(units):
            for position, value in self._fan_out(function, shared, units[local:]):
                values[local + position] = value
                share = len(values) / len(units)
                self.progress(span[0] + share * (span[1] - span[0]), message)
        return [values[position] for position in range(len(units))]


class Coordinator:
    def __init__(self, unit_task: Any) -> None:
        self._unit_task = unit_task
        self._held: dict[str, Cohort] = {}
        self._context: RayContext | None = None
        self._result: Result | None = None

    def ready(self) -> None:
        """Answers once the worker has started."""

    def hold(self, ticket: Ticket, names: bytes) -> list[str]:
        """Keep the cached ones of these cohorts for the next job, which then need not bring them."""
        wanted: dict[str, str] = open_value(ticket.key, names)
        found = {cohort_id: worker_cache().peek((cohort_id, name)) for cohort_id, name in wanted.items()}
        self._held = {cohort_id: cohort for cohort_id, cohort in found.items() if cohort is not None}
        return list(self._held)

    def progress(self, ticket: Ticket) -> bytes:
        context = self._context
        return seal_value(ticket.key, context.state if context else None)

    def run(self, ticket: Ticket, sealed_job: bytes, inputs: dict[str, Parcel]) -> bytes | None:
        """Compute the result and keep it for `deliver`, or return the sealed JobError."""
        job: Job = open_value(ticket.key, sealed_job)
        self._context = RayContext(ticket, job, inputs, self._held, self._unit_task)
        try:
            outcome = guarded(partial(_execute, job, self._context), ticket.memory_limit)
        finally:
            self._context, self._held = None, {}
        if isinstance(outcome, JobError):
            return seal_value(ticket.key, outcome)
        self._result = outcome
        return None

    def deliver(self, ticket: Ticket) -> Done | bytes:
        """A call of its own, so that the inputs leave the object store before the output enters it."""
        result, self._result = self._result, None
        assert result is not None
        outcome = guarded(partial(_pack_result, ticket.key, result), ticket.memory_limit)
        return seal_value(ticket.key, outcome) if isinstance(outcome, JobError) else outcome


def _execute(job: Job, context: Context) -> Result:
    analysis = ANALYSES[job.analysis]
    result = analysis.execute(analysis.params.model_validate(job.params), context)
    result.artifacts += [Document(file_id, content, "parsed") for file_id, content in context.parsed.items()]
    return result


def _pack_result(key: bytes, result: Result) -> Done:
    artifacts: list[Artifact] = result.artifacts
    labels = [ArtifactLabel(artifact.kind, artifact.name, artifact.card()) for artifact in artifacts]
    return Done(
        labels=seal_value(key, Labels(result.headline, labels)),
        result=pack(key, lambda stream: stream.write(result.to_bytes())),
        artifacts=[pack(key, artifact.write) for artifact in artifacts],
    )
