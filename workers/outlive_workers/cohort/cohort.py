"""Patients, their clinical columns, their endpoints and an optional gene matrix. A cohort never changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Literal

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.result import Note
from outlive_workers.wording import listed

TimeUnit = Literal["days", "weeks", "months", "years"]
Organism = Literal["human", "mouse", "rat"]

DAYS_IN: dict[TimeUnit, float] = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}


def time_factor(source: TimeUnit, target: TimeUnit) -> float:
    """Multiplies a time in one unit into the other."""
    return DAYS_IN[source] / DAYS_IN[target]


@dataclass(frozen=True)
class Endpoint:
    """`status` is 0 for censored, 1 for the event and 2, 3, ... for `competing` events. NaN is missing."""

    name: str
    time: Floats
    status: Floats
    start: Floats | None = None
    unit: TimeUnit | None = None
    competing: tuple[str, ...] = ()
    # The clinical columns that it was made from. They must never serve as its predictors.
    sources: tuple[str, ...] = ()

    def take(self, rows: Ints | Bools) -> Endpoint:
        start = None if self.start is None else self.start[rows]
        return replace(self, time=self.time[rows], status=self.status[rows], start=start)


@dataclass(frozen=True)
class Expression:
    """Rows of the cohort x genes, C-contiguous. NaN is missing, and a patient with no array has only NaN."""

    genes: tuple[str, ...]  # may repeat
    values: Floats
    # Per gene: a description, an Entrez id, the probe that it came from.
    annotations: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Affymetrix present calls, shaped like `values`.
    present: Bools | None = None

    def without_array(self) -> Bools:
        empty: Bools = np.asarray(np.isnan(self.values[:, :16]).all(axis=1))
        for row in np.flatnonzero(empty):
            empty[row] = np.isnan(self.values[row]).all()
        return empty

    def take(self, rows: Ints | Bools) -> Expression:
        present = None if self.present is None else self.present[rows]
        return replace(self, values=self.values[rows], present=present)


@dataclass(frozen=True)
class Cohort:
    name: str
    ids: tuple[str, ...]  # one per row; they repeat with (start, stop] rows
    columns: Mapping[str, Column]
    endpoints: tuple[Endpoint, ...] = ()
    expression: Expression | None = None
    organism: Organism = "human"
    sampled_by_outcome: bool = False
    # All that the import and later steps left out or changed.
    notes: tuple[Note, ...] = ()
    # The steps that made it from the imported cohort, as JSON, so that a model can repeat them.
    history: tuple[Mapping[str, Any], ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def patients(self) -> Ints:
        """A number per row, from 0 in order of appearance, shared by the rows of one patient."""
        numbers: dict[str, int] = {}
        return np.fromiter((numbers.setdefault(name, len(numbers)) for name in self.ids), np.int64, len(self))

    @cached_property
    def id_column(self) -> str | None:
        """The clinical column that repeats the ids, if there is one."""
        for name, column in self.columns.items():
            pairs = zip(column.values, self.ids, strict=True)
            if column.levels and all(
                value == value and column.spell(value) == known for value, known in pairs
            ):
                return name
        return None

    def take(self, rows: Ints | Bools) -> Cohort:
        return replace(
            self,
            ids=tuple(np.array(self.ids, dtype=object)[rows]),
            columns={name: column.take(rows) for name, column in self.columns.items()},
            endpoints=tuple(endpoint.take(rows) for endpoint in self.endpoints),
            expression=None if self.expression is None else self.expression.take(rows),
        )

    def endpoint(self, name: str | None = None) -> Endpoint:
        """The endpoint of this name, or the first."""
        if not self.endpoints:
            raise InputError(f'The cohort "{self.name}" has no endpoint. Make one with a time and an event.')
        for endpoint in self.endpoints:
            if name is None or endpoint.name == name:
                return endpoint
        known = listed([endpoint.name for endpoint in self.endpoints])
        raise InputError(f'The cohort "{self.name}" has no endpoint "{name}". It has {known}.')

    def matrix(self) -> Expression:
        if self.expression is None:
            raise InputError(f'The cohort "{self.name}" has no expression matrix, and this needs one.')
        return self.expression

    def array_rows(self) -> Ints:
        """The first row of each patient who has expression data."""
        rows = np.flatnonzero(~self.matrix().without_array())
        return np.sort(rows[np.unique(self.patients[rows], return_index=True)[1]])

    def variable(self, name: str) -> Column:
        """The clinical column of this name, or else the gene."""
        if name in self.columns:
            return self.columns[name]
        genes = self.expression.genes if self.expression else ()
        if (copies := genes.count(name)) > 1:
            raise InputError(
                f'{copies} rows of the matrix are named "{name}". Collapse repeated genes first.'
            )
        if not copies:
            hint = _suggestion(name, [*self.columns, *genes])
            raise InputError(f'The cohort "{self.name}" has no column or gene named "{name}".{hint}')
        return Column(name, self.matrix().values[:, genes.index(name)].copy())


def _suggestion(name: str, known: Iterable[str]) -> str:
    folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold()[:100], folded, n=1)
    return f' Did you mean "{folded[close[0]]}"?' if close else ""
