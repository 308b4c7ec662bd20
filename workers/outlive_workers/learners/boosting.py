"""Component-wise Cox boosting, as mboost's glmboost."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import ConfigDict, Field

from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.penalised import (
    Part,
    Problem,
    StepCount,
    StepLimit,
    limit_note,
    loss_figure,
    tuning_words,
)
from outlive_workers.learners.tuning import InnerFolds
from outlive_workers.options import ADVANCED
from outlive_workers.stats.penalised.loss import partial_likelihood
from outlive_workers.stats.penalised.stagewise import Descent, Rule


class Boosting(Learner):
    """Adds a little of the best gene at each step. Gives a short gene list."""

    model_config = ConfigDict(title="Boosting")

    name: Literal["boosting"] = "boosting"
    steps: StepCount = None
    max_steps: StepLimit = 500
    step_size: float = Field(0.1, gt=0, le=1, title="Step size", json_schema_extra=ADVANCED)
    inner_folds: InnerFolds = 10

    title: ClassVar[str] = "Boosting"
    honours_delayed_entry: ClassVar[bool] = True
    references: ClassVar[tuple[str, ...]] = (
        "Bühlmann P, Hothorn T (2007). Boosting algorithms: regularization, prediction and model fitting. "
        "Statistical Science 22:477–505.",
    )

    def methods(self) -> str:
        choices = f"from 0 to {self.max_steps:,}"
        return (
            f"Component-wise Cox boosting (Breslow ties) used centred genes and steps of {self.step_size:g}. "
            + tuning_words("The number of steps", self.steps, choices, self.inner_folds)
        )

    def descent(self, problem: Problem, part: Part) -> Descent:
        held_out = partial_likelihood(problem.sets, ~part.inside)
        rule = Rule(self.step_size, single=True)
        return Descent(part.loss, held_out, problem.bounds(unit_on=part.inside), part.terms, rule)

    def tuning_curve(self, problem: Problem, parts: Sequence[Part]) -> Floats:
        """From 0 steps: minus the log-likelihood of a fold's patients among themselves, per patient."""
        risks = [-self.descent(problem, p).advance_to(self.max_steps).logliks[1] / p.held_out for p in parts]
        return np.asarray(np.mean(risks, axis=0))

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        problem, steps, notes, figures = Problem(data), self.steps, [], {}
        if steps is None:
            curve = self.tuning_curve(problem, problem.inner_parts(self.inner_folds, seed))
            steps = int(np.argmin(curve))
            if steps == self.max_steps:
                notes.append(limit_note(f"the limit of {steps:,} steps", "Allow more steps."))
            if explain:
                curves = {"": (np.arange(len(curve), dtype=np.float64), curve)}
                caption = "Minus the partial log-likelihood within the held-out folds; lower is better."
                figures["tuning"] = loss_figure(
                    "the number of steps", Axis(label="Steps"), curves, steps, caption
                )
        weights = problem.on_data_scale(self.descent(problem, problem.whole).advance_to(steps).coefficients)
        return problem.finish(weights, {"Steps": steps}, notes, figures if explain else None)
