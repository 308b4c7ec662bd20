"""The protocol of learners and of the models that they fit."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from outlive_workers.arrays import Floats, Ints, Plain
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Figure
from outlive_workers.learners.data import Dataset, Predictors
from outlive_workers.options import Options
from outlive_workers.result import Note, Table
from outlive_workers.stats.outcomes import Classes, Numbers, Outcome, Survival


class Model(Plain, ABC):
    """Plain data that predicts with NumPy alone. `x` is always the output of `predictors.matrix`.

    A subclass narrows `kind` to a Literal, and is found by the registry.
    """

    kind: str
    predictors: Predictors
    # Whether it holds values of single patients, which a download must say.
    holds_patient_values: ClassVar[bool] = False

    @abstractmethod
    def scores(self, x: Floats) -> Floats:
        """Higher is a higher risk; for a number, its prediction; for classes, positive calls the target."""

    def survival(self, x: Floats, times: Floats) -> Floats | None:
        """Rows x times, or None if this is no survival model. Past the training times it stays level."""
        return None

    def coefficients(self) -> Floats | None:
        """Per column of `x`, on the scale of the data, if the score is linear."""
        return None


@dataclass(frozen=True)
class Fit:
    model: Model
    # The model's gene list, as positions in the training matrix, the most important first.
    selected: Ints
    # What tuning chose, by a label for people: {"Steps": 120}.
    tuned: dict[str, float] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    # Per selected gene, where the model has no coefficients.
    importance: Floats | None = None
    # The name of the group that a selected gene belongs to, by its position, where a model has groups.
    groups: dict[int, str] = field(default_factory=dict, kw_only=True)
    # Tuning curves and the like; made only when `explain` is set.
    tables: dict[str, Table] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)


_OUTCOME_WORDS = {Survival: "a survival endpoint", Classes: "two classes", Numbers: "a number"}


class Learner(Options, ABC):
    """Settings only. One that is given is fixed; one left out is tuned or takes its default.

    A subclass narrows `name` to a Literal, and is found by the registry.
    """

    name: str

    title: ClassVar[str]
    outcomes: ClassVar[tuple[type[Outcome], ...]] = (Survival,)
    uses_genes: ClassVar[bool] = True
    honours_delayed_entry: ClassVar[bool] = False
    honours_competing_events: ClassVar[bool] = False
    references: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        """Do all that learns from data. With nothing to select, return a model that still scores."""

    @abstractmethod
    def methods(self) -> str:
        """A sentence or two for a paper's methods section, from these settings."""

    def check_outcome(self, kind: type[Outcome]) -> None:
        if not issubclass(kind, self.outcomes):
            takes = " or ".join(_OUTCOME_WORDS[known] for known in self.outcomes)
            raise InputError(f"{self.title} predicts {takes}, not {_OUTCOME_WORDS[kind]}.")

    def check(self, data: Dataset) -> None:
        """Refuse data that `fit` could only misread."""
        outcome = data.outcome
        self.check_outcome(type(outcome))
        if self.uses_genes and not data.gene_names:
            raise InputError(f"{self.title} needs a cohort with an expression matrix.")
        if not self.uses_genes and not data.terms:
            raise InputError(f"{self.title} needs at least one clinical term.")
        if isinstance(outcome, Survival):
            if outcome.start is not None and not self.honours_delayed_entry:
                raise InputError(f"{self.title} cannot use an endpoint with delayed entry.")
            if outcome.competing is not None and not self.honours_competing_events:
                raise InputError(f"{self.title} cannot use an endpoint with competing events.")
