"""One clinical variable."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.wording import listed


def level_key(level: object) -> float | str:
    """What two codes must share to be the same: 1, "1" and 1.0 do, and so do "Dead" and "dead "."""
    text = str(level).strip().casefold()
    try:
        value = float(text)
    except ValueError:
        return text
    return value if math.isfinite(value) and "_" not in text else text


@dataclass(frozen=True)
class Column:
    """Numbers or, with `levels`, positions in that tuple. NaN is a missing value in both."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None
    # How the file wrote each number of a column with few distinct ones, in case it is used as categories.
    spellings: Mapping[float, str] = field(default_factory=dict)

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values)

    def take(self, rows: Ints | Bools) -> Column:
        return replace(self, values=self.values[rows])

    def factor(self) -> tuple[Ints, tuple[str, ...]]:
        """Each row's category (-1 if missing) and the categories that occur, in order. Numbers ascend."""
        present = ~self.missing
        codes = np.full(len(self.values), -1)
        distinct = np.unique(self.values[present])
        codes[present] = np.searchsorted(distinct, self.values[present])
        return codes, tuple(self.spell(value) for value in distinct.tolist())

    def spell(self, value: float) -> str:
        """One of this column's values as the file wrote it."""
        if self.levels is not None:
            return self.levels[int(value)]
        return self.spellings.get(value) or f"{value:.15g}"

    def values_of(self, levels: Iterable[object]) -> list[float]:
        """The entries of `values` that stand for these categories or numbers, each of which must occur."""
        distinct = np.unique(self.values[~self.missing]).tolist()
        exact: dict[object, float] = {self.spell(value): value for value in distinct}
        alike: dict[float | str, list[float]] = {}
        for text, value in exact.items():
            alike.setdefault(level_key(text), []).append(value)
        values = []
        for level in levels:
            found = [exact[level]] if level in exact else alike.get(level_key(level))
            if not found:
                known = listed(list(exact), 10)
                raise InputError(f'The column "{self.name}" has no value "{level}". It has {known}.')
            values += found
        return values

    def matches(self, level: object) -> Bools:
        """The rows that hold this category or number, which must occur."""
        return np.isin(self.values, self.values_of([level]))

    def numbers(self) -> Floats:
        if self.levels is not None:
            raise InputError(
                f'"{self.name}" holds categories ({listed(self.levels)}), and numbers are needed here.'
            )
        return self.values
