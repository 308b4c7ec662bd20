"""The model of every learner whose score is a weighted sum."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from outlive_workers.arrays import Floats, FloatsField, Plain
from outlive_workers.learners.base import Model
from outlive_workers.stats.cox.fit import CoxData
from outlive_workers.stats.cox.hazards import Hazards
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets
from outlive_workers.stats.segment_tree import sum_covering


class Baseline(Plain):
    """The cumulative hazard at score 0, as a step function of the event times."""

    times: FloatsField
    hazard: FloatsField

    @classmethod
    def breslow(cls, outcome: Survival, scores: Floats) -> Baseline:
        sets = risk_sets(outcome)
        jumps = sets.events > 0
        # A diverging fit may give any score to a row that leaves before the first event.
        risks, (low, high) = np.exp(np.minimum(scores, 705)), np.array([sets.first, sets.last + 1], np.uint64)
        increments = sets.events[jumps] / sum_covering(low, high, risks, len(jumps))[jumps]
        return cls(times=sets.times[jumps], hazard=np.cumsum(increments))

    @classmethod
    def efron(cls, outcome: Survival, scores: Floats) -> Baseline:
        """For scores fitted with Efron's ties, whose curves Breslow's baseline would make too hopeful."""
        data = CoxData(np.empty((len(scores), 0)), risk_sets(outcome), offset=scores)
        times, hazard = Hazards(data, data.fit()).baseline()
        return cls(times=times, hazard=hazard * np.exp(-scores.mean()))

    def survival(self, scores: Floats, times: Floats) -> Floats:
        hazard = np.append(0, self.hazard)[np.searchsorted(self.times, times, "right")]
        # Capped, so that an absurd score gives a curve and not infinity times zero.
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(-np.outer(np.exp(np.minimum(scores, 705)), hazard)))


class LinearModel(Model):
    kind: Literal["linear"] = "linear"
    weights: FloatsField
    intercept: float = 0.0
    baseline: Baseline | None = None

    @model_validator(mode="after")
    def _one_weight_per_predictor(self) -> Self:
        if self.weights.shape != (len(self.predictors.genes) + len(self.predictors.clinical_means),):
            raise ValueError("the weights do not match the predictors")
        return self

    def scores(self, x: Floats) -> Floats:
        # Not BLAS, whose rounding depends on a row's place: equal rows must tie exactly.
        return np.asarray((np.ascontiguousarray(x) * self.weights).sum(axis=1) + self.intercept)

    def survival(self, x: Floats, times: Floats) -> Floats | None:
        return self.baseline.survival(self.scores(x), times) if self.baseline else None

    def coefficients(self) -> Floats:
        return self.weights
