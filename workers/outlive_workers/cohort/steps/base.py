"""What every step can do."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Self

from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.column import Column
from outlive_workers.options import Options
from outlive_workers.result import Note


class BaseStep(Options, ABC):
    """All that is learnt from the patients is fixed by `resolve`, so `apply` treats each one alone."""

    step: str

    def resolve(self, cohort: Cohort) -> Self:
        """Check the step against the cohort, and fill in what depends on its data."""
        return self

    @abstractmethod
    def apply(self, cohort: Cohort) -> Cohort: ...

    @abstractmethod
    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        """What the step did, in a sentence fit for a methods section, then any warnings."""

    def is_due(self, cohort: Cohort) -> bool:
        """Whether these new patients need the step before a model can score them."""
        return False


class MatrixStep(BaseStep):
    """Changes the values or the names in the matrix."""

    def is_due(self, cohort: Cohort) -> bool:
        return cohort.expression is not None


def with_column(cohort: Cohort, column: Column, made_from: str = "") -> Cohort:
    """What is made from an endpoint's time or status gives the outcome away just as they do."""
    endpoints = tuple(
        replace(endpoint, sources=(*endpoint.sources, column.name))
        if made_from in endpoint.sources and column.name not in endpoint.sources
        else endpoint
        for endpoint in cohort.endpoints
    )
    return replace(cohort, columns={**cohort.columns, column.name: column}, endpoints=endpoints)
