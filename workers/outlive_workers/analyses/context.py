"""What an analysis may ask of the world while it runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.stored import read_cohort
from outlive_workers.result import Result
from outlive_workers.storage import Source

Shared = TypeVar("Shared")
Unit = TypeVar("Unit")
Value = TypeVar("Value")


class Context:
    """Runs everything in a plain loop. The service's subclass puts Ray and a cache behind it."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources

    def source(self, item_id: str) -> Source:
        """The name and bytes behind a reference in the parameters."""
        return self._sources[item_id]

    def load(self, item_id: str, parse: Callable[[Source], Value]) -> Value:
        """Parse something stored. The worker may keep the value for later tasks, so never change it."""
        return parse(self.source(item_id))

    def cohort(self, cohort_id: str) -> Cohort:
        return self.load(cohort_id, _parse_cohort)

    def result(self, task_id: str) -> Result:
        return Result.from_bytes(self.source(task_id).open().read())

    def progress(self, fraction: float, message: str = "") -> None:
        """Tell the user how far the task is, from 0 to 1."""

    def map(
        self,
        function: Callable[[Shared, Unit], Value],
        shared: Shared,
        units: Sequence[Unit],
        message: str = "",
        span: tuple[float, float] = (0.0, 1.0),
    ) -> list[Value]:
        """`function(shared, unit)` for each unit, in order, while the progress moves across `span`.

        All long work goes through here: only mapped functions hold a core. The function stands at the top
        of a module and never maps. `shared` reaches each worker once and is read-only. A unit costs a few
        milliseconds to send, so batch smaller ones.
        """
        return [function(shared, unit) for unit in units]


def _parse_cohort(source: Source) -> Cohort:
    return read_cohort(source.name, source.open())
