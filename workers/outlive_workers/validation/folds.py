"""The outer folds, and what they cannot estimate."""

from collections import Counter
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.arrays import Bools, Ints
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.tuning import assign_folds
from outlive_workers.options import ADVANCED, ColumnName, Options
from outlive_workers.result import Note, warning
from outlive_workers.seeds import derive_seed
from outlive_workers.stats.outcomes import Classes, Survival
from outlive_workers.wording import counted

MOST_FOLDS = 2000
FEWEST_TRAINING_PATIENTS = 4


class Validation(Options):
    """Each patient is scored by a model that was selected, tuned and fitted without them."""

    folds: int = Field(10, ge=2, le=MOST_FOLDS, title="Outer folds")
    repeats: int = Field(
        1,
        ge=1,
        le=100,
        title="Repeats",
        description="Draw the folds afresh this many times, for steadier estimates.",
        json_schema_extra=ADVANCED,
    )
    fold_column: ColumnName | None = Field(
        None,
        title="Own folds",
        description="A column with each patient's fold, such as the centre, in place of random folds.",
        json_schema_extra=ADVANCED,
    )
    leave_one_out: bool = Field(
        False,
        title="Leave one out",
        description="Each sample is a fold. For two classes or a number.",
        json_schema_extra=ADVANCED,
    )

    @model_validator(mode="after")
    def _one_kind_of_fold(self) -> Self:
        if self.fold_column is not None and self.leave_one_out:
            raise ValueError("choose either a fold column or leave-one-out")
        if self.repeats > 1 and (self.fold_column is not None or self.leave_one_out):
            raise ValueError("only random folds can be repeated")
        if self.folds * self.repeats > MOST_FOLDS:
            raise ValueError(f"folds times repeats may be at most {MOST_FOLDS:,}")
        return self

    @property
    def columns(self) -> list[str]:
        return [] if self.fold_column is None else [self.fold_column]


class Folds:
    """`codes` is repeats x rows. Results call fold k `names[k]`: its number from 1, or the user's name."""

    def __init__(self, validation: Validation, data: Dataset, seed: int, own: Column | None = None) -> None:
        n_patients = len(np.unique(data.patients))
        self.names: list[str | int | float]
        if own is not None:
            codes, levels = own.factor()
            numbers = [int(v) if v.is_integer() else v for v in np.unique(own.values).tolist()]
            self.names = [*(numbers if own.levels is None else levels)]
            self.codes: Ints = codes[None, :]
            _check_own(own.name, codes, data.patients)
            self.wording = f'cross-validation over the {len(levels):,} folds given by "{own.name}"'
        else:
            count = n_patients if validation.leave_one_out else validation.folds
            _check_count(count, n_patients, data)
            seeds = [derive_seed(seed, 0, repeat) for repeat in range(validation.repeats)]
            self.codes = np.array([assign_folds(data.outcome, data.patients, count, s) for s in seeds])
            self.names = [*range(1, count + 1)]
            repeated = f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
            kind = "leave-one-out" if count == n_patients else f"stratified {count}-fold"
            self.wording = f"{kind} cross-validation{repeated}"
        self.one_each = len(self.names) == n_patients
        if self.one_each and isinstance(data.outcome, Survival):
            raise InputError(
                "Survival is judged by comparing the patients within a fold, so a fold needs several. "
                f"Use fewer folds than the {n_patients:,} patients."
            )
        self._check_training(data)

    @property
    def splits(self) -> list[tuple[int, int]]:
        """Each (repeat, fold)."""
        return [(repeat, fold) for repeat in range(len(self.codes)) for fold in range(len(self.names))]

    @property
    def test_to_train(self) -> float:
        return 1 / (len(self.names) - 1)

    def held_out(self, repeat: int, fold: int) -> Bools:
        return np.asarray(self.codes[repeat] == fold)

    def label(self, repeat: int, fold: int) -> str:
        return f"Fold {self.names[fold]}" + (f", repeat {repeat + 1}" if len(self.codes) > 1 else "")

    def _check_training(self, data: Dataset) -> None:
        left = len(data) - max(int(np.bincount(codes).max()) for codes in self.codes)
        if left < FEWEST_TRAINING_PATIENTS:
            raise InputError(f"One fold leaves only {counted(left, 'row')} to train on. Use smaller folds.")

    def unestimable(self, data: Dataset) -> list[Note]:
        """Name the terms and levels that some training set lacks, or holds without an event."""
        found: Counter[tuple[str, str]] = Counter()
        event = data.outcome.event if isinstance(data.outcome, Survival) else np.ones(len(data), np.bool_)
        for name, column in data.clinical.items():
            categorical = column.levels is not None or len(np.unique(column.values)) <= 2
            codes, levels = column.factor() if categorical else (np.empty(0, np.int64), ())
            for repeat, fold in self.splits:
                training = ~self.held_out(repeat, fold)
                if not np.ptp(column.values[training]):
                    found[f'"{name}"', "it was constant"] += 1
                elif categorical:
                    rows = np.bincount(codes[training], minlength=len(levels))
                    events = np.bincount(codes[training & event], minlength=len(levels))
                    for k in np.flatnonzero(events == 0).tolist():
                        reason = "nobody with it had an event" if rows[k] else "nobody had it"
                        found[f'level "{levels[k]}" of "{name}"', reason] += 1
        return [
            warning(
                f"In {count:,} of {len(self.splits):,} folds, {what} could not be estimated: among the "
                f"training patients {reason}. The held-out patients were still scored."
            )
            for (what, reason), count in found.most_common(20)
        ]


def _check_own(name: str, codes: Ints, patients: Ints) -> None:
    count = int(codes.max()) + 1
    if not 2 <= count <= MOST_FOLDS:
        raise InputError(f'The column "{name}" gives {counted(count, "fold")}, not 2 to {MOST_FOLDS:,}.')
    fold_of_patient = np.zeros(patients.max() + 1, np.int64)
    fold_of_patient[patients] = codes
    if (fold_of_patient[patients] != codes).any():
        raise InputError(
            f'The column "{name}" puts rows of one patient in different folds. Keep them in one.'
        )


def _check_count(count: int, n_patients: int, data: Dataset) -> None:
    if count > n_patients:
        raise InputError(f"{count:,} folds need as many patients, and there are {n_patients:,}. Use fewer.")
    if count > MOST_FOLDS:
        raise InputError(f"Leave-one-out takes at most {MOST_FOLDS:,} samples. Use 10 folds instead.")
    outcome = data.outcome
    if isinstance(outcome, Classes) and min(outcome.target.sum(), (~outcome.target).sum()) < 2:
        raise InputError("Cross-validation needs at least two samples of each class.")
