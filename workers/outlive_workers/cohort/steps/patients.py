"""Steps that choose patients."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from outlive_workers.arrays import Bools, Ints
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.column import Column
from outlive_workers.cohort.steps.base import BaseStep, with_column
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED, EndpointName, Level, Seed, VariableName
from outlive_workers.result import Note, info
from outlive_workers.wording import counted, listed

# A number with more distinct values is balanced by its quartiles.
MOST_STRATA = 10

BalancedEndpoint = Annotated[
    EndpointName | None,
    Field(
        title="Balance the events of",
        description="By default the first endpoint.",
        json_schema_extra=ADVANCED,
    ),
]
BalancedVariable = Annotated[
    VariableName | None,
    Field(
        title="Also balance",
        description="A variable's categories, or a number's quartiles.",
        json_schema_extra=ADVANCED,
    ),
]


class Subset(BaseStep):
    """Keep the patients in some categories, or within a range. Those with no value are left out."""

    model_config = ConfigDict(title="Select patients")

    step: Literal["subset"] = "subset"
    variable: VariableName = Field(title="Variable")
    levels: list[Level] = Field([], max_length=10_000, title="Categories")
    minimum: float | None = Field(None, title="At least")
    maximum: float | None = Field(None, title="At most")
    exclude: bool = Field(False, title="Leave these patients out instead")

    @model_validator(mode="after")
    def _has_one_condition(self) -> Self:
        if bool(self.levels) == (self.minimum is not None or self.maximum is not None):
            raise ValueError("give either categories, or a lowest or highest value")
        return self

    def _condition(self) -> str:
        bounds = [("at least", self.minimum), ("at most", self.maximum)]
        limits = " and ".join(f"{words} {value:.15g}" for words, value in bounds if value is not None)
        among = "one of " if len(self.levels) > 1 else ""
        return (
            f"{self.variable} is {'not ' if self.exclude else ''}{limits or among + listed(self.levels, 10)}"
        )

    def apply(self, cohort: Cohort) -> Cohort:
        column = cohort.variable(self.variable)
        if self.levels:
            chosen = np.isin(column.values, column.values_of(self.levels))
        else:
            low = -np.inf if self.minimum is None else self.minimum
            high = np.inf if self.maximum is None else self.maximum
            chosen = (column.numbers() >= low) & (column.numbers() <= high)
        keep = (chosen != self.exclude) & ~column.missing
        if not keep.any():
            raise InputError(f"There is no patient whose {self._condition()}. Widen the selection.")
        return cohort.take(keep)

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        unknown = int(before.variable(self.variable).missing.sum())
        text = f"Of {counted(len(before), 'row')}, the {len(after):,} where {self._condition()} were kept"
        return [info(text + (f"; {unknown:,} of the others had no value." if unknown else "."))]


def _stratum(column: Column) -> Ints:
    """Per row; -1 without a value. Were each number a stratum of its own, nothing would be left to chance."""
    codes, levels = column.factor()
    if column.levels is not None or len(levels) <= MOST_STRATA:
        return codes
    quartiles = np.nanquantile(column.values, [0.25, 0.5, 0.75])
    return np.where(column.missing, -1, np.searchsorted(quartiles, column.values))


class Partition(BaseStep):
    """Assign patients at random to a training and a test part with the same share of events."""

    model_config = ConfigDict(title="Split into training and test parts")

    step: Literal["partition"] = "partition"
    test_share: float = Field(0.3, gt=0, lt=1, title="Share for testing")
    keep: Literal["both", "training", "test"] = Field(
        "both",
        title="Keep",
        description="With one seed, the two parts never share a patient.",
        json_schema_extra={
            "x-labels": {"both": "Both parts", "training": "The training part", "test": "The test part"}
        },
    )
    endpoint: BalancedEndpoint = None
    balance: BalancedVariable = None
    into: str = Field(
        "part", min_length=1, max_length=200, title="Name of the new column", json_schema_extra=ADVANCED
    )
    seed: Seed = 1

    def _strata(self, cohort: Cohort) -> list[Ints]:
        """Per patient, the highest status of the endpoint and the category to balance."""
        endpoints = [cohort.endpoint(self.endpoint)] if self.endpoint else cohort.endpoints[:1]
        columns = [Column("status", endpoint.status) for endpoint in endpoints]
        columns += [cohort.variable(self.balance)] if self.balance else []
        strata = np.full((len(columns), cohort.patients.max() + 1), -1)
        for stratum, column in zip(strata, columns, strict=True):
            np.maximum.at(stratum, cohort.patients, _stratum(column))
        return list(strata[::-1])

    def _in_test(self, cohort: Cohort) -> Bools:
        n = cohort.patients.max() + 1
        order = np.lexsort([np.random.default_rng(self.seed).permutation(n), *self._strata(cohort)])
        # Evenly spaced picks along the strata give each its share, to within one patient.
        test = np.empty(n, np.bool_)
        test[order] = np.diff(np.floor(np.arange(n + 1) * self.test_share + 0.5)) > 0
        return test[cohort.patients]

    def apply(self, cohort: Cohort) -> Cohort:
        if self.into in cohort.columns:
            raise InputError(f'The cohort has a column "{self.into}" already. Give the parts another name.')
        test = self._in_test(cohort)
        if test.all() or not test.any():
            raise InputError(f"A test share of {self.test_share:g} leaves one part without patients.")
        marked = with_column(cohort, Column(self.into, test.astype(np.float64), ("training", "test")))
        return marked if self.keep == "both" else marked.take(test == (self.keep == "test"))

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        status = f'the status of "{self.endpoint}"' if self.endpoint else "event status"
        balanced = [*[status] * bool(before.endpoints), *filter(None, [self.balance])]
        how = f", stratified by {listed(balanced)}" if balanced else ""
        kept = (
            "" if self.keep == "both" else f"; the {self.keep} part ({counted(len(after), 'row')}) was kept"
        )
        share = f"{100 * self.test_share:.3g}%"
        return [
            info(
                f"{share} of the patients were set aside at random for testing (seed {self.seed}{how}){kept}."
            )
        ]
