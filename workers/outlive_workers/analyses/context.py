"""What an analysis may ask of the world while it runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from outlive_workers.arrays import Plain
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.stored import read_cohort
from outlive_workers.figures.style import FigureStyle
from outlive_workers.result import Result
from outlive_workers.storage import Source


class TaskRecord(Plain):
    """What only the service knows about an earlier task."""

    name: str = ""
    # The saved FigureStyle of each figure that has one.
    styles: dict[str, dict[str, Any]] = {}
    # For each cohort that the task used, by id: how many models have been validated on it in this project.
    models_tried: dict[str, int] = {}
    # The name of each cohort that the task used, by id.
    cohort_names: dict[str, str] = {}

    def style(self, figure: str) -> FigureStyle:
        return FigureStyle.model_validate(self.styles.get(figure, {}))


class Context:
    """Runs everything in a plain loop. The service's subclass puts Ray and a cache behind it."""

    def __init__(
        self, sources: Mapping[str, Source], records: Mapping[str, TaskRecord] | None = None
    ) -> None:
        self._sources = sources
        self._records = records or {}
        # A form of an upload that is quicker to read, by its id. Later tasks get it in the upload's place.
        self.parsed: dict[str, bytes] = {}

    def source(self, item_id: str) -> Source:
        """The name and bytes behind a reference in the parameters."""
        return self._sources[item_id]

    def load[Value](self, item_id: str, parse: Callable[[Source], Value]) -> Value:
        """Parse something stored. The worker may keep the value for later tasks, so never change it."""
        return parse(self.source(item_id))

    def cohort(self, cohort_id: str) -> Cohort:
        source = self.source(cohort_id)
        return read_cohort(source.name, source.open())

    def result(self, task_id: str) -> Result:
        return Result.from_bytes(self.source(task_id).open().read())

    def record(self, task_id: str) -> TaskRecord:
        return self._records.get(task_id, TaskRecord())

    def progress(self, fraction: float, message: str = "") -> None:
        """Tell the user how far the task is, from 0 to 1."""

    def map[Shared, Unit, Value](
        self,
        function: Callable[[Shared, Unit], Value],
        shared: Shared,
        units: Sequence[Unit],
        message: str = "",
        span: tuple[float, float] = (0.0, 1.0),
    ) -> list[Value]:
        """`function(shared, unit)` for each unit, in order, while the progress moves across `span`.

        All long work goes through here: only mapped functions hold a core. The function stands at the top
        of a module and never maps. `shared` reaches each worker once and is read-only.
        """
        return [function(shared, unit) for unit in units]
