"""The three kinds of outcome, as complete plain arrays."""

from dataclasses import dataclass

from outlive_workers.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Survival:
    """A row is at risk at t if start < t <= time; without `start`, from time 0 inclusive."""

    time: Floats
    event: Bools
    start: Floats | None = None
    # The rows that ended in a competing event; None if the endpoint has none.
    competing: Bools | None = None

    def __len__(self) -> int:
        return len(self.time)

    def take(self, rows: Ints | Bools) -> Survival:
        start = None if self.start is None else self.start[rows]
        competing = None if self.competing is None else self.competing[rows]
        return Survival(self.time[rows], self.event[rows], start, competing)


@dataclass(frozen=True)
class Classes:
    target: Bools
    names: tuple[str, str]  # control, then target
    # For sentences, where the names are bare codes such as 0 and 1.
    labels: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.target)

    def take(self, rows: Ints | Bools) -> Classes:
        return Classes(self.target[rows], self.names, self.labels)

    @property
    def worded(self) -> tuple[str, ...]:
        return self.labels or self.names


@dataclass(frozen=True)
class Numbers:
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints | Bools) -> Numbers:
        return Numbers(self.values[rows])


Outcome = Survival | Classes | Numbers
