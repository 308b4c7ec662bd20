"""Steps that put the matrix on a log scale."""

from collections import Counter
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from outlive_workers.arrays import Bools, Floats
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.steps.base import MatrixStep
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED
from outlive_workers.result import Note, info
from outlive_workers.wording import counted

# A library's size is estimated only from genes that held this share of the reads in training.
LEAST_COVERAGE = 0.9
LOG_STEPS = ("log_matrix", "log_cpm")


def _refuse_cells(cohort: Cohort, bad: Bools, problem: str, remedy: str) -> None:
    if bad.any():
        matrix = cohort.matrix()
        row, gene = np.unravel_index(bad.argmax(), bad.shape)
        raise InputError(
            f"{problem}, and the matrix has {counted(int(bad.sum()), 'such value')}: {matrix.genes[gene]} is "
            f"{matrix.values[row, gene]:.6g} for {cohort.ids[row]}. {remedy}"
        )


def refuse_negative_counts(cohort: Cohort) -> None:
    negative = cohort.matrix().values < 0
    _refuse_cells(cohort, negative, "Counts cannot be negative", "Use this step on read counts only.")


def is_logged(cohort: Cohort) -> bool:
    return any(record.get("step") in LOG_STEPS for record in cohort.history)


class LogStep(MatrixStep):
    def resolve(self, cohort: Cohort) -> Self:
        if is_logged(cohort):
            raise InputError("An earlier step has put the matrix on a log scale already. Remove this one.")
        return self

    def is_due(self, cohort: Cohort) -> bool:
        return super().is_due(cohort) and not is_logged(cohort)


class LogMatrix(LogStep):
    """Take log2 of every expression value."""

    model_config = ConfigDict(title="Log-transform the matrix")

    step: Literal["log_matrix"] = "log_matrix"
    offset: float = Field(1, ge=0, title="Add first", description="1 keeps a zero at zero.")
    floor: float | None = Field(
        None, title="Lowest value", description="Smaller values are raised to this one beforehand."
    )

    def apply(self, cohort: Cohort) -> Cohort:
        matrix = cohort.matrix()
        values = np.maximum(matrix.values, -np.inf if self.floor is None else self.floor)
        values += self.offset
        remedy = "If the values are logarithms already, skip this step; otherwise set a lowest value."
        _refuse_cells(cohort, values <= 0, f"Values of {0 - self.offset:g} or less have no logarithm", remedy)
        return replace(cohort, expression=replace(matrix, values=np.log2(values, out=values)))

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        floored = "" if self.floor is None else f"raised to at least {self.floor:g} and "
        offset = f" + {self.offset:g}" if self.offset else ""
        return [info(f"Expression values were {floored}transformed to log2(x{offset}).")]


class LogCpm(LogStep):
    """Turn read counts into log2 counts per million, as edgeR's cpm does."""

    model_config = ConfigDict(title="Turn counts into log-CPM")

    step: Literal["log_cpm"] = "log_cpm"
    prior_count: float = Field(
        2, gt=0, le=1000, title="Prior count", description="Damps low counts.", json_schema_extra=ADVANCED
    )
    # The genes that make up a library, each with its mean count. Their sum is the mean library size.
    library: SkipJsonSchema[dict[str, float]] = {}

    def resolve(self, cohort: Cohort) -> Self:
        super().resolve(cohort)
        matrix = cohort.matrix()
        known = ~np.isnan(matrix.values)
        means = matrix.values.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
        library: dict[str, float] = {}
        for gene, mean in zip(matrix.genes, means.tolist(), strict=True):
            library[gene] = library.get(gene, 0) + mean
        return self.model_copy(update={"library": library})

    def _library_sizes(self, cohort: Cohort) -> Floats:
        """From a patient's own counts of the training genes, scaled up for the few that may be missing."""
        matrix = cohort.matrix()
        copies = Counter(matrix.genes)
        usual = np.array([self.library.get(gene, 0) / copies[gene] for gene in matrix.genes])
        used = ~np.isnan(matrix.values) & np.array([gene in self.library for gene in matrix.genes])
        sizes = matrix.values.sum(axis=1, where=used)
        if len(empty := np.flatnonzero(used.any(axis=1) & (sizes == 0))):
            raise InputError(f"{cohort.ids[empty[0]]} has no reads at all. Leave that sample out.")
        coverage = np.broadcast_to(usual, used.shape).sum(axis=1, where=used) / sum(self.library.values())
        if len(short := np.flatnonzero(used.any(axis=1) & (coverage < LEAST_COVERAGE))):
            raise InputError(
                f"Log-CPM needs a sample's whole library, and the genes given for {cohort.ids[short[0]]} "
                f"usually hold only {coverage[short[0]]:.0%} of the reads. Give the counts of all "
                f"{counted(len(self.library), 'gene')}."
            )
        return np.asarray(np.divide(sizes, coverage, out=np.full(len(sizes), np.nan), where=coverage > 0))

    def apply(self, cohort: Cohort) -> Cohort:
        matrix = cohort.matrix()
        refuse_negative_counts(cohort)
        values = matrix.values / self._library_sizes(cohort)[:, None]
        # The prior count grows with the library, so it is one share for all samples.
        prior = self.prior_count / sum(self.library.values())
        values += prior
        values *= 1e6 / (1 + 2 * prior)
        return replace(cohort, expression=replace(matrix, values=np.log2(values, out=values)))

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        return [info(f"Counts were turned into log2 counts per million (prior count {self.prior_count:g}).")]
