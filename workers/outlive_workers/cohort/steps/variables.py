"""Steps that change one variable. A gene that is changed becomes a clinical column."""

from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from outlive_workers.arrays import Floats
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.column import Column, level_key
from outlive_workers.cohort.steps.base import BaseStep, with_column
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED, Level, Options, VariableName
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import counted, listed, number

MOST_CATEGORIES = 1000
MOST_PARTS = 20

Side = Literal["lower", "upper"]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class VariableStep(BaseStep):
    variable: VariableName = Field(title="Variable")
    into: Name | None = Field(
        None,
        title="Name of a new column",
        description="Left empty, the variable itself is changed.",
        json_schema_extra=ADVANCED,
    )

    @property
    def target(self) -> str:
        return self.into or self.variable

    def resolve(self, cohort: Cohort) -> Self:
        if self.into != self.variable and self.into in cohort.columns:
            raise InputError(f'The cohort has a column "{self.into}" already. Choose another name.')
        if cohort.variable(self.variable).missing.all():
            raise InputError(f'"{self.variable}" has no values.')
        return self

    def _store(self, cohort: Cohort, values: Floats, levels: tuple[str, ...] | None = None) -> Cohort:
        return with_column(cohort, Column(self.target, values, levels), self.variable)

    def _known_values(self, cohort: Cohort) -> Floats:
        """A value that a patient repeats over several rows counts once."""
        values = cohort.variable(self.variable).numbers()
        if any(endpoint.start is not None for endpoint in cohort.endpoints):
            values = np.unique(cohort.patients + 1j * values).imag
        return values[~np.isnan(values)]

    def is_due(self, cohort: Cohort) -> bool:
        genes = cohort.expression.genes if cohort.expression else ()
        return self.variable in cohort.columns or self.variable in genes


class Category(Options):
    name: Name = Field(title="Name")
    levels: list[Level] = Field(min_length=1, max_length=MOST_CATEGORIES, title="Made of")


class Recode(VariableStep):
    """Merge, rename and order categories. The first is the reference."""

    model_config = ConfigDict(title="Merge, rename or order categories")

    step: Literal["recode"] = "recode"
    categories: list[Category] = Field(
        [], max_length=MOST_CATEGORIES, title="New categories", description="In order, the reference first."
    )
    others: Literal["keep", "missing"] = Field(
        "keep",
        title="Other values",
        json_schema_extra={"x-labels": {"keep": "Keep them, after these", "missing": "Treat as missing"}},
    )

    def resolve(self, cohort: Cohort) -> Self:
        column = cohort.variable(self.variable)
        owners: dict[float, str] = {}
        for category in self.categories:
            for value in column.values_of(category.levels):
                if owners.setdefault(value, category.name) != category.name:
                    raise InputError(
                        f'"{column.spell(value)}" of "{self.variable}" is in both "{owners[value]}" and '
                        f'"{category.name}". Put it in one.'
                    )
        return super().resolve(cohort)

    def apply(self, cohort: Cohort) -> Cohort:
        codes, found = cohort.variable(self.variable).factor()
        exact = {str(level): new.name for new in self.categories for level in new.levels}
        by_value = {level_key(new.name): new.name for new in self.categories if self.others == "missing"}
        by_value |= {level_key(level): name for level, name in exact.items()}
        positions = {name: k for k, name in enumerate(dict.fromkeys(new.name for new in self.categories))}
        targets = np.full(len(found) + 1, np.nan)
        for k, level in enumerate(found):
            name = exact.get(level) or by_value.get(level_key(level))
            if name or self.others == "keep":
                targets[k] = positions.setdefault(name or level, len(positions))
        return self._store(cohort, targets[codes], tuple(positions))

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        column = after.columns[self.target]
        made = {new.name: listed(new.levels) for new in self.categories}
        parts = [f"{n} ({made[n]})" if made.get(n, n) != n else n for n in column.levels or ()]
        lost = int(column.missing.sum() - before.variable(self.variable).missing.sum())
        rest = f"; {counted(lost, 'other value')} became missing" if lost else ""
        return [info(f"The categories of {self.variable} were set to {listed(parts, 10)}{rest}.")]


def _range_codes(cuts: Floats, cut_joins: Side, values: Floats) -> Floats:
    codes = np.searchsorted(cuts, values, "left" if cut_joins == "lower" else "right")
    return np.where(np.isnan(values), np.nan, codes)


def range_labels(cuts: Floats, values: Floats, cut_joins: Side = "lower", least_digits: int = 3) -> list[str]:
    """The cuts are rounded only as far as the labels still tell the truth about each of the values."""
    codes = _range_codes(cuts, cut_joins, values)
    for digits in range(least_digits, 18):
        texts = [number(cut, digits) for cut in cuts.tolist()]
        rounded = np.array([float(text.replace(",", "")) for text in texts])
        if np.array_equal(_range_codes(rounded, cut_joins, values), codes):
            break
    under, over = ("≤", ">") if cut_joins == "lower" else ("<", "≥")
    middle = [f"{over} {low} to {under} {high}" for low, high in pairwise(texts)]
    return [f"{under} {texts[0]}", *middle, f"{over} {texts[-1]}"]


class Split(VariableStep):
    """Turn a number or a gene into groups. Equal values always stay together."""

    model_config = ConfigDict(title="Split a number into groups")

    step: Literal["split"] = "split"
    at: Literal["median", "quantiles", "values"] = Field(
        "median",
        title="Split at",
        json_schema_extra={
            "x-labels": {"median": "The median", "quantiles": "Quantiles", "values": "Given values"}
        },
    )
    groups: int = Field(
        3, ge=2, le=MOST_PARTS, title="Number of groups", json_schema_extra={"x-when": {"at": ["quantiles"]}}
    )
    cuts: list[float] = Field(
        [], max_length=MOST_PARTS - 1, title="Values", json_schema_extra={"x-when": {"at": ["values"]}}
    )
    cut_joins: Side = Field(
        "lower", title="A value equal to a cut joins the group that is", json_schema_extra=ADVANCED
    )
    labels: list[Name] = Field(
        [], max_length=MOST_PARTS, title="Names of the groups, from the lowest", json_schema_extra=ADVANCED
    )

    def _parts_wanted(self) -> int:
        return {"median": 2, "quantiles": self.groups, "values": len(self.cuts) + 1}[self.at]

    @model_validator(mode="before")
    @classmethod
    def _imply_kind(cls, given: object) -> object:
        """Cuts or a number of groups must never be ignored just because `at` was left out."""
        if isinstance(given, dict) and "at" not in given and (given.get("cuts") or "groups" in given):
            return {**given, "at": "values" if given.get("cuts") else "quantiles"}
        return given

    def resolve(self, cohort: Cohort) -> Self:
        super().resolve(cohort)
        if self.cuts and self.at != "values":
            raise InputError(
                f'To split "{self.variable}" at the values that you gave, choose "Given values".'
            )
        values = self._known_values(cohort)
        cuts = np.unique(self.cuts) if self.at == "values" else self._quantile_cuts(values)
        if not len(cuts):
            raise InputError(f'Give at least one value at which to split "{self.variable}".')
        labels = self.labels or range_labels(cuts, values, self.cut_joins, 15 if self.at == "values" else 3)
        if len(set(labels)) != len(labels) or len(labels) != len(cuts) + 1:
            raise InputError(
                f'"{self.variable}" splits into {len(cuts) + 1} groups, which need as many different names.'
            )
        return self.model_copy(update={"cuts": cuts.tolist(), "labels": labels})

    def _quantile_cuts(self, values: Floats) -> Floats:
        distinct = np.unique(values)
        if len(distinct) < 2:
            raise InputError(f'"{self.variable}" is {distinct[0]:.15g} for everyone, so it cannot be split.')
        parts = self._parts_wanted()
        cuts = np.quantile(values, np.arange(1, parts) / parts)
        # Ties can put a quantile on the extreme value, with nobody beyond it.
        if self.cut_joins == "lower":
            cuts[cuts >= distinct[-1]] = distinct[-2]
        else:
            cuts[cuts <= distinct[0]] = distinct[1]
        below = np.searchsorted(distinct, cuts, "right" if self.cut_joins == "lower" else "left")
        return cuts[np.unique(below, return_index=True)[1]]

    def apply(self, cohort: Cohort) -> Cohort:
        codes = _range_codes(np.array(self.cuts), self.cut_joins, cohort.variable(self.variable).numbers())
        return self._store(cohort, codes, tuple(self.labels))

    def is_due(self, cohort: Cohort) -> bool:
        if not super().is_due(cohort):
            return False
        levels = cohort.variable(self.variable).levels
        return levels is None or not set(levels) <= set(self.labels)

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        codes = _range_codes(np.array(self.cuts), self.cut_joins, self._known_values(before)).astype(np.int64)
        sizes = np.bincount(codes, minlength=len(self.labels))
        groups = listed([f"{label} (n = {n:,})" for label, n in zip(self.labels, sizes, strict=True)], 10)
        where = {"median": " at the median", "quantiles": " at quantiles", "values": ""}[self.at]
        notes = [info(f"The values of {self.variable} were split{where} into {groups}.")]
        even = sizes.sum() / self._parts_wanted()
        if self.at != "values" and np.abs(sizes - even).max() > max(1, 0.2 * even):
            notes.append(
                warning(
                    f"Ties unbalanced the split of {self.variable}: equal values are never separated, so the "
                    f"groups hold {listed([f'{n:,}' for n in sizes], MOST_PARTS)} patients. Consider using "
                    "it as a number in a Cox model."
                )
            )
        return notes


_FUNCTIONS = {
    "log2": "Logarithm, base 2",
    "log": "Natural logarithm",
    "log10": "Logarithm, base 10",
    "sqrt": "Square root",
    "standardise": "Standard score (mean 0, SD 1)",
    "divide": "Division by a number",
    "number": "Categories read as numbers",
}


class Transform(VariableStep):
    """Put a number on another scale."""

    model_config = ConfigDict(title="Transform a number")

    step: Literal["transform"] = "transform"
    function: Literal["log2", "log", "log10", "sqrt", "standardise", "divide", "number"] = Field(
        "log2", title="Function", json_schema_extra={"x-labels": {**_FUNCTIONS}}
    )
    offset: float = Field(
        0, title="Add first", description="For a logarithm of values that include 0, add 1."
    )
    divisor: float = Field(
        10,
        gt=0,
        title="Divide by",
        description="10 gives age in decades.",
        json_schema_extra={"x-when": {"function": ["divide"]}},
    )
    mean_and_sd: SkipJsonSchema[tuple[float, Annotated[float, Field(gt=0)]] | None] = None

    def resolve(self, cohort: Cohort) -> Self:
        super().resolve(cohort)
        if self.function != "standardise":
            return self
        values = self._known_values(cohort) + self.offset
        if values.min() == values.max():
            raise InputError(f'"{self.variable}" is the same for everyone, so it cannot be standardised.')
        return self.model_copy(update={"mean_and_sd": (float(values.mean()), float(values.std(ddof=1)))})

    def apply(self, cohort: Cohort) -> Cohort:
        column = cohort.variable(self.variable)
        given = _read_as_numbers(column) if self.function == "number" else column.numbers()
        values = given + self.offset
        with np.errstate(all="ignore"):
            if self.function == "standardise" and self.mean_and_sd:
                values = (values - self.mean_and_sd[0]) / self.mean_and_sd[1]
            elif self.function == "divide":
                values /= self.divisor
            elif self.function != "number":
                values = getattr(np, self.function)(values)
        if len(bad := np.flatnonzero(~np.isfinite(values) & ~column.missing)):
            raise InputError(
                f'The {_FUNCTIONS[self.function].lower()} of "{self.variable}" is undefined in '
                f"{counted(len(bad), 'row')}, such as {cohort.ids[bad[0]]} with {given[bad[0]]:.15g}. "
                "Add a constant first, or leave those patients out."
            )
        return self._store(cohort, values)

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        mean, sd = self.mean_and_sd or (0, 1)
        x = self.variable + f" {'−' if self.offset < 0 else '+'} {abs(self.offset):.15g}" * bool(self.offset)
        done = {
            "standardise": f"standardised (mean {number(mean)}, SD {number(sd)})",
            "divide": f"divided by {self.divisor:.15g}",
            "number": "read as numbers",
        }.get(self.function)
        text = f"{x} were {done}" if done else f"{self.variable} were transformed to {self.function}({x})"
        return [info(f"The values of {text}.")]


def _read_as_numbers(column: Column) -> Floats:
    if column.levels is None:
        return column.values
    codes, levels = column.factor()
    keys = [level_key(level) for level in levels]
    if texts := [f'"{level}"' for level, key in zip(levels, keys, strict=True) if isinstance(key, str)]:
        raise InputError(
            f'"{column.name}" cannot be read as numbers: it holds {listed(texts)}. Recode it first.'
        )
    return np.array([*keys, np.nan], dtype=np.float64)[codes]
