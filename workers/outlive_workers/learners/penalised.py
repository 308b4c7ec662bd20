"""What ridge, lasso, boosting and TGD share: the prepared data, its inner folds, and the finished model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.figures.coefficient_plot import coefficient_plot
from outlive_workers.figures.marks import Axis, Figure
from outlive_workers.learners.base import Fit
from outlive_workers.learners.data import Dataset, centre
from outlive_workers.learners.findings import nothing_selected, unestimable
from outlive_workers.learners.linear import Baseline, LinearModel
from outlive_workers.learners.tuning import assign_folds, tuning_figure
from outlive_workers.options import ADVANCED
from outlive_workers.result import Note, warning
from outlive_workers.stats.penalised.bounds import Bounds, new_bounds
from outlive_workers.stats.penalised.loss import Loss, log_likelihoods, partial_likelihood
from outlive_workers.stats.penalised.terms import Terms, converge_terms, fit_terms
from outlive_workers.stats.risk_sets import risk_sets

CVPL_LABEL = "Cross-validated loss per patient"
CVPL_CAPTION = "Minus the cross-validated partial log-likelihood; lower is better."
LARGEST_SCORE = 600
# For a setting that is tuned unless it is given.
TUNED = ADVANCED | {"x-placeholder": "Tuned"}

MOST_STEPS = 200_000
StepCount = Annotated[int | None, Field(ge=0, le=MOST_STEPS, title="Steps", json_schema_extra=TUNED)]
StepLimit = Annotated[
    int,
    Field(
        ge=1,
        le=MOST_STEPS,
        title="Most steps",
        description="Tuning tries every number of steps up to this.",
        json_schema_extra=ADVANCED,
    ),
]


@dataclass(frozen=True)
class Part:
    """The rows that a fit may learn from, and their clinical model."""

    inside: Bools
    loss: Loss
    terms: Terms

    @property
    def held_out(self) -> int:
        return int(np.count_nonzero(~self.inside))


def reciprocal(values: Floats) -> Floats:
    """Zero for zero, so that a constant column stays out of every model."""
    return np.asarray(np.divide(1, values, out=np.zeros(len(values)), where=values > 0))


class Problem:
    """One training set, centred and imputed."""

    def __init__(self, data: Dataset, efron: bool = False) -> None:
        self.data, self.centred, self._efron = data, centre(data), efron
        self.sets = risk_sets(data.survival)
        clinical = self.centred.clinical
        self._term_scales = reciprocal(np.linalg.norm(clinical, axis=0) * (np.ptp(clinical, axis=0) > 0))
        self._term_columns = np.ascontiguousarray((clinical * self._term_scales).T)
        self.whole = self.part(np.ones(len(data), np.bool_))

    def part(self, inside: Bools) -> Part:
        loss = partial_likelihood(self.sets, inside, self._efron)
        return Part(inside, loss, fit_terms(loss, self._term_columns))

    def inner_parts(self, folds: int, seed: int) -> list[Part]:
        fold = assign_folds(self.data.outcome, self.data.patients, folds, seed)
        return [self.part(fold != k) for k in range(fold.max() + 1)]

    def cvpl(self, part: Part, scores: Floats) -> Floats:
        """Per row of `scores`: minus what the held-out rows add to the log-likelihood, per held-out row."""
        return (log_likelihoods(part.loss, scores) - log_likelihoods(self.whole.loss, scores)) / part.held_out

    @cached_property
    def _gene_scales(self) -> Floats:
        return reciprocal(self.centred.sds * np.sqrt(max(len(self.data) - 1, 1)))

    @cached_property
    def _columns(self) -> tuple[Floats, NDArray[np.float32]]:
        genes = self.centred.genes
        columns = np.empty((genes.shape[1] + len(self._term_columns), len(genes)))
        # In strips, which stay in the cache while they are transposed.
        for begin in range(0, genes.shape[1], 256):
            strip = slice(begin, min(begin + 256, genes.shape[1]))
            columns[strip] = (genes[:, strip] * self._gene_scales[strip]).T
        columns[genes.shape[1] :] = self._term_columns
        return columns, columns.astype(np.float32)

    def bounds(self, unit_on: Bools | None = None) -> Bounds:
        """The genes at length 1, on all rows or those given; then the clinical columns, at scale 0."""
        squares = (self._gene_scales > 0).astype(np.float64)
        if unit_on is not None:
            held_out = self.centred.genes[~unit_on]
            squares -= np.einsum("ij,ij->j", held_out, held_out) * self._gene_scales**2
        scales = reciprocal(np.sqrt(np.where(squares > 1e-9, squares, 0)))
        return new_bounds(*self._columns, np.append(scales, np.zeros(len(self._term_columns))))

    def on_data_scale(self, coefficients: Floats) -> Floats:
        """The genes' weights, from the coefficients of the columns of `bounds`."""
        return coefficients[: len(self._gene_scales)] * self._gene_scales

    def ranking(self, weights: Floats) -> Ints:
        """The genes that have a weight, the largest effect per sd first."""
        used = np.flatnonzero(weights)
        return self.centred.by_effect(used, weights[used])

    def finish(
        self,
        weights: Floats,
        tuned: dict[str, float],
        notes: Sequence[Note],
        figures: dict[str, Figure] | None,
        most_listed: int | None = None,
    ) -> Fit:
        """The model with these weights of the genes. Without `figures`, nothing is drawn."""
        per_sd, used = weights * self.centred.sds, np.flatnonzero(weights)
        scores, terms = self.centred.genes @ weights, self.whole.terms
        coefficients = np.zeros(len(terms.columns))
        converge_terms(self.whole.loss, terms, coefficients, scores, np.zeros((len(coefficients),) * 2))
        if not np.abs(scores).max() < LARGEST_SCORE:
            raise InputError(
                "The fit gave absurdly large risk scores. Use a larger penalty, or fewer or smaller steps, "
                "and check that the expression values are on a log scale."
            )
        model = LinearModel(
            predictors=self.centred.predictors(used),
            weights=np.append(weights[used], coefficients * self._term_scales),
            baseline=Baseline.breslow(self.data.survival, scores),
        )
        selected = self.ranking(weights)[:most_listed]
        fit = Fit(model, selected, tuned, [*notes, *self._notes(len(used))])
        if figures is None:
            return fit
        if len(used):
            figures = figures | {"coefficients": coefficient_plot(self.data.gene_names, per_sd)}
        return replace(fit, figures=figures)

    def _notes(self, genes: int) -> list[Note]:
        coding = self.centred.all_predictors.coding
        notes = unestimable(coding, [], self.whole.terms.penalties > 0)
        if not genes:
            notes.append(nothing_selected("No gene was selected.", coding))
        return notes


def limit_note(setting: str, remedy: str) -> Note:
    return warning(f"The inner cross-validation was still improving at {setting}. {remedy}")


def tuning_words(setting: str, given: float | None, choices: str, folds: int) -> str:
    if given is not None:
        return f"{setting} was fixed at {given:,g}."
    return (
        f"{setting} was chosen {choices} by the partial likelihood in an inner {folds}-fold cross-validation."
    )


def loss_figure(
    setting: str,
    x: Axis,
    curves: Mapping[str, tuple[Floats, Floats]],
    chosen: float,
    caption: str = CVPL_CAPTION,
) -> Figure:
    """Each curve starts at the simplest model. The losses of overfitted ones would hide the dip."""
    losses = np.concatenate([values for _, values in curves.values()])
    losses, limits = losses[np.isfinite(losses)], None
    if len(losses):
        best = losses.min()
        span = max(3 * (losses[0] - best), 0.05)
        if losses.max() > best + span:
            limits = (best - span / 10, best + span)
            caption += " Much higher losses lie above the plot."
    return tuning_figure(f"Choice of {setting}", x, CVPL_LABEL, curves, chosen, caption, limits)
