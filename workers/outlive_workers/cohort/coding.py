"""Turns clinical variables into the numeric columns of a model, the same way for new patients."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import accumulate, pairwise, product

import numpy as np

from outlive_workers.arrays import Floats, Plain
from outlive_workers.cohort.column import Column, level_key

MOST_TERMS = 200


class Variable(Plain):
    """A number with its training range, or a factor whose first level is the reference."""

    name: str
    levels: list[str] | None = None
    limits: tuple[float, float] | None = None

    @classmethod
    def learn(cls, column: Column) -> Variable:
        if column.levels is not None:
            return cls(name=column.name, levels=list(column.factor()[1]))
        return cls(name=column.name, limits=(np.nanmin(column.values), np.nanmax(column.values)))

    def codes(self, column: Column) -> Floats:
        """A factor's position in the training levels, per row; NaN for a missing or unseen level."""
        levels = self.levels or []
        by_value = {level_key(level): k for k, level in enumerate(levels)}
        exact = {level: k for k, level in enumerate(levels)}
        codes, found = column.factor()
        positions = [exact.get(level, by_value.get(level_key(level), np.nan)) for level in found]
        return np.array([*positions, np.nan])[codes]

    def encode(self, column: Column) -> list[Floats]:
        if self.levels is None:
            return [column.numbers()]
        codes = self.codes(column)
        return [np.where(np.isnan(codes), np.nan, codes == k) for k in range(1, len(self.levels))]


class Term(Plain):
    """One variable, or the interaction of several. It enters or leaves a model whole."""

    variables: list[Variable]

    @property
    def name(self) -> str:
        return ":".join(variable.name for variable in self.variables)

    def _combinations(self) -> list[tuple[int, ...]]:
        # The first variable runs fastest, as in R.
        widths = [1 if v.levels is None else len(v.levels) - 1 for v in self.variables]
        return [combination[::-1] for combination in product(*map(range, reversed(widths)))]

    def levels(self) -> list[str | None]:
        """The level behind each of its columns; None for a number."""
        return [
            ":".join(v.levels[k + 1] for v, k in zip(self.variables, picks, strict=True) if v.levels) or None
            for picks in self._combinations()
        ]

    def encode(self, columns: Mapping[str, Column]) -> list[Floats]:
        parts = [variable.encode(columns[variable.name]) for variable in self.variables]
        return [
            reduce(np.multiply, [part[k] for part, k in zip(parts, picks, strict=True)])
            for picks in self._combinations()
        ]


class Coding(Plain):
    terms: list[Term] = []

    @classmethod
    def learn(cls, columns: Mapping[str, Column], terms: Sequence[Sequence[str]]) -> Coding:
        """Each term is the names of its variables. Only the levels that occur in `columns` count."""
        variables = {name: Variable.learn(columns[name]) for name in {n for term in terms for n in term}}
        return cls(terms=[Term(variables=[variables[name] for name in term]) for term in terms])

    def labels(self) -> list[tuple[str, str | None]]:
        """The term and level of each column."""
        return [(term.name, level) for term in self.terms for level in term.levels()]

    def groups(self) -> list[list[int]]:
        """The positions of each term's columns."""
        ends = list(accumulate((len(term.levels()) for term in self.terms), initial=0))
        return [list(range(low, high)) for low, high in pairwise(ends)]

    def matrix(self, columns: Mapping[str, Column], n_rows: int) -> Floats:
        """Rows x coded columns, with NaN for missing values and unseen levels."""
        encoded = [values for term in self.terms for values in term.encode(columns)]
        return np.column_stack(encoded) if encoded else np.empty((n_rows, 0))
