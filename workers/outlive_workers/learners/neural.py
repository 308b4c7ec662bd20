"""A small neural network that predicts the hazard in each of a few intervals of time."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator
from scipy.special import expit

from outlive_workers.arrays import Floats, FloatsField, Ints
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Axis, Figure
from outlive_workers.figures.network_diagram import network_diagram
from outlive_workers.learners.base import Fit, Learner, Model
from outlive_workers.learners.data import Dataset, Predictors, centre
from outlive_workers.learners.findings import column_names
from outlive_workers.learners.tuning import InnerFolds, assign_folds, tuning_figure
from outlive_workers.options import ADVANCED, Options
from outlive_workers.result import warning
from outlive_workers.seeds import derive_seed
from outlive_workers.stats.discrete_time import (
    interval_cuts,
    likelihood_targets,
    mani_accuracy,
    mani_targets,
)
from outlive_workers.stats.network import logits, masked_likelihood, squared_error, train
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.screen import cox_screen
from outlive_workers.wording import counted, listed, number

SIZES = (2, 5, 10, 20)
ITERATIONS = 100
MOST_ROWS_TUNED = 5000

OSA_WARNING = (
    "OSA's targets count each death again in every later interval, so these survival curves are far too low. "
    "Use them only to compare with OSA; for predictions choose the masked likelihood."
)


class NetworkModel(Model):
    kind: Literal["network"] = "network"
    scales: FloatsField
    # Each layer is (1 + its inputs) x its units, with the biases first.
    hidden: FloatsField
    output: FloatsField
    cuts: FloatsField

    @model_validator(mode="after")
    def _layers_fit(self) -> Self:
        inputs = len(self.predictors.genes) + len(self.predictors.clinical_means)
        size = len(self.output) - 1
        shapes = (self.scales.shape, self.hidden.shape, self.output.shape)
        if shapes != ((inputs,), (inputs + 1, size), (size + 1, len(self.cuts) - 1)):
            raise ValueError("the layers do not match the predictors and the intervals")
        return self

    def logits(self, x: Floats) -> Floats:
        return logits(x / self.scales, self.hidden, self.output)

    def at_cuts(self, x: Floats) -> Floats:
        """Survival at the end of each interval."""
        return np.asarray(np.cumprod(expit(-self.logits(x)), axis=1))

    def scores(self, x: Floats) -> Floats:
        """The risk by the end of each interval, averaged over the intervals."""
        return np.asarray(1 - self.at_cuts(x).mean(axis=1))

    def survival(self, x: Floats, times: Floats) -> Floats:
        curves = np.column_stack([np.ones(len(x)), self.at_cuts(x)])
        position = np.interp(times, self.cuts, np.arange(len(self.cuts)))
        low = np.minimum(position.astype(np.int64), len(self.cuts) - 2)
        start, end = curves[:, low], curves[:, low + 1]
        return np.asarray(np.maximum(start + (position - low) * (end - start), end))


class NetworkSettings(Options):
    hidden: Annotated[int, Field(ge=1, le=100)] | None = Field(
        None,
        title="Hidden units",
        description=f"By default cross-validation chooses among {listed(SIZES)}.",
        json_schema_extra={"x-placeholder": "Tuned"},
    )
    intervals: int = Field(
        8,
        ge=2,
        le=50,
        title="Time intervals",
        description="Follow-up is cut into intervals with equal numbers of events.",
        json_schema_extra=ADVANCED,
    )
    targets: Literal["masked", "osa"] = Field(
        "masked",
        title="Training targets",
        description="OSA's targets give survival curves that are far too low, and serve only for comparison.",
        json_schema_extra={**ADVANCED, "x-labels": {"masked": "Masked likelihood", "osa": "OSA's (legacy)"}},
    )
    decay: Annotated[float, Field(ge=0, le=1e6)] | None = Field(
        None,
        title="Weight decay",
        description="The penalty on squared weights: by default 1, and 0 with OSA's targets.",
        json_schema_extra=ADVANCED,
    )
    inner_folds: InnerFolds = 5


@dataclass(frozen=True)
class _Inputs:
    """What a training set decides before any network is trained."""

    predictors: Predictors
    x: Floats  # standardised
    scales: Floats
    outcome: Survival
    cuts: Floats


class Neural(NetworkSettings, Learner):
    """A network with one hidden layer, on the clinical terms and the genes most associated with survival."""

    model_config = ConfigDict(title="Neural network")

    name: Literal["neural"] = "neural"
    genes: int = Field(
        20,
        ge=0,
        le=1000,
        title="Genes used",
        description="The best of a gene-wise Cox screen in each training set. 0 uses the terms alone.",
    )

    title: ClassVar[str] = "Neural network"
    references: ClassVar[tuple[str, ...]] = (
        "Gensheimer MF, Narasimhan B (2019). A scalable discrete-time survival model for neural networks. "
        "PeerJ 7:e6257.",
        "Montes-Torres J et al. (2016). Advanced online survival analysis tool for predictive modelling in "
        "clinical data science. PLoS One 11:e0161135.",
    )

    @property
    def penalty(self) -> float:
        return float(self.targets == "masked") if self.decay is None else self.decay

    def check(self, data: Dataset) -> None:
        if not data.terms and not (self.genes and data.gene_names):
            raise InputError("The neural network needs at least one clinical term, or genes to choose from.")
        # Terms alone will do, so the base class must not miss the matrix.
        super().check(replace(data, gene_names=("",)))

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        losses = np.empty(0) if self.hidden else self._cross_validate(data, seed)
        size = self.hidden or SIZES[int(np.argmin(losses))]
        model = self._train(self._inputs(data), size, seed)
        n_genes = len(model.predictors.genes)
        importance = np.linalg.norm(model.hidden[1 : n_genes + 1], axis=1)
        ranking = np.argsort(-importance, kind="stable")
        return Fit(
            model,
            model.predictors.positions[ranking],
            tuned={} if self.hidden else {"Hidden units": size},
            notes=[warning(OSA_WARNING)] if self.targets == "osa" else [],
            importance=importance[ranking],
            figures=self._figures(model, losses, size) if explain else {},
        )

    def _inputs(self, data: Dataset) -> _Inputs:
        chosen: Ints = np.empty(0, np.int64)
        if not self.genes:
            data = replace(data, genes=data.genes[:, :0], gene_names=())
        centred = centre(data)
        if data.gene_names:
            chosen = cox_screen(data.genes, data.survival).ranking()[: self.genes]
        x = np.hstack([centred.genes[:, chosen], centred.clinical])
        sds = np.sqrt((x**2).sum(axis=0) / max(len(x) - 1, 1))
        # An infinite scale would not survive JSON; a huge one also silences a column that was constant.
        scales = np.where(np.ptp(x, axis=0) > 0, sds, 1e300)
        cuts = interval_cuts(data.survival, self.intervals)
        return _Inputs(centred.predictors(chosen), x / scales, scales, data.survival, cuts)

    def _train(self, inputs: _Inputs, size: int, seed: int) -> NetworkModel:
        if self.targets == "masked":
            loss = masked_likelihood(*likelihood_targets(inputs.outcome, inputs.cuts))
        else:
            loss = squared_error(mani_targets(inputs.outcome, inputs.cuts))
        hidden, output = train(inputs.x, size, len(inputs.cuts) - 1, loss, self.penalty, ITERATIONS, seed)
        return NetworkModel(
            predictors=inputs.predictors, scales=inputs.scales, hidden=hidden, output=output, cuts=inputs.cuts
        )

    def _cross_validate(self, data: Dataset, seed: int) -> Floats:
        """Per size, the held-out loss per row; for OSA's targets, one minus their accuracy."""
        if len(data) > MOST_ROWS_TUNED:
            data = data.take(np.random.default_rng(seed).choice(len(data), MOST_ROWS_TUNED, replace=False))
        folds = assign_folds(data.outcome, data.patients, self.inner_folds, seed)
        losses = np.zeros(len(SIZES))
        for fold in range(folds.max() + 1):
            training, test = data.take(folds != fold), data.take(folds == fold)
            if not training.survival.event.any():
                continue
            inputs = self._inputs(training)
            x = inputs.predictors.matrix_of(test)
            for k, size in enumerate(SIZES):
                model = self._train(inputs, size, derive_seed(seed, fold))
                if self.targets == "masked":
                    loss = masked_likelihood(*likelihood_targets(test.survival, model.cuts))
                    losses[k] += loss(model.logits(x))[0]
                else:
                    losses[k] += len(x) * (1 - mani_accuracy(model.at_cuts(x), test.survival, model.cuts))
        return losses / len(data)

    def _figures(self, model: NetworkModel, losses: Floats, size: int) -> dict[str, Figure]:
        predictors = model.predictors
        inputs = [*predictors.genes, *column_names(predictors.coding)]
        outputs = [f"{number(low)} to {number(high)}" for low, high in pairwise(model.cuts)]
        figures = {"network": network_diagram(inputs, outputs, model.hidden[1:], model.output[1:])}
        if len(losses):
            figures["tuning"] = tuning_figure(
                "Choice of the hidden layer's size",
                Axis(label="Hidden units"),
                "Held-out loss per patient",
                {"": (np.array(SIZES, np.float64), losses)},
                size,
                "Lower is better.",
            )
        return figures

    def methods(self) -> str:
        size = counted(self.hidden or 0, "logistic unit")
        if not self.hidden:
            size = f"logistic units, their number chosen from {listed(SIZES)} by {self.inner_folds}-fold "
            size += "cross-validation,"
        loss = "the discrete-time likelihood" if self.targets == "masked" else "Mani's targets"
        genes = f" Where there were genes, the {self.genes:,} best of a gene-wise Cox screen were inputs."
        return (
            f"A neural network with one hidden layer of {size} predicted the hazard in up to "
            f"{self.intervals} intervals with equal numbers of events. It was trained on {loss} with a "
            f"weight decay of {number(self.penalty)}.{genes if self.genes else ''}"
        )
