"""The models that tell two classes apart, other than a weighted sum of the values as they are."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from outlive_workers.arrays import Floats, FloatsField, Plain
from outlive_workers.learners.base import Model
from outlive_workers.learners.data import Predictors
from outlive_workers.patterns.genes import logged
from outlive_workers.patterns.likelihood import Evidence

Kernel = Literal["linear", "polynomial", "rbf"]


def model_values(predictors: Predictors, x: Floats, floor: float | None) -> Floats:
    """`x` with its genes on their own scale again, and then logged."""
    count = len(predictors.genes)
    return np.hstack([logged(x[:, :count] + predictors.gene_means, floor), x[:, count:]])


class KernelFunction(Plain):
    """Of z-scores. Products and squared distances are divided by the number of predictors."""

    kernel: Kernel
    degree: int = Field(ge=1, le=10)

    def between(self, rows: Floats, others: Floats) -> Floats:
        products, count = rows @ others.T, rows.shape[1]
        if self.kernel == "linear":
            return products
        if self.kernel == "polynomial":
            return np.asarray((products / count + 1) ** self.degree)
        distances = (rows**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * products
        return np.asarray(np.exp(-np.maximum(distances, 0) / count))


class LogLinearModel(Model):
    kind: Literal["log_linear"] = "log_linear"
    floor: float = Field(gt=0)
    weights: FloatsField
    intercept: float

    def scores(self, x: Floats) -> Floats:
        values = model_values(self.predictors, x, self.floor)
        return np.asarray((values * self.weights).sum(axis=1) + self.intercept)


class KernelModel(Model):
    kind: Literal["kernel"] = "kernel"
    floor: float | None = Field(gt=0)
    means: FloatsField
    sds: FloatsField
    function: KernelFunction
    support_vectors: FloatsField
    weights: FloatsField
    intercept: float

    holds_patient_values: ClassVar[bool] = True

    def scores(self, x: Floats) -> Floats:
        z = (model_values(self.predictors, x, self.floor) - self.means) / self.sds
        return np.asarray(self.function.between(z, self.support_vectors) @ self.weights + self.intercept)


class PatternModel(Model):
    """A side without patterns adds nothing."""

    kind: Literal["patterns"] = "patterns"
    floor: float | None = Field(gt=0)
    for_target: Evidence | None
    for_control: Evidence | None

    holds_patient_values: ClassVar[bool] = True

    def scores(self, x: Floats) -> Floats:
        values, total = model_values(self.predictors, x, self.floor), np.zeros(len(x))
        for sign, evidence in ((1, self.for_target), (-1, self.for_control)):
            total += sign * evidence.log_ratio(values) if evidence else 0
        return total
